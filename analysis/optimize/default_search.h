#pragma once

#include "analysis/optimize/ranking.h"
#include "analysis/optimize/search.h"

namespace headroom::analysis {

// Searches SearchSpace::make_default(). For each choice of limit and retry rule, it runs a line search on the
// default request, and then a bisection on the overcommit, since the risk of kills rises with it.
class DefaultSearch {
 public:
  // Each changed key must lower the `objective`'s cost by more than its tolerance.
  DefaultSearch(CandidateEvaluator& evaluator, const SearchSpace& space, Search& search, Criterion objective);

  // Returns the best point that passes every check, which may be the baseline. Starts no further line search
  // after `simulation_budget` simulations.
  std::optional<GridPoint> find_winner(size_t simulation_budget);

  // Each changed key's fraction of the increase in cost when the keys are reset one at a time.
  std::vector<Importance> compute_importance(const GridPoint& winner);

  // The overcommit that `assessor` permits with the other keys of `winner`, if it has a significant gain.
  std::optional<std::string> find_higher_overcommit(const GridPoint& winner, RiskAssessor& assessor);

 private:
  Summary evaluate_point(const GridPoint& grid_point);
  double get_cost(const GridPoint& grid_point) { return objective_.get_cost(evaluate_point(grid_point)); }
  bool is_feasible(const GridPoint& grid_point);
  bool is_improvement(const GridPoint& grid_point);
  bool is_equivalent(const GridPoint& grid_point, const GridPoint& reference);

  std::vector<GridPoint> list_rule_choices() const;
  GridPoint tune_default_request(GridPoint grid_point, size_t axis);
  void tune_overcommit(const GridPoint& start);
  GridPoint minimize_overcommit(GridPoint grid_point);
  GridPoint reset_keys(GridPoint grid_point, const GridPoint& reference);

  CandidateEvaluator& evaluator_;
  const SearchSpace& space_;
  Search& search_;
  Criterion objective_;
  GridPoint baseline_;
  size_t overcommit_axis_;
  std::optional<GridPoint> incumbent_;
};

}  // namespace headroom::analysis
