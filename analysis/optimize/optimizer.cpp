#include "analysis/optimize/optimizer.h"

#include <boost/math/distributions/normal.hpp>

#include <algorithm>
#include <numeric>

namespace headroom::analysis {
namespace {

const boost::math::normal kNormal;

// Transforms values to the normal scores of their ranks, so that outliers do not dominate the fit.
class NormalScores {
 public:
  explicit NormalScores(std::vector<double> values) : sorted_(std::move(values)) {
    std::ranges::sort(sorted_);
  }

  double get_score(double value) const {
    const auto [first, last] = std::equal_range(sorted_.begin(), sorted_.end(), value);
    const auto twice_rank = static_cast<double>((first - sorted_.begin()) + (last - sorted_.begin()));
    return quantile(kNormal, (twice_rank / 2 + 0.5) / (static_cast<double>(sorted_.size()) + 1));
  }
  bool has_value_above(double threshold) const { return sorted_.back() > threshold; }

  // The midpoint of the scores on either side of `threshold`.
  double get_boundary_score(double threshold) const {
    const auto above = std::ranges::upper_bound(sorted_, threshold);
    return above == sorted_.begin() ? get_score(*above) - 0.3
                                    : (get_score(*above) + get_score(*(above - 1))) / 2;
  }

 private:
  std::vector<double> sorted_;
};

std::vector<Surrogate::Input> collect_inputs(const std::vector<Optimizer::Observation>& observations) {
  std::vector<Surrogate::Input> inputs;
  inputs.reserve(observations.size());
  for (const Optimizer::Observation& observation : observations) inputs.push_back(observation.input);
  return inputs;
}

double compute_expected_improvement(Surrogate::Prediction prediction, double best) {
  const double z = std::clamp((best - prediction.mean) / prediction.deviation, -8.0, 1e6);
  return prediction.deviation * std::max(z * cdf(kNormal, z) + pdf(kNormal, z), 1e-16);
}

}  // namespace

Optimizer::Optimizer(std::vector<GridAxis> axes, const sim::RandomStreams& random)
    : axes_(std::move(axes)), random_(random) {
  for (const GridAxis& axis : axes_) sizes_.push_back(axis.size);
}

std::vector<GridPoint> Optimizer::sample_initial_points(size_t count) const {
  std::vector<GridPoint> grid_points = sample_sobol(sizes_, std::max<size_t>(count, 2) - 2, random_);
  grid_points.emplace_back(sizes_.size(), 0);
  for (int& index : grid_points.emplace_back(sizes_)) --index;
  return grid_points;
}

// Moves along one axis and along pairs of axes, since a constraint boundary is rarely axis-aligned.
std::vector<GridPoint> Optimizer::list_neighbors(const std::vector<GridPoint>& incumbents) const {
  constexpr int kStrides[] = {1, 2, 3, 5, 8, 13, 21, 34, 55, 89};
  const auto list_moves = [&](const GridPoint& from, size_t axis, size_t strides) {
    std::vector<GridPoint> moved;
    for (int index = 0; index < sizes_[axis]; ++index) {
      const int stride = std::abs(index - from[axis]);
      if (stride == 0 || (axes_[axis].is_ordered && std::count(kStrides, kStrides + strides, stride) == 0))
        continue;
      moved.emplace_back(from)[axis] = index;
    }
    return moved;
  };
  std::vector<GridPoint> grid_points;
  for (const GridPoint& incumbent : incumbents) {
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
      std::ranges::move(list_moves(incumbent, axis, std::size(kStrides)), std::back_inserter(grid_points));
      const size_t strides = incumbent == incumbents.front() ? 3 : 1;
      for (const GridPoint& intermediate : list_moves(incumbent, axis, strides))
        for (size_t other = axis + 1; other < axes_.size(); ++other)
          std::ranges::move(list_moves(intermediate, other, strides), std::back_inserter(grid_points));
    }
  }
  return grid_points;
}

