#include "analysis/optimize/surrogate.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>

namespace headroom::analysis {
namespace {

constexpr double kPriorLengthScale = 0.6, kMinLengthScale = 0.05, kMaxLengthScale = 12;
constexpr double kInitialNoise = 0.01, kMinNoise = 1e-4, kMaxNoise = 0.5;
constexpr double kDiscrepancyVariance = 0.3;  // Relative to the low-fidelity variance.

}  // namespace

struct Surrogate::Solution {
  Eigen::LLT<Eigen::MatrixXd> cholesky;
  Eigen::VectorXd weights;
  double mean = 0, variance = 1;
};

Surrogate::Surrogate(std::vector<GridAxis> axes)
    : axes_(std::move(axes)),
      scales_(axes_.size(), kPriorLengthScale),
      solution_(std::make_unique<Solution>()) {
  scales_.push_back(kInitialNoise);
}
Surrogate::Surrogate(Surrogate&&) noexcept = default;
Surrogate::~Surrogate() = default;

// Matérn 3/2, because results are not smooth where one more job fits on a node.
double Surrogate::compute_correlation(const GridPoint& a, const GridPoint& b) const {
  constexpr double kUnorderedDistance = 0.6;
  double squares = 0;
  for (size_t i = 0; i < axes_.size(); ++i) {
    if (a[i] == b[i]) continue;
    const double axis_distance =
        (axes_[i].is_ordered ? (a[i] - b[i]) / (axes_[i].size - 1.0) : kUnorderedDistance) / scales_[i];
    squares += axis_distance * axis_distance;
  }
  const double distance = std::sqrt(3 * squares);
  return (1 + distance) * std::exp(-distance);
}

double Surrogate::compute_covariance(const Input& a, const GridPoint& b, bool is_high_fidelity) const {
  const double shared = compute_correlation(a.grid_point, b);
  return shared + (a.is_high_fidelity && is_high_fidelity ? kDiscrepancyVariance * (shared + 1) : 0);
}

// Returns the log posterior density of `scales_`, up to a constant.
double Surrogate::solve(std::span<const double> outputs) {
  const auto count = std::ssize(inputs_);
  Eigen::MatrixXd kernel = Eigen::MatrixXd::Zero(count, count);
  for (Eigen::Index column = 0; column < count; ++column)
    for (Eigen::Index row = column; row < count; ++row)
      kernel(row, column) =
          compute_covariance(inputs_[row], inputs_[column].grid_point, inputs_[column].is_high_fidelity);
  kernel.diagonal().array() += scales_.back();

  Solution& solution = *solution_;
  const Eigen::Map<const Eigen::VectorXd> observed(outputs.data(), count);
  solution.mean = observed.mean();
  const Eigen::VectorXd centred = observed.array() - solution.mean;
  solution.cholesky.compute(kernel);
  solution.weights = solution.cholesky.solve(centred);
  solution.variance = std::max(centred.dot(solution.weights) / static_cast<double>(count), 1e-18);

  double density = -0.5 * static_cast<double>(count) * std::log(solution.variance) -
                   solution.cholesky.matrixLLT().diagonal().array().log().sum();
  for (size_t i = 0; i < axes_.size(); ++i)
    density -= 0.3 * std::pow(std::log(scales_[i] / kPriorLengthScale), 2);
  return density;
}

void Surrogate::fit(std::vector<Input> inputs, std::span<const double> outputs, int round_count) {
  inputs_ = std::move(inputs);
  double best = solve(outputs);
  for (size_t iteration = 0; iteration < round_count * scales_.size(); ++iteration) {
    double& scale = scales_[iteration % scales_.size()];
    const bool is_noise = &scale == &scales_.back();
    const double previous_scale = scale, step_factor = is_noise ? 3 : 1.5;
    for (const double trial_scale : {previous_scale * step_factor, previous_scale / step_factor}) {
      scale = is_noise ? std::clamp(trial_scale, kMinNoise, kMaxNoise)
                       : std::clamp(trial_scale, kMinLengthScale, kMaxLengthScale);
      if (const double density = solve(outputs); density > best) {
        best = density;
        break;
      }
      scale = previous_scale;
    }
  }
  solve(outputs);
}

std::vector<Surrogate::Prediction> Surrogate::predict(std::span<const GridPoint> grid_points,
                                                      bool is_high_fidelity) const {
  if (grid_points.empty()) return {};  // Eigen would bind a reference to the first element.
  Eigen::MatrixXd cross(std::ssize(inputs_), std::ssize(grid_points));
  for (Eigen::Index column = 0; column < cross.cols(); ++column)
    for (Eigen::Index row = 0; row < cross.rows(); ++row)
      cross(row, column) = compute_covariance(inputs_[row], grid_points[column], is_high_fidelity);
  std::vector<Prediction> predictions(grid_points.size());
  for (Eigen::Index i = 0; i < cross.cols(); ++i)
    predictions[i].mean = solution_->mean + cross.col(i).dot(solution_->weights);
  solution_->cholesky.matrixL().solveInPlace(cross);
  const double prior = 1 + scales_.back() + (is_high_fidelity ? 2 * kDiscrepancyVariance : 0);
  for (Eigen::Index i = 0; i < cross.cols(); ++i)
    predictions[i].deviation =
        std::sqrt(solution_->variance * std::max(prior - cross.col(i).squaredNorm(), 1e-9));
  return predictions;
}

}  // namespace headroom::analysis
