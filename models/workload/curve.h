#pragma once

#include <array>
#include <vector>

#include "models/workload/range_max_array.h"
#include "sim/clock.h"
#include "sim/units.h"

namespace headroom::workload {

enum class Channel : uint8_t {
  kResident,    // Anonymous memory that the job has touched, whether in RAM or swap.
  kCharged,     // kResident plus page cache.
  kData,        // Private writable mappings, touched or not.
  kVirtual,     // All mappings.
  kWorkingSet,  // Present only if the curve has a working set column.
};

// The maximum memory usage of a job, since a step stores KiB in 32 bits.
constexpr sim::Kib kMaxUsage{UINT32_MAX};

// A job's actual memory usage as a step function of time. The last step marks the end of the job.
class Curve {
 public:
  // Each optional column is empty or has the size of `times`. Values are in KiB.
  struct Columns {
    std::vector<sim::Duration> times;
    std::vector<uint32_t> resident, virtual_size{}, cache{}, working_set{};
  };

  // `columns.times` must be non-decreasing. It is shifted to start at 0.
  explicit Curve(Columns columns);

  // Returns the constant curve used for jobs that have only a peak.
  static Curve make_flat();

  size_t get_step_count() const { return step_count_; }
  double get_time_ms(size_t step) const {
    return period_ms_ > 0 ? static_cast<double>(static_cast<int64_t>(step)) * period_ms_ : times_[step];
  }
  // Returns the last step at or before `position_ms`. Tries interpolation first, since most curves are
  // sampled almost uniformly.
  size_t find_step(double position_ms) const {
    const size_t estimate =
        std::min<size_t>(static_cast<int64_t>(position_ms * steps_per_ms_), step_count_ - 1);
    if (get_time_ms(estimate) <= position_ms && estimate + 1 < step_count_ &&
        position_ms < get_time_ms(estimate + 1))
      return estimate;
    return search_step(position_ms);
  }
  double get_length_ms() const { return length_ms_; }
  sim::Kib get_peak() const { return {resident_.get_peak()}; }

  const RangeMaxArray& get_series(Channel channel) const {
    const uint8_t series_index = series_indexes_[static_cast<size_t>(channel)];
    return series_index == 0 ? resident_ : other_series_[series_index - 1];
  }
  // Returns an upper bound of `channel` in [`from_ms`, `to_ms`], which may extend beyond the curve.
  uint32_t get_upper_bound(Channel channel, double from_ms, double to_ms) const {
    constexpr double kEpsilon = 1e-6;
    const auto clamp_step = [&](double step) {
      return static_cast<uint32_t>(std::min(std::max(step, 0.0), static_cast<double>(step_count_ - 1)));
    };
    if (period_ms_ > 0)
      return get_series(channel).get_upper_bound(clamp_step(from_ms * steps_per_ms_ - kEpsilon),
                                                 clamp_step(to_ms * steps_per_ms_ + kEpsilon));
    return get_series(channel).get_upper_bound(from_ms <= 0 ? 0 : find_step(std::min(from_ms, length_ms_)),
                                               find_step(std::min(to_ms, length_ms_)));
  }
  bool has_working_set() const { return series_indexes_.back() != 0; }
  bool has_only_resident() const { return only_resident_; }

  // Returns the integral of resident usage (KiB ms) up to `position_ms`, which must be within `step`.
  double get_area(size_t step, double position_ms) const {
    return areas_[step] + resident_[step] * (position_ms - get_time_ms(step));
  }
  void prefetch(size_t step) const {
    __builtin_prefetch(&areas_[step]);
    __builtin_prefetch(resident_.data() + step);
  }
  double get_total_area() const { return total_area_; }

 private:
  void add_channel(Channel channel, std::vector<uint32_t> values);
  size_t search_step(double position_ms) const;

  double length_ms_ = 0;
  double steps_per_ms_ = 0;
  double period_ms_ = 0;  // Positive if sampling is uniform; `times_` is then empty.
  double total_area_ = 0;
  uint32_t step_count_ = 0;
  std::array<uint8_t, 5> series_indexes_{};  // By channel. Missing channels share a series.
  bool only_resident_ = true;
  RangeMaxArray resident_;
  std::vector<RangeMaxArray> other_series_;
  std::vector<double> times_;
  std::vector<double> areas_;
};

}  // namespace headroom::workload
