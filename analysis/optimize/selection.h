#pragma once

#include "analysis/experiment/sweep.h"
#include "analysis/optimize/results.h"

namespace headroom::analysis {

// Which points of a sweep to present. Each is an index of Experiment::point().
struct Selection {
  static constexpr size_t kMaxChartedCount = 8, kMaxChartedCountInLargeSweep = 4;

  std::optional<Objective> objective;
  std::vector<Constraint> limits;
  std::vector<ConstraintViolation> baseline_violations;
  bool has_alternative = false;  // Another point has the baseline's jobs and owners, so it could be chosen.

  std::optional<size_t> best;      // Among the points that are significantly better than the baseline.
  std::optional<size_t> compared;  // `best` if it is set, and otherwise the worst point.
  std::vector<size_t> charted;     // The baseline first.
};

// `runs` must cover every point.
Selection select_points(const Experiment& experiment, std::span<const Run> runs);

}  // namespace headroom::analysis
