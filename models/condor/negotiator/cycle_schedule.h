#pragma once

#include "models/condor/config/central_config.h"

namespace headroom::condor {

// The times of negotiation cycles and of the schedd's queue scans. Cycles that cannot make a match are not
// run, but they still determine the times of later ones.
class CycleSchedule {
 public:
  CycleSchedule(const NegotiatorPolicy& policy, Duration min_scan_gap, Time start_time)
      : policy_(policy),
        min_scan_gap_(min_scan_gap),
        last_cycle_(start_time - policy.interval),
        next_cycle_(start_time),
        last_scan_(start_time - 2 * min_scan_gap - sim::kClockResolution) {}

  Time get_next_cycle() const { return next_cycle_; }

  // The time of a scan that is too late for the next cycle, or kNever.
  Time get_pending_scan() const { return pending_scan_; }

  void on_cycle_finished(Time cycle) {
    last_cycle_ = cycle;
    next_cycle_ = cycle + policy_.interval;
    if (pending_scan_ < next_cycle_)
      next_cycle_ = std::max(std::exchange(pending_scan_, sim::kNever), cycle + policy_.min_cycle_interval);
  }

  void skip_cycles_before(Time time) {
    while (next_cycle_ < time && pending_scan_ != sim::kNever) on_cycle_finished(next_cycle_);
    if (next_cycle_ >= time) return;
    next_cycle_ = sim::TickSchedule{next_cycle_, policy_.interval}.find_at_or_after(time);
    last_cycle_ = next_cycle_ - policy_.interval;
  }

  // Returns the time of the scan that delivers the request. Scans are at least SCHEDD_MIN_INTERVAL apart,
  // and one that delivers a request is followed by another.
  Time request_early_cycle(Time now) {
    if (last_scan_ < now)
      last_scan_ = now < last_scan_ + min_scan_gap_ ? last_scan_ + min_scan_gap_
                                                    : std::max(now, last_scan_ + 2 * min_scan_gap_);
    if (last_scan_ > now && last_scan_ >= next_cycle_) {
      pending_scan_ = last_scan_;
    } else {
      next_cycle_ = std::min(next_cycle_, std::max(last_scan_, last_cycle_ + policy_.min_cycle_interval));
    }
    return last_scan_;
  }

 private:
  const NegotiatorPolicy& policy_;
  Duration min_scan_gap_;
  Time last_cycle_, next_cycle_, last_scan_, pending_scan_ = sim::kNever;
};

}  // namespace headroom::condor
