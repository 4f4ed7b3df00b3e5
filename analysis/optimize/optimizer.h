#pragma once

#include <optional>
#include <set>

#include "analysis/optimize/surrogate.h"

namespace headroom::analysis {

// Constrained Bayesian optimization on a grid: minimizes the cost subject to an upper bound on each value.
// Independent of the pool model.
class Optimizer {
 public:
  struct Observation {
    Surrogate::Input input;
    double cost = 0;
    std::vector<double> values;
  };

  Optimizer(std::vector<GridAxis> axes, const sim::RandomStreams& random);

  // A Sobol sample that includes two opposite corners of the grid.
  std::vector<GridPoint> sample_initial_points(size_t count) const;

  // propose_points() returns `count` points that are not in `visited`, or fewer if the grid is exhausted.
  // `incumbents` are the best points so far, best first; `best_cost` is the lowest feasible cost.
  struct AcquisitionInput {
    std::vector<Observation> observations;
    std::vector<double> upper_bounds;
    std::vector<GridPoint> incumbents;
    std::optional<double> best_cost;
    bool is_high_fidelity = false;
  };
  std::vector<GridPoint> propose_points(const AcquisitionInput& acquisition,
                                        const std::set<GridPoint>& visited, size_t count);

  // Each axis's fraction of the variance in cost: the total-effect Sobol indexes of a surrogate.
  std::vector<double> compute_importance(const std::vector<Observation>& observations,
                                         bool is_high_fidelity) const;

 private:
  std::vector<GridPoint> list_neighbors(const std::vector<GridPoint>& incumbents) const;
  std::vector<double> compute_acquisition(const AcquisitionInput& acquisition,
                                          std::span<const GridPoint> grid_points);

  std::vector<GridAxis> axes_;
  std::vector<int> sizes_;
  sim::RandomStreams random_;
  std::vector<Surrogate> models_;  // The model of the cost, then one for each value.
};

}  // namespace headroom::analysis
