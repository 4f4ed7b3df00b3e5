#include "analysis/sizing/request_model.h"

#include <Eigen/Core>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/metrics/summary.h"
#include "sim/quantile.h"

namespace headroom::analysis {
namespace {

// Chosen by cross-validation: the weight above the maximum peak, and the minimum bandwidth times the job
// count.
constexpr double kTailWeight = 0.4, kMinBandwidth = 0.02;
constexpr size_t kMaxFittedJobCount = 1000, kLevelCount = 48, kExactLevelCount = 1000;
constexpr double kRetryCost = 0.005;  // A fraction of the memory-hours that the job needs.

// A training job, with its curve scaled to peak at `multiple` times its base.
struct WeightedSample {
  double multiple = 0, weight = 1;
  uint32_t job = 0;
};

// Keeps the numbers in requests.config short, and identical to those that were scored.
double round_to_six_digits(double value) { return std::stod(fmt::format("{:.6g}", value)); }

void fit_line(const WasteModel& waste_model, const JobList& jobs, const Feature& feature,
              RequestModel& model) {
  std::vector<double> values, peaks, runtimes;
  for (const uint32_t job : jobs) {
    if (std::isnan(feature.numbers[job])) continue;
    values.push_back(feature.numbers[job]);
    peaks.push_back(waste_model.get_peak_mib(job));
    runtimes.push_back(waste_model.get_runtime_hours(job) + 1e-9);
  }
  if (values.size() < 3 || std::ranges::min(values) == std::ranges::max(values)) return;
  // Least squares, weighted by run time as the waste is.
  using Array = Eigen::Map<const Eigen::ArrayXd>;
  const Array x(values.data(), std::ssize(values)), y(peaks.data(), x.size()),
      hours(runtimes.data(), x.size());
  const double mean_x = (hours * x).sum() / hours.sum(), mean_y = (hours * y).sum() / hours.sum();
  const double slope = (hours * (x - mean_x) * (y - mean_y)).sum() / (hours * (x - mean_x).square()).sum();
  const double intercept = mean_y - slope * mean_x;
  if (!(slope > 0) || !std::isfinite(intercept)) return;
  model = {&feature, round_to_six_digits(intercept), round_to_six_digits(slope),
           std::max(1.0, std::floor(std::ranges::min(peaks))),
           round_to_six_digits(sim::compute_quantile(values, 0.5))};
}

// Kernel smoothing with a nearest-neighbor bandwidth, plus a tail above the maximum.
std::vector<WeightedSample> smooth_samples(const std::vector<WeightedSample>& observed) {
  constexpr std::pair<double, double> kKernel[] = {
      {-1.5, 0.12}, {-0.6, 0.23}, {0, 0.3}, {0.6, 0.23}, {1.5, 0.12}};
  constexpr double kTailOffsets[] = {0.1, 0.25, 0.5, 1, 2, 4, 8};
  constexpr size_t kMaxTailCurveCount = 8;
  const auto count = static_cast<double>(observed.size());
  const auto neighbor_count = static_cast<size_t>(std::ceil(std::sqrt(count) / 2));
  const auto get_log_distance = [&](size_t low, size_t high) {
    return std::log(observed[high].multiple / observed[low].multiple);
  };
  std::vector<WeightedSample> samples;
  const double min_bandwidth = kMinBandwidth / count;
  for (size_t i = 0; i < observed.size(); ++i) {
    const double below = i < neighbor_count ? HUGE_VAL : get_log_distance(i - neighbor_count, i),
                 above = i + neighbor_count < observed.size() ? get_log_distance(i, i + neighbor_count)
                                                              : HUGE_VAL;
    const double width = min_bandwidth + std::min({below, above, 0.3});
    for (const auto& [offset, weight] : kKernel)
      samples.push_back({observed[i].multiple * std::exp(offset * width), weight, observed[i].job});
  }
  const size_t top = observed.size() - 1, tail_curve_count = std::min(kMaxTailCurveCount, observed.size());
  const double spread =
      min_bandwidth +
      std::min(0.3, top == 0 ? 0.3 : get_log_distance(top - std::min(top, neighbor_count), top));
  for (const double tail_offset : kTailOffsets)
    for (size_t curve = 0; curve < tail_curve_count; ++curve)
      samples.push_back({observed[top].multiple * (1 + tail_offset * spread),
                         kTailWeight / static_cast<double>(std::size(kTailOffsets) * tail_curve_count),
                         observed[top - curve].job});
  std::ranges::stable_sort(samples, {}, &WeightedSample::multiple);
  return samples;
}

// The candidate multiples for a step: quantiles of `samples`, denser towards the maximum.
std::vector<double> choose_levels(const std::vector<WeightedSample>& samples, double quantum, size_t count) {
  std::vector<double> levels;
  for (size_t i = 0; i < count; ++i) {
    const double below_top = std::pow(1 - static_cast<double>(i) / static_cast<double>(count - 1), 2);
    const double multiple =
        samples[static_cast<size_t>(static_cast<double>(samples.size() - 1) * (1 - below_top))].multiple;
    levels.push_back(std::ceil(multiple / quantum) * quantum);
  }
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
  return levels;
}

// Element (i, j) is the cost of an attempt at level j for the jobs that exceed level i - 1.
Eigen::MatrixXd compute_step_costs(const WasteModel& waste_model, const RequestModel& model,
                                   const std::vector<WeightedSample>& samples,
                                   const std::vector<double>& levels, double retry_cost) {
  const auto count = std::ssize(levels);
  Eigen::MatrixXd costs = Eigen::MatrixXd::Zero(count, count);
  Eigen::VectorXd fit_weights = Eigen::VectorXd::Zero(count);
  for (const auto& [multiple, weight, job] : samples) {
    const auto first_fit = std::min(std::ranges::lower_bound(levels, multiple) - levels.begin(), count - 1);
    const double size = weight * model.get_base(job), to_request = waste_model.get_peak_mib(job) / multiple;
    const double retry = retry_cost * multiple * waste_model.get_runtime_hours(job);
    for (Eigen::Index level = 0; level < first_fit; ++level)
      costs(first_fit, level) +=
          size * (levels[level] * waste_model.get_attempt_hours(job, levels[level] * to_request) + retry);
    // The epsilon makes jobs with zero run time select the smallest level that fits.
    fit_weights(first_fit) += size * (waste_model.get_runtime_hours(job) + 1e-9);
  }
  for (Eigen::Index first_fit = count - 1; first_fit >= 0; --first_fit) {
    for (Eigen::Index level = first_fit; level < count; ++level)
      costs(first_fit, level) += fit_weights(first_fit) * levels[level];
    if (first_fit + 1 < count) costs.row(first_fit) += costs.row(first_fit + 1);
  }
  return costs;
}

// Dynamic programming over the last level tried and the remaining step count. Every ladder ends at the top
// level.
std::vector<double> optimize_ladder(const Eigen::MatrixXd& costs, const std::vector<double>& levels,
                                    int max_fitted_steps) {
  const auto count = std::ssize(levels);
  Eigen::MatrixXd min_costs = Eigen::MatrixXd::Constant(count + 1, max_fitted_steps + 1, HUGE_VAL);
  Eigen::MatrixXi next = Eigen::MatrixXi::Constant(count, max_fitted_steps + 1, static_cast<int>(count) - 1);
  min_costs.row(count).setZero();
  for (int steps = 1; steps <= max_fitted_steps; ++steps)
    for (Eigen::Index from = 0; from < count; ++from)
      for (Eigen::Index level = count - 1; level >= from; --level)
        if (const double cost = costs(from, level) + min_costs(level + 1, steps - 1);
            cost < min_costs(from, steps)) {
          min_costs(from, steps) = cost;
          next(from, steps) = static_cast<int>(level);
        }
  std::vector<double> ladder;
  for (int from = 0, steps = max_fitted_steps; from < count; from = next(from, steps--) + 1)
    ladder.push_back(levels[next(from, steps)]);
  return ladder;
}

}  // namespace

double RequestModel::get_base(uint32_t job) const {
  if (!scales_with) return 1;
  const double value = scales_with->numbers[job];
  return std::max(min_base, intercept + slope * (std::isnan(value) ? median_value : value));
}

io::RetrySchedule RequestModel::get_ladder(uint32_t job, const SizingParameters& parameters) const {
  io::RetrySchedule requests;
  for (const double multiple : multiples) {
    const double request =
        std::ceil(get_base(job) * multiple / parameters.quantum_mib) * parameters.quantum_mib +
        static_cast<double>(requests.size()) * get_step_offset(parameters);
    requests.push_back(static_cast<int32_t>(std::min<double>(request, parameters.max_request_mib)));
    if (request >= parameters.max_request_mib) break;
  }
  return requests;
}

JobList subsample_jobs(const JobList& jobs, size_t max_count) {
  if (jobs.size() <= max_count) return jobs;
  // A golden-ratio offset within each stride avoids aliasing with periodic workloads.
  JobList kept;
  for (size_t i = 0; i < max_count; ++i) {
    const size_t first = i * jobs.size() / max_count, width = (i + 1) * jobs.size() / max_count - first;
    kept.push_back(jobs[first + static_cast<size_t>(std::fmod(static_cast<double>(i) * std::numbers::phi, 1) *
                                                    static_cast<double>(width))]);
  }
  return kept;
}

RequestModel fit_requests(const WasteModel& waste_model, const JobList& jobs, const Feature* scales_with,
                          const SizingParameters& parameters) {
  const JobList fitted = parameters.smooths_peaks ? subsample_jobs(jobs, kMaxFittedJobCount) : jobs;
  RequestModel model;
  if (scales_with) fit_line(waste_model, fitted, *scales_with, model);
  std::vector<WeightedSample> samples;
  samples.reserve(fitted.size());
  for (const uint32_t job : fitted)
    samples.push_back({std::max(waste_model.get_peak_mib(job), 0.5) / model.get_base(job), 1, job});
  std::ranges::stable_sort(samples, {}, &WeightedSample::multiple);
  if (parameters.smooths_peaks) samples = smooth_samples(samples);

  constexpr double kMultipleResolution = 1e-4;
  const auto levels = choose_levels(samples, model.scales_with ? kMultipleResolution : parameters.quantum_mib,
                                    parameters.smooths_peaks ? kLevelCount : kExactLevelCount);
  model.multiples = optimize_ladder(
      compute_step_costs(waste_model, model, samples, levels, parameters.smooths_peaks ? kRetryCost : 0),
      levels, parameters.max_fitted_steps);
  // A peak above the training maximum is most likely close to it, so the first extra step is small.
  for (double factor = parameters.smooths_peaks ? 1.25 : 2;
       model.multiples.back() * model.min_base < parameters.max_request_mib; factor = 2) {
    const double next = factor * model.multiples.back();
    model.multiples.push_back(
        model.scales_with ? next : std::ceil(next / parameters.quantum_mib) * parameters.quantum_mib);
  }
  if (model.scales_with)
    std::ranges::transform(model.multiples, model.multiples.begin(), round_to_six_digits);
  // The last permitted step must cover any original request.
  if (std::ssize(model.multiples) > parameters.max_step_count)
    model.multiples.resize(parameters.max_step_count);
  if (model.multiples.back() * model.min_base < parameters.max_request_mib)
    model.multiples.back() = std::ceil(parameters.max_request_mib / model.min_base);
  return model;
}

}  // namespace headroom::analysis
