#pragma once

#include "analysis/metrics/constraints.h"
#include "analysis/optimize/search_space.h"

namespace headroom::analysis {

double compute_pool_cost(const io::Scenario& scenario);

// Each task's mean summary over the scenario's replications.
std::vector<Summary> evaluate_means(CandidateEvaluator& evaluator,
                                    const std::vector<CandidateEvaluator::Task>& tasks);

// The first index in [0, end) for which the monotonic `predicate` is true, or `end`. `predicate` receives two
// indexes per call, to evaluate in parallel.
int find_first_passing(int end, const std::function<std::vector<bool>(const std::vector<int>&)>& predicate);

// The cheapest grid point that meets `constraints` at `load` or, if none does, the least infeasible. Assumes
// that adding nodes never makes a pool infeasible.
GridPoint find_cheapest_pool(CandidateEvaluator& evaluator, const SearchSpace& space,
                             const ConstraintSet& constraints, double load);

}  // namespace headroom::analysis
