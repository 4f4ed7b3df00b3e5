#include "models/workload/kaplan_meier.h"

#include <boost/math/special_functions/erf.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace headroom::workload {
namespace {

// Prior for the tail's log standard deviation, and its weight as a sample count.
constexpr double kPriorSigma = 0.5, kPriorSigmaWeight = 3;
constexpr double kMinSigma = 0.05, kMaxSigma = 1;
constexpr double kMaxTailFactor = 16;

}  // namespace

double get_normal_deviate(double tail_probability) {
  using DoublePolicy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return std::numbers::sqrt2 *
         boost::math::erfc_inv(2 * std::clamp(tail_probability, 1e-12, 1 - 1e-12), DoublePolicy());
}

KaplanMeierEstimator::KaplanMeierEstimator(std::vector<Sample> samples) {
  std::ranges::sort(samples, {},
                    [](const Sample& sample) { return std::pair(sample.value, sample.is_censored); });
  auto at_risk = static_cast<double>(samples.size());
  for (const Sample& sample : samples) {
    if (!sample.is_censored) {
      values_.push_back(sample.value);
      survival_.push_back(survival_at_max_ *= 1 - 1 / at_risk);
    }
    max_value_ = sample.value;
    --at_risk;
  }
  sigma_ = kPriorSigma;
  if (values_.size() < 2) return;
  const size_t middle = (values_.size() - 1) / 2;
  const double deviate_range =
      get_normal_deviate(std::max(survival_at_max_, 0.5 / static_cast<double>(samples.size()))) -
      get_normal_deviate(survival_[middle]);
  if (!(deviate_range > 0 && values_[middle] > 0)) return;
  const double observed_sigma =
      std::clamp(std::log(max_value_ / values_[middle]) / deviate_range, kMinSigma, kMaxSigma);
  const auto weight = static_cast<double>(values_.size() - middle - 1);
  sigma_ = (weight * observed_sigma + kPriorSigmaWeight * kPriorSigma) / (weight + kPriorSigmaWeight);
}

size_t KaplanMeierEstimator::count_exact_above(double bound) const {
  return values_.end() - std::ranges::upper_bound(values_, bound);
}

double KaplanMeierEstimator::get_quantile_above(double bound, double tail_probability) const {
  const size_t first = values_.size() - count_exact_above(bound);
  if (first == values_.size()) {
    const double survival =
        values_.empty() ? 0.5 : std::max(survival_at_max_, 0.5 / static_cast<double>(values_.size() + 1));
    return extrapolate_tail(bound, survival, survival * tail_probability);
  }
  const double survival = (first == 0 ? 1 : survival_[first - 1]) * tail_probability;
  const auto step = std::lower_bound(survival_.begin() + static_cast<ptrdiff_t>(first), survival_.end(),
                                     survival, std::greater());
  return step != survival_.end() ? values_[step - survival_.begin()]
                                 : extrapolate_tail(max_value_, survival_at_max_, survival);
}

double KaplanMeierEstimator::extrapolate_tail(double from, double from_survival, double survival) const {
  return from *
         std::min(kMaxTailFactor,
                  std::exp(sigma_ * (get_normal_deviate(survival) - get_normal_deviate(from_survival))));
}

}  // namespace headroom::workload
