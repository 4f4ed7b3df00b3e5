#include "sim/quantile.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace headroom::sim {
namespace {

constexpr size_t kMinPartitionSize = 1024;

// Moves the values that satisfy `predicate` to the front, and returns their number. Unlike std::partition, it
// has no branch that depends on the data, which makes it several times faster on unsorted values.
template <class Predicate>
size_t partition_branchless(std::span<double> values, const Predicate& predicate) {
  size_t count = 0;
  for (double& value : values) {
    const bool is_selected = predicate(value);
    std::swap(value, values[count]);
    count += is_selected ? 1 : 0;
  }
  return count;
}

// Has the effect of std::nth_element.
void select_rank(std::span<double> values, size_t rank) {
  while (values.size() >= kMinPartitionSize) {
    const auto [low, high] = std::minmax(values.front(), values.back());
    const double pivot = std::clamp(values[values.size() / 2], low, high);
    const size_t count = partition_branchless(values, [pivot](double value) { return value < pivot; });
    // A poor pivot, as among many equal values, leaves the rest to the library's bounded algorithm.
    const bool is_balanced = std::min(count, values.size() - count) >= values.size() / 32;
    values = rank < count ? values.first(count) : values.subspan(count);
    rank -= rank < count ? 0 : count;
    if (!is_balanced) break;
  }
  std::ranges::nth_element(values, values.begin() + static_cast<ptrdiff_t>(rank));
}

}  // namespace

double compute_quantile(std::vector<double>& values, double probability, QuantileMethod method) {
  if (values.empty()) return 0;
  const auto last = static_cast<double>(values.size() - 1);
  const double position = method == QuantileMethod::kLinear
                              ? probability * last
                              : std::min(std::floor(probability * (last + 1)), last);
  select_rank(values, static_cast<size_t>(position));
  const auto below = values.begin() + static_cast<ptrdiff_t>(position);
  const double above = below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
  return std::lerp(*below, above, position - std::floor(position));
}

}  // namespace headroom::sim
