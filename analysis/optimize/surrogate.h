#pragma once

#include <memory>

#include "analysis/experiment/sampling.h"

namespace headroom::analysis {

// On an ordered axis, distance is the index difference; on an unordered one, all values are equidistant.
struct GridAxis {
  int size = 1;
  bool is_ordered = true;
};

// A two-fidelity Gaussian process over a grid. A high-fidelity result is modelled as the low-fidelity one
// plus an independent discrepancy of smaller variance.
class Surrogate {
 public:
  struct Input {
    GridPoint grid_point;
    bool is_high_fidelity = false;
  };
  struct Prediction {
    double mean = 0, deviation = 0;
  };

  explicit Surrogate(std::vector<GridAxis> axes);
  Surrogate(Surrogate&&) noexcept;
  ~Surrogate();

  // Runs `round_count` rounds of coordinate ascent on the posterior density of the length scales and the
  // noise, starting from the previous fit.
  void fit(std::vector<Input> inputs, std::span<const double> outputs, int round_count = 1);

  std::vector<Prediction> predict(std::span<const GridPoint> grid_points, bool is_high_fidelity) const;

  // 1 for identical points; decreases to 0 with distance.
  double compute_correlation(const GridPoint& a, const GridPoint& b) const;

 private:
  struct Solution;

  double compute_covariance(const Input& a, const GridPoint& b, bool is_high_fidelity) const;
  double solve(std::span<const double> outputs);

  std::vector<GridAxis> axes_;
  std::vector<double> scales_;  // A length scale for each axis, then the noise variance.
  std::vector<Input> inputs_;
  std::unique_ptr<Solution> solution_;
};

}  // namespace headroom::analysis
