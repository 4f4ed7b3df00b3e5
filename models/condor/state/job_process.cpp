#include "models/condor/state/job_process.h"

#include "sim/assert.h"

namespace headroom::condor {
namespace {

double to_milliseconds(sim::Duration duration) { return static_cast<double>(duration.count()); }

}  // namespace

void JobProcess::start(const workload::Curve& curve, workload::ResourceUsage usage, double speed,
                       sim::Kib overhead, sim::Time now) {
  slowdown_ = 1;
  cached_step_ = {};
  anchor_position_ = anchor_area_ = used_kib_ms_ = stall_time_ms_ = 0;
  curve_ = &curve;
  scale_ = curve.get_peak().count > 0 ? usage.peak_kib / curve.get_peak().to_double() : 1;
  overhead_ = overhead;
  peak_ = sim::Kib{usage.peak_kib} + overhead;
  time_scale_ =
      curve.get_length_ms() > 0 ? to_milliseconds(usage.runtime) / (curve.get_length_ms() * speed) : 0;
  rate_ = time_scale_ > 0 ? 1 / time_scale_ : 0;
  start_time_ = anchor_ = now;
  exit_time_ = sim::kNever;
  end_time_ = get_time_at(curve.get_length_ms());
}

void JobProcess::set_slowdown(double slowdown, sim::Time now) {
  HEADROOM_ASSERT(slowdown >= 1 && now >= anchor_);
  const size_t step = get_step_at(now);
  used_kib_ms_ = get_used_kib_ms(now);
  stall_time_ms_ = get_stall_time_ms(now);
  anchor_position_ = get_position_at(now, step);
  anchor_area_ = curve_->get_area(step, anchor_position_);
  anchor_ = now;
  slowdown_ = slowdown;
  cached_step_ = {};
  rate_ = time_scale_ > 0 ? 1 / (time_scale_ * slowdown) : 0;
  end_time_ = get_time_at(curve_->get_length_ms());
}

sim::Time JobProcess::get_time_at(double position) const {
  if (position <= anchor_position_) return anchor_;
  const double wait_ms = (position - anchor_position_) * time_scale_ * slowdown_;
  return wait_ms < to_milliseconds(sim::kNever) / 2 ? anchor_ + sim::from_milliseconds(wait_ms) : sim::kNever;
}

double JobProcess::get_position_at(sim::Time time, size_t step) const {
  if (time >= end_time_) return curve_->get_length_ms();
  return std::max(anchor_position_ + to_milliseconds(time - anchor_) * rate_, curve_->get_time_ms(step));
}

size_t JobProcess::find_step(sim::Time time, size_t from) const {
  time = std::max(time, anchor_);
  if (time >= end_time_) return curve_->get_step_count() - 1;
  size_t step =
      std::max(from, curve_->find_step(anchor_position_ + (to_milliseconds(time - anchor_) + 0.5) * rate_));
  // Rounding can shift a step by one millisecond in either direction.
  while ((cached_step_.start = get_step_time(step)) > time && step > from) --step;
  while ((cached_step_.get_end_time = get_step_time(step + 1)) <= time) {
    cached_step_.start = cached_step_.get_end_time;
    ++step;
  }
  return cached_step_.step = step;
}

sim::Kib JobProcess::get_lower_bound(Channel channel, size_t first, size_t last) const {
  constexpr size_t kMaxScanLength = 256;
  if (last - first > kMaxScanLength) return {};
  uint32_t minimum = UINT32_MAX;
  for (size_t step = first; step <= last; ++step)
    minimum = std::min(minimum, curve_->get_series(channel)[step]);
  return scale_usage(minimum);
}

sim::Kib JobProcess::get_max_usage_between(Channel channel, sim::Time from, sim::Time to) const {
  const size_t first = get_step_at(from);
  return get_max_usage(channel, first, get_step_at(to, first));
}

size_t JobProcess::find_step_near_limit(Channel channel, size_t from, sim::Kib limit) const {
  if (get_peak(channel) <= limit) return curve_->get_step_count();
  if (limit < overhead_ || scale_ == 0) return from;
  const double raw_limit = std::min((limit - overhead_).to_double() / scale_, double{UINT32_MAX});
  return curve_->get_series(channel).find_first_above(from, static_cast<uint32_t>(raw_limit));
}

double JobProcess::get_used_kib_ms(sim::Time now) const {
  const double elapsed = to_milliseconds(now - anchor_);
  if (slowdown_ == kStopped)
    return used_kib_ms_ + get_usage(Channel::kResident, get_step_at(now)).to_double() * elapsed;
  double area = curve_->get_total_area();
  if (now < end_time_) {
    const size_t step = get_step_at(now);
    area = curve_->get_area(step, get_position_at(now, step));
  }
  return used_kib_ms_ + (area - anchor_area_) * scale_ * time_scale_ * slowdown_ +
         overhead_.to_double() * elapsed;
}

double JobProcess::get_stall_time_ms(sim::Time now) const {
  return stall_time_ms_ + to_milliseconds(now - anchor_) * (1 - 1 / slowdown_);
}

}  // namespace headroom::condor
