#pragma once

#include <vector>

namespace headroom::analysis {

// Core-seconds used up to each time in [0, horizon_s], in constant memory. It is exact at the bin edges.
class BusyTimeCurve {
 public:
  explicit BusyTimeCurve(double horizon_s);

  void add_interval(double start_s, double end_s, double core_count);

  // Call once, after the last add_interval() and before any query.
  void accumulate();

  double get_core_seconds(double time_s) const;

  // The first bin edge at which the curve reaches `core_seconds`, or horizon_s.
  double find_time_s(double core_seconds) const;

  // Including the time after horizon_s.
  double get_total_core_seconds() const { return total_core_seconds_; }

 private:
  struct Bin {
    double core_count_change = 0;
    double core_seconds = 0;  // From the changes inside this bin; after accumulate(), the total at its end.
  };

  void add_step(double time_s, double core_count_change);

  double bin_width_s_, total_core_seconds_ = 0;
  std::vector<Bin> bins_;
};

}  // namespace headroom::analysis
