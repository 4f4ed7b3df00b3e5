#include "analysis/optimize/ranking.h"

#include <algorithm>
#include <numeric>

namespace headroom::analysis {
namespace {

// A tie group has the indexes within the tolerance of the lowest cost that is not yet in a group.
void sort_by_criteria(std::span<size_t> indexes, std::span<const Summary> summaries,
                      std::span<const Criterion> criteria) {
  if (criteria.empty()) {
    std::ranges::sort(indexes);
    return;
  }
  const Criterion& criterion = criteria.front();
  const auto get_cost = [&](size_t index) { return criterion.get_cost(summaries[index]); };
  std::ranges::sort(indexes, {}, get_cost);
  for (auto first = indexes.begin(); first != indexes.end();) {
    const auto last = std::ranges::upper_bound(first + 1, indexes.end(),
                                               get_cost(*first) + criterion.tolerance, {}, get_cost);
    sort_by_criteria({first, last}, summaries, criteria.subspan(1));
    first = last;
  }
}

}  // namespace

Interval Criterion::compute_gain(std::span<const Summary> runs, std::span<const Summary> baseline) const {
  std::vector<double> gains(std::min(runs.size(), baseline.size()));
  for (size_t i = 0; i < gains.size(); ++i) gains[i] = get_cost(baseline[i]) - get_cost(runs[i]);
  return compute_interval(gains);
}

bool Criterion::is_improvement(std::span<const Summary> runs, std::span<const Summary> baseline) const {
  const Interval gain = compute_gain(runs, baseline);
  return gain.mean > tolerance && gain.low > 0;
}

Criterion make_criterion(const Objective& objective, double tolerance) {
  return {[objective](const Summary& run) { return get_objective_cost(objective, run); }, tolerance};
}

std::vector<size_t> rank_summaries(std::span<const Summary> summaries, std::span<const Criterion> criteria) {
  std::vector<size_t> indexes(summaries.size());
  std::ranges::iota(indexes, 0);
  sort_by_criteria(indexes, summaries, criteria);
  return indexes;
}

}  // namespace headroom::analysis
