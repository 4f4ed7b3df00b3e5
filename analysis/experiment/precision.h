#pragma once

#include "analysis/experiment/sweep.h"

namespace headroom::analysis {

// The maximum half-width of a column's confidence interval, as a fraction of the baseline's mean.
struct PrecisionTarget {
  SummaryColumn column;
  double fraction = 0;
};

// `precision: 2%` applies to the objective's column, or to `jobs_per_day`; a map has a fraction per column.
std::vector<PrecisionTarget> read_precision(const io::Scenario& scenario);

// The replication count that meets all `targets`, extrapolated from `runs`, which may be `baseline`.
double estimate_replication_count(std::span<const PrecisionTarget> targets, std::span<const Summary> runs,
                                  std::span<const Summary> baseline);

// Adds replications equally to every point until the scenario's `precision`, if any, is met. `simulate` must
// fill in the summaries, which remain in `runs`.
void replicate_to_precision(Experiment& experiment, std::vector<Run>& runs,
                            const std::function<void(std::span<Run>)>& simulate);

// Lists every run that replicate_to_precision() could request, for a shard, which lacks the other summaries.
void plan_max_replications(const Experiment& experiment, std::vector<Run>& runs);

bool has_precision(const Experiment& experiment);

}  // namespace headroom::analysis
