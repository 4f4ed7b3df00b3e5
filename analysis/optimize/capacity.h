#pragma once

#include "analysis/optimize/candidate_evaluator.h"

namespace headroom::analysis {

// Finds the cheapest pool for the baseline load and each `growth`, and the baseline pool's maximum load.
CapacityPlan plan_capacity(Experiment& experiment, const OptimizerOptions& options);

}  // namespace headroom::analysis
