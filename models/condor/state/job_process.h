#pragma once

#include <cmath>

#include "models/workload/workload.h"

namespace headroom::condor {

using workload::Channel;

struct MemoryFootprint {
  sim::Kib resident, charged, data, address_space;
};

// The fields needed to bound a process's usage, compact enough to store in an array for each node. Valid
// until the process changes speed.
struct UsageTrajectory {
  const workload::Curve* curve;
  double scale, rate, anchor_position;
  sim::Kib overhead;
  sim::Time anchor;

  // Bounds the usage in [from, to]. The margin of one clock tick covers the rounding of step times.
  sim::Kib get_upper_bound(Channel channel, sim::Time from, sim::Time to) const {
    const auto get_position = [&](sim::Time time) {
      return anchor_position + static_cast<double>((time - anchor).count()) * rate;
    };
    return sim::Kib{curve->get_upper_bound(channel, get_position(from - sim::kClockResolution),
                                           get_position(to + sim::kClockResolution))}
               .scale_by(scale) +
           overhead;
  }
};

// One execution of a job: its curve, scaled to the job's peak and runtime and mapped to simulation time.
// Between speed changes every value is a function of time, so no events are needed.
class JobProcess {
 public:
  static constexpr double kStopped = HUGE_VAL;

  void start(const workload::Curve& curve, workload::ResourceUsage usage, double speed, sim::Kib overhead,
             sim::Time now);

  // From `now` on, one second of work takes `slowdown` seconds.
  void set_slowdown(double slowdown, sim::Time now);
  double get_slowdown() const { return slowdown_; }

  UsageTrajectory get_trajectory() const {
    return {curve_, scale_, time_scale_ > 0 ? rate_ : kInfiniteRate, anchor_position_, overhead_, anchor_};
  }
  sim::Time get_start_time() const { return start_time_; }
  sim::Time get_end_time() const { return end_time_; }  // At the current speed.
  void set_exit_time(sim::Time now) { exit_time_ = now; }
  sim::Time get_exit_time() const { return exit_time_; }
  const workload::Curve& get_curve() const { return *curve_; }

  // Steps before the last speed change get the time of that change.
  sim::Time get_step_time(size_t step) const {
    return step < curve_->get_step_count() ? get_time_at(curve_->get_time_ms(step)) : sim::kNever;
  }
  // `from` is a hint: a step that starts at or before `time`.
  size_t get_step_at(sim::Time time, size_t from = 0) const {
    return time >= cached_step_.start && time < cached_step_.get_end_time ? cached_step_.step
                                                                          : find_step(time, from);
  }

  sim::Kib get_usage(Channel channel, size_t step) const {
    return scale_usage(curve_->get_series(channel)[step]);
  }
  MemoryFootprint get_footprint(size_t step) const {
    const sim::Kib resident = get_usage(Channel::kResident, step);
    if (curve_->has_only_resident()) return {resident, resident, resident, resident};
    return {resident, get_usage(Channel::kCharged, step), get_usage(Channel::kData, step),
            get_usage(Channel::kVirtual, step)};
  }
  sim::Kib get_peak(Channel channel) const {
    return channel == Channel::kResident ? peak_ : scale_usage(curve_->get_series(channel).get_peak());
  }
  sim::Kib get_max_usage(Channel channel, size_t first, size_t last) const {
    return scale_usage(curve_->get_series(channel).get_max(first, last));
  }
  // The minimum over a short range of steps, and zero over a long one.
  sim::Kib get_lower_bound(Channel channel, size_t first, size_t last) const;
  sim::Kib get_max_usage_between(Channel channel, sim::Time from, sim::Time to) const;

  // Returns a step from `from` on that is no later than the first above `limit`, or the step count if none is
  // above it.
  size_t find_step_near_limit(Channel channel, size_t from, sim::Kib limit) const;

  sim::Kib get_peak_until(sim::Time now) const {
    return now >= end_time_ ? peak_ : get_max_usage(Channel::kResident, 0, get_step_at(now));
  }
  double get_used_kib_ms(sim::Time now) const;
  sim::Duration get_stall_time(sim::Time now) const { return sim::from_milliseconds(get_stall_time_ms(now)); }

 private:
  static constexpr double kInfiniteRate = 1e30;

  sim::Kib scale_usage(uint32_t raw) const { return sim::Kib{raw}.scale_by(scale_) + overhead_; }
  size_t find_step(sim::Time time, size_t from) const;
  sim::Time get_time_at(double position) const;
  double get_position_at(sim::Time time, size_t step) const;
  double get_stall_time_ms(sim::Time now) const;

  const workload::Curve* curve_ = nullptr;
  double scale_ = 1;
  sim::Kib overhead_{}, peak_{};
  double time_scale_ = 1;  // Simulation time per unit of curve time, at full speed.
  double slowdown_ = 1;
  double rate_ = 1;  // Curve time per unit of simulation time, at the current speed.
  sim::Time start_time_{}, end_time_{}, exit_time_ = sim::kNever;

  // Under memory pressure the same step is looked up repeatedly.
  mutable struct {
    sim::Time start{}, get_end_time{};
    size_t step = 0;
  } cached_step_;

  // Values at the last speed change.
  sim::Time anchor_{};
  double anchor_position_ = 0, anchor_area_ = 0, used_kib_ms_ = 0, stall_time_ms_ = 0;
};

}  // namespace headroom::condor
