#pragma once

#include <utility>

#include "models/condor/state/time_interval.h"
#include "sim/event_queue.h"

namespace headroom::condor {

// The longest interval over which an expression is bounded. Its length in seconds fits a ClassAd range.
constexpr sim::Duration kMaxLookahead = std::chrono::hours(24 * 365 * 50);

// Events with the same timestamp run in this order.
enum class Phase : uint32_t {
  kSubmit,
  kUserAction,
  kLaunch,
  kLimitViolation,
  kNodeMemory,
  kExit,
  kShadow,
  kNodeChanged,
  kClaimPoll,
  kSlotPoll,
  kHoldResponse,
  kSchedd,
  kDefrag,
  kNegotiation,
};

// A timer is a `due` time stored in its subject. Overwriting `due` cancels the event that was scheduled.
class Timers {
 public:
  explicit Timers(bool every_tick) : every_tick_(every_tick) {}

  sim::Time now() const { return queue.now(); }
  bool is_every_tick() const { return every_tick_; }
  sim::Time get_earliest_run_time(Phase phase, uint32_t subject) const {
    return queue.get_earliest_run_time(static_cast<uint32_t>(phase), subject);
  }

  void schedule(sim::Time& due, sim::Time time, Phase phase, uint32_t subject) {
    if (std::exchange(due, time) != time && time < sim::kNever)
      queue.schedule({time, static_cast<uint32_t>(phase), subject});
  }

  // Schedules a periodic timer for `find_relevant_tick()`, the first tick that may have an effect, or for
  // `next_tick` under --every-tick. A tick without an effect never extends the simulation.
  template <class FindTick>
  void schedule_periodic(sim::Time& due, sim::Time next_tick, const FindTick& find_relevant_tick, Phase phase,
                         uint32_t subject) {
    if (!every_tick_) return schedule(due, find_relevant_tick(), phase, subject);
    if (next_tick > queue.get_horizon())
      if (const sim::Time tick = find_relevant_tick(); tick < sim::kNever) queue.extend_horizon(tick);
    if (std::exchange(due, next_tick) != next_tick && next_tick < sim::kNever)
      queue.schedule_in_background({next_tick, static_cast<uint32_t>(phase), subject});
  }

  // Clears `due` and returns true if it is the current time. Returns false for a cancelled event.
  bool consume_if_due(sim::Time& due) const { return due == now() && (due = sim::kNever, true); }

  sim::EventQueue queue;

 private:
  bool every_tick_;
};

// Bisects [from, until] for the first tick at which `may_fire(interval)` is true. The result may be
// earlier than that tick, never later. `from` is a tick; `get_next_tick(time)` is the first at or after
// `time`.
template <class GetNextTick, class MayFire>
sim::Time bisect_ticks(sim::Time from, sim::Time until, const GetNextTick& get_next_tick,
                       const MayFire& may_fire) {
  if (from > until || !may_fire(TimeInterval::over(from, until))) return sim::kNever;
  if (may_fire(TimeInterval::over(from, from))) return from;
  for (sim::Time high = until; get_next_tick(from + sim::kClockResolution) <= high;) {
    const sim::Time middle = from + (high - from) / 2;
    if (may_fire(TimeInterval::over(from, middle))) {
      high = middle;
    } else {
      from = get_next_tick(middle + sim::kClockResolution);
    }
  }
  return from <= until ? from : sim::kNever;
}

// Like bisect_ticks(), but `until` may be kNever. The search then covers only the time since
// `entered_state`, or one day, because most subjects change state long before a slow rule fires.
template <class GetNextTick, class MayFire>
sim::Time find_first_firing_tick(sim::Time from, sim::Time until, sim::Time entered_state,
                                 const GetNextTick& get_next_tick, const MayFire& may_fire) {
  if (until != sim::kNever) return bisect_ticks(from, until, get_next_tick, may_fire);
  if (!may_fire(TimeInterval::over(from, from + kMaxLookahead))) return sim::kNever;
  until = from + std::max<sim::Duration>(from - entered_state, std::chrono::days(1));
  return std::min(bisect_ticks(from, until, get_next_tick, may_fire), get_next_tick(until));
}

}  // namespace headroom::condor
