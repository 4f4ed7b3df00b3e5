#include "analysis/sizing/peak_classes.h"

#include <Eigen/Core>

#include <functional>
#include <map>
#include <utility>

#include "sim/quantile.h"

namespace headroom::analysis {
namespace {

using Eigen::ArrayXd;
using Eigen::ArrayXXd;

constexpr int kMaxComponentCount = 8, kMaxIterationCount = 60, kMaxPointCount = 2000;
constexpr double kMinDeviation = 0.025;      // Of log peaks; closer peaks get the same request.
constexpr double kMinLikelihoodGain = 0.05;  // Per iteration. BIC charges about 10 for a component.
constexpr double kMaxDensityRatio = 0.5, kMinClassFraction = 0.005;

// Normal components, over the logarithms of peaks.
struct Mixture {
  ArrayXd weights, means, deviations;

  // A column for each component, up to a constant factor.
  ArrayXXd compute_densities(const ArrayXd& points) const {
    ArrayXXd component_densities(points.size(), means.size());
    for (Eigen::Index k = 0; k < means.size(); ++k)
      component_densities.col(k) =
          weights(k) / deviations(k) *
              (-0.5 * ((points - means(k)) / deviations(k)).square()).max(-200).exp() +
          1e-200;
    return component_densities;
  }
};

// Expectation-maximisation. Means start at even steps of rank, or of value, which finds rare outliers.
Mixture fit_mixture(const ArrayXd& sorted, int components, bool by_rank) {
  const auto count = static_cast<double>(sorted.size());
  const double range = sorted(sorted.size() - 1) - sorted(0);
  Mixture mixture{ArrayXd::Constant(components, 1.0 / components), ArrayXd(components),
                  ArrayXd::Constant(components, std::max(kMinDeviation, range / components / 3))};
  for (int k = 0; k < components; ++k) {
    const double position = (k + 0.5) / components;
    mixture.means(k) =
        by_rank ? sorted(static_cast<Eigen::Index>(position * count)) : sorted(0) + position * range;
  }
  double likelihood = -HUGE_VAL;
  for (int iteration = 0; iteration < kMaxIterationCount; ++iteration) {
    const ArrayXXd component_densities = mixture.compute_densities(sorted);
    const ArrayXd total = component_densities.rowwise().sum();
    const double before = std::exchange(likelihood, total.log().sum());
    if (likelihood - before < kMinLikelihoodGain) break;
    for (int k = 0; k < components; ++k) {
      const ArrayXd responsibility = component_densities.col(k) / total;
      mixture.weights(k) = responsibility.sum() / count;
      mixture.means(k) = (responsibility * sorted).sum() / responsibility.sum();
      mixture.deviations(k) = std::max(
          kMinDeviation,
          std::sqrt((responsibility * (sorted - mixture.means(k)).square()).sum() / responsibility.sum()));
    }
  }
  return mixture;
}

// Selects the component count by the Bayesian information criterion.
Mixture select_mixture(const ArrayXd& sorted) {
  Mixture best;
  double min_criterion = HUGE_VAL;
  for (int components = 1; components <= std::clamp<Eigen::Index>(sorted.size() / 3, 1, kMaxComponentCount);
       ++components) {
    for (const bool by_rank : {true, false}) {
      Mixture mixture = fit_mixture(sorted, components, by_rank);
      const double criterion = 3 * components * std::log(sorted.size()) -
                               2 * mixture.compute_densities(sorted).rowwise().sum().log().sum();
      if (criterion >= min_criterion) continue;
      min_criterion = criterion;
      best = std::move(mixture);
    }
  }
  return best;
}

// A class that is not bell-shaped takes several components, so a boundary needs a deep density minimum.
std::vector<double> find_class_boundaries(const std::vector<double>& peaks) {
  constexpr int kSteps = 2000;
  ArrayXd points(std::min<Eigen::Index>(std::ssize(peaks), kMaxPointCount));
  for (Eigen::Index i = 0; i < points.size(); ++i)
    points(i) = std::log1p(peaks[(2 * i + 1) * peaks.size() / (2 * points.size())]);
  const ArrayXd grid = ArrayXd::LinSpaced(kSteps, points(0), points(points.size() - 1));
  const ArrayXd density = select_mixture(points).compute_densities(grid).rowwise().sum();
  const double min_class_size = std::max(2.0, kMinClassFraction * static_cast<double>(peaks.size()));
  std::vector<double> upper_bounds;
  auto start = peaks.begin();
  for (int step = 1, mode = 0, antimode = 0; step < kSteps; ++step) {
    if (density(step) < density(antimode)) antimode = step;
    if (density(antimode) < kMaxDensityRatio * std::min(density(mode), density(step))) {
      const auto upper_bound = std::ranges::upper_bound(peaks, std::expm1(grid(antimode)));
      if (static_cast<double>(std::min(upper_bound - start, peaks.end() - upper_bound)) >= min_class_size) {
        upper_bounds.push_back(*(upper_bound - 1));
        start = upper_bound;
      }
      mode = antimode = step;
    } else if (density(step) > density(mode)) {
      mode = antimode = step;
    }
  }
  return upper_bounds;
}

// Leave-one-out accuracy of predicting the majority class of the same category, or quantile bin.
double compute_accuracy(const Feature& feature, const JobList& jobs,
                        const std::function<size_t(uint32_t)>& get_class, size_t majority_class) {
  std::vector<double> values, edges;
  for (const uint32_t job : jobs)
    if (feature.categories.empty() && !std::isnan(feature.numbers[job]))
      values.push_back(feature.numbers[job]);
  const int bins = std::clamp(static_cast<int>(std::sqrt(values.size())), 2, 64);
  for (int bin = 1; bin < bins; ++bin)
    edges.push_back(sim::compute_quantile(values, static_cast<double>(bin) / bins));
  const auto get_group = [&](uint32_t job) -> int64_t {
    if (!feature.categories.empty()) return feature.categories[job];
    return std::isnan(feature.numbers[job])
               ? -1
               : std::ranges::lower_bound(edges, feature.numbers[job]) - edges.begin();
  };
  std::map<int64_t, std::array<double, kMaxComponentCount>> counts;
  for (const uint32_t job : jobs) ++counts[get_group(job)].at(get_class(job));
  double correct_count = 0;
  for (const uint32_t job : jobs) {
    auto others = counts[get_group(job)];
    --others.at(get_class(job));
    others.at(majority_class) += 0.5;
    correct_count += std::ranges::max_element(others) == others.begin() + get_class(job) ? 1 : 0;
  }
  return correct_count / static_cast<double>(jobs.size());
}

}  // namespace

void find_classes(const WasteModel& waste_model, std::span<const Feature> features, const JobList& jobs,
                  Sizing& sizing) {
  std::vector<double> peaks;
  for (const uint32_t job : jobs) peaks.push_back(waste_model.get_peak_mib(job));
  std::ranges::sort(peaks);
  std::vector<double> upper_bounds = find_class_boundaries(peaks);
  upper_bounds.push_back(peaks.back());
  const auto job_count = static_cast<double>(jobs.size());
  auto first = peaks.begin();
  for (const double upper_bound : upper_bounds) {
    const auto end = std::ranges::upper_bound(peaks, upper_bound);
    const auto count = static_cast<double>(end - first);
    sizing.classes.push_back({count, count / job_count, *first, first[(end - first) / 2], upper_bound});
    first = end;
  }
  const auto majority_class = std::ranges::max_element(sizing.classes, {}, &PeakClass::job_count);
  const double base_accuracy = sizing.majority_accuracy = majority_class->fraction;
  if (sizing.classes.size() == 1) return;

  const auto get_class = [&](uint32_t job) -> size_t {
    return std::ranges::lower_bound(upper_bounds, waste_model.get_peak_mib(job)) - upper_bounds.begin();
  };
  for (const Feature& feature : features)
    sizing.predictors.push_back(
        {feature.name, compute_accuracy(feature, jobs, get_class, majority_class - sizing.classes.begin())});
  std::ranges::stable_sort(sizing.predictors, std::greater{}, &ClassPredictor::accuracy);
  // The best predictor must remove a quarter of the majority-class errors, and be significant.
  sizing.is_predictable =
      !sizing.predictors.empty() &&
      sizing.predictors[0].accuracy - base_accuracy >
          std::max((1 - base_accuracy) / 4, 2 * std::sqrt(base_accuracy * (1 - base_accuracy) / job_count));
}

}  // namespace headroom::analysis
