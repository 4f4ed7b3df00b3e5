#pragma once

#include <span>

#include "analysis/metrics/summary.h"

namespace headroom::analysis {

// A mean with its 95% confidence interval (Student's t). With one sample, both bounds equal the mean.
struct Interval {
  double mean = 0, low = 0, high = 0;
  int sample_count = 0;

  double get_half_width() const { return (high - low) / 2; }
  bool excludes_zero() const { return sample_count > 1 && (low > 0 || high < 0); }
};

Interval compute_interval(std::span<const double> samples);
Interval compute_column_interval(std::span<const Summary> runs, double Summary::* column);

// `runs` minus `baseline`, paired by replication, over the length of the shorter.
Interval compute_paired_difference(std::span<const Summary> runs, std::span<const Summary> baseline,
                                   double Summary::* column);

// The wasted core-hours that `runs` save over `baseline`, as a number of nodes of average size.
Interval compute_equivalent_nodes(std::span<const Summary> runs, std::span<const Summary> baseline,
                                  double node_count);

Summary compute_mean_summary(std::span<const Summary> runs);

}  // namespace headroom::analysis
