#include "analysis/experiment/sampling.h"

#include <boost/random/sobol.hpp>

#include <algorithm>
#include <numeric>

namespace headroom::analysis {
namespace {

// The subject exceeds every job index, so these draws are independent of job resampling.
double draw_uniform(const sim::RandomStreams& random, uint64_t axis, uint64_t index) {
  return random.draw_uniform(sim::RandomStreamId::kResample, (uint64_t{0xFFFF} << 16) + axis, index);
}

}  // namespace

// Boost omits the sequence's first point, the origin, without which 2^k points are not balanced. The seed
// selects a digital shift (XOR), which preserves the balance.
std::vector<GridPoint> sample_sobol(std::span<const int> sizes, size_t count,
                                    const sim::RandomStreams& random) {
  boost::random::sobol sequence(sizes.size());
  std::vector<GridPoint> points(count);
  for (size_t point = 0; point < count; ++point) {
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      const auto xor_mask = static_cast<uint64_t>(draw_uniform(random, axis, 0) * 0x1p32);
      const uint64_t position = (point == 0 ? 0 : sequence() >> 32) ^ xor_mask;
      points[point].push_back(static_cast<int>(position * sizes[axis] >> 32));
    }
  }
  return points;
}

std::vector<GridPoint> sample_latin_hypercube(std::span<const int> sizes, size_t count,
                                              const sim::RandomStreams& random) {
  std::vector<GridPoint> points(count);
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    std::vector<std::pair<double, size_t>> shuffled;
    for (size_t stratum = 0; stratum < count; ++stratum)
      shuffled.emplace_back(draw_uniform(random, axis, stratum), stratum);
    std::ranges::sort(shuffled);
    for (size_t point = 0; point < count; ++point) {
      const double position =
          static_cast<double>(shuffled[point].second) + draw_uniform(random, axis, count + point);
      points[point].push_back(static_cast<int>(position / static_cast<double>(count) * sizes[axis]));
    }
  }
  return points;
}

}  // namespace headroom::analysis
