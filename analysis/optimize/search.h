#pragma once

#include "analysis/metrics/constraints.h"
#include "analysis/optimize/optimizer.h"
#include "analysis/optimize/ranking.h"
#include "analysis/optimize/risk_assessor.h"
#include "analysis/optimize/search_space.h"

namespace headroom::analysis {

// Evaluates points of a search space on the training split or the full trace, and stores the results.
class Search {
 public:
  struct EvaluatedPoint {
    GridPoint grid_point;
    Summary summary;
    std::optional<double>
        risk{};  // Positive if the point failed a test of the RiskAssessor; unset if undecided.
  };

  // With `prioritizes_completion`, a point is feasible only if it completes about as many jobs as the best.
  Search(CandidateEvaluator& evaluator, RiskAssessor& assessor, const SearchSpace& space, Objective objective,
         std::vector<Constraint> limits, bool prioritizes_completion);

  // Halves the limits on the training split, so that its winner is likely to meet them on other jobs.
  void tighten_training_limits() { training_limit_factor_ = 0.5; }

  void evaluate_points(DataSplit split, const std::vector<GridPoint>& grid_points);

  // These test a point on the full trace, with one replication or with all, and return whether it passes.
  bool screen_point(const GridPoint& grid_point);
  bool confirm_point(const GridPoint& grid_point);

  // Evaluates and screens `grid_points`.
  void assess_points(DataSplit split, const std::vector<GridPoint>& grid_points);

  // Runs until `split` has `budget` simulations, or the space is exhausted.
  void run_search(DataSplit split, size_t budget);

  // Feasible points by objective, then the others by infeasibility. Risky points are last.
  std::vector<EvaluatedPoint> rank_points(DataSplit split);
  ConstraintSet get_constraints(DataSplit split);

  // The count of abandoned jobs, or a constant without `prioritizes_completion`.
  Criterion make_completion_criterion();

  std::vector<Trial> list_trials();
  std::vector<Importance> compute_importance();

 private:
  struct Stage {
    std::vector<EvaluatedPoint> evaluated;
    std::set<GridPoint> visited;
  };

  Stage& get_stage(DataSplit split) { return split == DataSplit::kFull ? full_ : training_; }
  void set_risk(DataSplit split, const GridPoint& grid_point, double risk);
  std::vector<EvaluatedPoint> extrapolate_training_points();
  std::vector<Optimizer::Observation> list_observations(const ConstraintSet& constraints);

  CandidateEvaluator& evaluator_;
  RiskAssessor& assessor_;
  const SearchSpace& space_;
  Objective objective_;
  std::vector<Constraint> limits_;
  bool prioritizes_completion_;
  double training_limit_factor_ = 1;
  Optimizer optimizer_;
  Stage training_, full_;
};

}  // namespace headroom::analysis
