#pragma once

#include "analysis/optimize/candidate_evaluator.h"

namespace headroom::analysis {

// Optimizes the scenario's `goal` over `search` subject to `limits`, and validates the winner against the
// baseline.
Recommendation recommend_policy(Experiment& experiment, const OptimizerOptions& options);

}  // namespace headroom::analysis
