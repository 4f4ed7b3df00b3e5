#include "analysis/metrics/statistics.h"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>

namespace headroom::analysis {

Interval compute_interval(std::span<const double> samples) {
  const int count = static_cast<int>(samples.size());
  if (count == 0) return {};
  if (std::ranges::count(samples, samples[0]) == count) return {samples[0], samples[0], samples[0], count};
  const auto [mean, variance] =
      boost::math::statistics::mean_and_sample_variance(samples.begin(), samples.end());
  const double half_width =
      boost::math::quantile(boost::math::students_t(count - 1), 0.975) * std::sqrt(variance / count);
  return {mean, mean - half_width, mean + half_width, count};
}

Interval compute_column_interval(std::span<const Summary> runs, double Summary::* column) {
  std::vector<double> samples;
  for (const Summary& run : runs) samples.push_back(run.*column);
  return compute_interval(samples);
}

Interval compute_paired_difference(std::span<const Summary> runs, std::span<const Summary> baseline,
                                   double Summary::* column) {
  std::vector<double> differences(std::min(runs.size(), baseline.size()));
  for (size_t i = 0; i < differences.size(); ++i) differences[i] = runs[i].*column - baseline[i].*column;
  return compute_interval(differences);
}

// Dividing by the longer run bounds the magnitude of the result by `node_count`.
Interval compute_equivalent_nodes(std::span<const Summary> runs, std::span<const Summary> baseline,
                                  double node_count) {
  std::vector<double> nodes(std::min(runs.size(), baseline.size()));
  for (size_t i = 0; i < nodes.size(); ++i)
    nodes[i] = node_count * (baseline[i].wasted_core_hours - runs[i].wasted_core_hours) /
               std::max({baseline[i].capacity_core_hours, runs[i].capacity_core_hours, 1e-9});
  return compute_interval(nodes);
}

Summary compute_mean_summary(std::span<const Summary> runs) {
  Summary mean;
  double count = 0;
  for (const Summary& run : runs) {
    ++count;
    for (const SummaryColumn& column : get_summary_columns())
      mean.*column.value += (run.*column.value - mean.*column.value) / count;
  }
  return mean;
}

}  // namespace headroom::analysis
