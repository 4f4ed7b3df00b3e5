#pragma once

#include "models/condor/daemon_core/daemon.h"

namespace headroom::condor {

// Evaluates the startd's policy expressions, and schedules the polls at which they may cause a transition.
class StartdPolicy : Daemon {
 public:
  enum class Transition { kNone, kKill, kVacate, kPreempt, kRetire, kUnretire, kSuspend, kResume };

  explicit StartdPolicy(const Daemon& base) : Daemon(base) {}

  // Over an interval that is not exact, kNone is a proof and any other result is a possibility.
  Transition find_transition(const Claim& claim, const TimeInterval& interval);
  bool may_change_owner_state(const Slot& slot, const TimeInterval& interval);

  // Whether PREEMPT, a preempting job or draining requires the job to leave.
  static bool must_evict(const Claim& claim);

  // A lower bound of the job's remaining retirement time.
  double get_remaining_retirement_s(const Claim& claim, const TimeInterval& interval);
  // Valid until the job is edited or the node starts draining.
  Time get_earliest_retirement_end(const Claim& claim);
  // An upper bound of the time between SIGTERM and SIGKILL.
  double get_max_vacate_time_s(const Claim& claim, const TimeInterval& interval);

  // Call after a change, other than of the clock, to an attribute that the expressions may read.
  void on_claim_changed(Claim& claim);
  void on_slot_changed(Slot& slot);
  void on_node_timer(Node& node);

  // Polls at the current instant, as the startd does when an eviction is requested or cancelled.
  void request_poll(Claim& claim);
  void schedule_poll(Claim& claim);
  void schedule_poll(Slot& slot);
  void schedule_sibling_polls(Node& node);

 private:
  template <class MayFire>
  void schedule_first_poll(Time& due, Phase phase, uint32_t subject, const Node& node, Time entered_state,
                           Time until, const MayFire& may_fire);
  double get_min_retirement_s(const Claim& claim, const SlotAd& slot, const classad::Ad& job,
                              const TimeInterval& interval);
};

}  // namespace headroom::condor
