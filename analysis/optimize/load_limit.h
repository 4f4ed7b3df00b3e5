#pragma once

#include "analysis/metrics/constraints.h"
#include "analysis/optimize/candidate_evaluator.h"

namespace headroom::analysis {

// Finds the lowest load at which the baseline pool, under `evaluation`, violates `constraints`.
LoadLimit find_load_limit(CandidateEvaluator& evaluator, const ConstraintSet& constraints,
                          EvaluationOptions evaluation);

// The sustained load of `limit` minus that of `baseline`, paired by replication.
Interval compute_load_gain(const LoadLimit& limit, const LoadLimit& baseline);

}  // namespace headroom::analysis
