#pragma once

#include "analysis/optimize/results.h"

namespace headroom::analysis {

// `change`, `keep` or `infeasible`.
std::string_view get_verdict_name(RecommendationStatus verdict);

// The text of recommendation.json.
std::string to_json(const Recommendation& recommendation);
std::string to_json(const CapacityPlan& plan);

// The text of summary.csv, with the variants `baseline` and `recommended`.
std::string format_summary_csv(const PairedRuns& first_replication, const PairedRuns& validation);

// The text of search.csv: a row for each trial.
std::string format_trials_csv(const Recommendation& recommendation);

}  // namespace headroom::analysis
