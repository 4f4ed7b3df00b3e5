#pragma once

#include <cstddef>
#include <vector>

namespace headroom::workload {

// Estimates a distribution from right-censored samples: Kaplan-Meier up to the largest sample, and above it a
// log-normal tail fitted to the upper half of the samples.
class KaplanMeierEstimator {
 public:
  struct Sample {
    double value = 0;
    bool is_censored = false;
  };

  explicit KaplanMeierEstimator(std::vector<Sample> samples);

  // Returns x such that P(X > x | X > `bound`) = `tail_probability`, which must be in (0, 1].
  double get_quantile_above(double bound, double tail_probability) const;

  // Returns the number of uncensored samples above `bound`.
  size_t count_exact_above(double bound) const;

 private:
  double extrapolate_tail(double from, double from_survival, double survival) const;

  std::vector<double> values_;    // Uncensored samples, in ascending order.
  std::vector<double> survival_;  // Survival probability at each of `values_`.
  double max_value_ = 0;          // The largest sample, censored or not.
  double survival_at_max_ = 1;
  double sigma_ = 0;
};

// Returns z such that P(Z > z) = `tail_probability` for a standard normal Z.
double get_normal_deviate(double tail_probability);

}  // namespace headroom::workload
