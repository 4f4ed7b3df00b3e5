#pragma once

#include <array>
#include <vector>

#include "sim/clock.h"

namespace headroom::analysis::report {

// A time series with a fixed number of bins, whose width doubles as the run's duration grows.
class BinnedTimeSeries {
 public:
  static constexpr size_t kBinCount = 256;

  // Times are relative to the start of the run.
  void add_level(sim::Duration from, sim::Duration to, double level) {
    extend_to(to);
    add_edge(from, level);
    add_edge(to, -level);
  }
  void add_event(sim::Duration time);
  void extend_to(sim::Duration time) {
    while (static_cast<size_t>(time.count() >> shift_) >= kBinCount) double_bin_width();
  }

  sim::Duration get_bin_width() const { return sim::Duration{int64_t{1} << shift_}; }

  // Returns one value per bin that begins before `end`.
  std::vector<double> compute_mean_levels(sim::Duration end) const;
  std::vector<double> get_event_counts(sim::Duration end) const;

 private:
  // An interval is stored as two deltas, so that adding it takes constant time.
  struct Bin {
    double delta = 0, time_weighted_delta = 0, event_count = 0;
  };

  Bin& get_bin(sim::Duration time) { return bins_[static_cast<size_t>(time.count() >> shift_)]; }

  void add_edge(sim::Duration time, double delta) {
    Bin& bin = get_bin(time);
    bin.delta += delta;
    bin.time_weighted_delta += delta * static_cast<double>(time.count());
  }

  void double_bin_width();

  std::array<Bin, kBinCount> bins_{};
  int shift_ = 0;
};

}  // namespace headroom::analysis::report
