#pragma once

#include <functional>
#include <span>
#include <vector>

#include "analysis/metrics/constraints.h"

// How `run` and `recommend` compare and order their candidates.
namespace headroom::analysis {

// A cost to minimize. Costs that differ by at most `tolerance` are a tie.
struct Criterion {
  std::function<double(const Summary&)> get_cost;
  double tolerance = 0;

  // The cost of `baseline` minus that of `runs`, paired by replication.
  Interval compute_gain(std::span<const Summary> runs, std::span<const Summary> baseline) const;
  // Whether the mean gain exceeds `tolerance`, and its whole confidence interval is positive.
  bool is_improvement(std::span<const Summary> runs, std::span<const Summary> baseline) const;
};

Criterion make_criterion(const Objective& objective, double tolerance = 0);

// The indexes of `summaries`, best first. Each criterion breaks the ties of the previous one, and the index
// breaks those of the last.
std::vector<size_t> rank_summaries(std::span<const Summary> summaries, std::span<const Criterion> criteria);

}  // namespace headroom::analysis