// The expected improvement times the probability of feasibility.
std::vector<double> Optimizer::compute_acquisition(const AcquisitionInput& acquisition,
                                                   std::span<const GridPoint> grid_points) {
  std::vector<double> acquisition_values(grid_points.size(), 1);
  for (size_t output = 0; output <= acquisition.upper_bounds.size(); ++output) {
    if (models_.size() == output) models_.emplace_back(axes_);
    std::vector<double> values;
    values.reserve(acquisition.observations.size());
    for (const Observation& seen : acquisition.observations)
      values.push_back(output == 0 ? seen.cost : seen.values[output - 1]);
    const NormalScores scores(values);
    if (output == 0 ? !acquisition.best_cost : !scores.has_value_above(acquisition.upper_bounds[output - 1]))
      continue;
    for (double& value : values) value = scores.get_score(value);
    models_[output].fit(collect_inputs(acquisition.observations), values);
    const double reference_score = output == 0
                                       ? scores.get_score(acquisition.best_cost.value_or(0))
                                       : scores.get_boundary_score(acquisition.upper_bounds[output - 1]);
    const auto predictions = models_[output].predict(grid_points, acquisition.is_high_fidelity);
    for (size_t i = 0; i < grid_points.size(); ++i)
      acquisition_values[i] *=
          output == 0
              ? compute_expected_improvement(predictions[i], reference_score)
              : cdf(kNormal, (reference_score - predictions[i].mean) / predictions[i].deviation) + 1e-12;
  }
  return acquisition_values;
}

std::vector<GridPoint> Optimizer::propose_points(const AcquisitionInput& acquisition,
                                                 const std::set<GridPoint>& visited, size_t count) {
  constexpr size_t kGlobalSampleCount = 512;
  std::set<GridPoint> seen = visited;
  std::vector<GridPoint> grid_points;
  const auto add_unseen = [&](const std::vector<GridPoint>& added) {
    for (const GridPoint& grid_point : added)
      if (seen.insert(grid_point).second) grid_points.push_back(grid_point);
  };
  add_unseen(list_neighbors(acquisition.incumbents));
  const size_t neighbor_count = grid_points.size();
  add_unseen(sample_sobol(sizes_, kGlobalSampleCount, {random_.seed, acquisition.observations.size()}));

  std::vector<double> acquisition_values = compute_acquisition(acquisition, grid_points);
  std::vector<GridPoint> chosen;
  while (chosen.size() < std::min(count, grid_points.size())) {
    // Every second point is a neighbor of an incumbent, where model error matters most.
    auto best = std::max_element(acquisition_values.begin(),
                                 acquisition_values.begin() + static_cast<ptrdiff_t>(neighbor_count));
    if (chosen.size() % 2 == 1 || neighbor_count == 0 || *best < 0)
      best = std::ranges::max_element(acquisition_values);
    chosen.push_back(grid_points[best - acquisition_values.begin()]);
    *best = -1;
    // Penalize points that correlate with the chosen one, to diversify the batch.
    for (size_t i = 0; i < grid_points.size(); ++i)
      if (acquisition_values[i] > 0)
        acquisition_values[i] *=
            1.1 - std::pow(models_.front().compute_correlation(grid_points[i], chosen.back()), 4);
  }
  return chosen;
}

std::vector<double> Optimizer::compute_importance(const std::vector<Observation>& observations,
                                                  bool is_high_fidelity) const {
  constexpr size_t kSampleCount = 256;
  constexpr int kRoundCount = 6;
  std::vector<double> costs, fractions(axes_.size());
  costs.reserve(observations.size());
  for (const Observation& seen : observations) costs.push_back(seen.cost);
  const auto [min_value, max_value] = std::ranges::minmax(costs);
  if (max_value - min_value <= 1e-9 * std::abs(max_value)) return fractions;
  Surrogate model(axes_);
  model.fit(collect_inputs(observations), costs, kRoundCount);
  const std::vector<GridPoint> grid_points = sample_sobol(sizes_, kSampleCount, random_),
                               others = sample_latin_hypercube(sizes_, kSampleCount, random_);
  const auto before = model.predict(grid_points, is_high_fidelity);
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    std::vector<GridPoint> moved = grid_points;
    for (size_t i = 0; i < kSampleCount; ++i) moved[i][axis] = others[i][axis];
    const auto after = model.predict(moved, is_high_fidelity);
    for (size_t i = 0; i < kSampleCount; ++i) fractions[axis] += std::pow(after[i].mean - before[i].mean, 2);
  }
  const double total = std::accumulate(fractions.begin(), fractions.end(), 1e-300);
  for (double& fraction : fractions) fraction /= total;
  return fractions;
}

}  // namespace headroom::analysis
