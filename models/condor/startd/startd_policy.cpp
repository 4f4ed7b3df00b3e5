#include "models/condor/startd/startd_policy.h"

namespace headroom::condor {
namespace {

using namespace classad::literals;

bool is_being_drained(const Claim& claim) {
  return claim.slot->node->draining && !claim.was_accepted_while_draining;
}

// A running job's ad in which the attributes that can change without an edit are unknown.
class StableJobAd final : public classad::Ad {
 public:
  explicit StableJobAd(const JobAd& job) : job_(job) {}

  classad::Value find(classad::Name name) const override {
    return is_managed_by_htcondor(name) || name == "ImageSize"_name || name == "ImageSize_RAW"_name
               ? classad::Value::make_unknown()
               : job_.find(name);
  }

 private:
  const JobAd& job_;
};

}  // namespace

bool StartdPolicy::must_evict(const Claim& claim) {
  return claim.has_preempt_fired || claim.preempting_job || is_being_drained(claim);
}

double StartdPolicy::get_min_retirement_s(const Claim& claim, const SlotAd& slot, const classad::Ad& job,
                                          const TimeInterval& interval) {
  const double slot_limit_s = get_lower_bound(
      evaluator_.bind_interval(slot, job, interval).get_bounds(claim.get_policy().retirement_time), 0);
  const classad::Value job_limit = JobAd(evaluator_, *claim.job).find_declared("MaxJobRetirementTime"_name);
  return std::min(
      slot_limit_s,
      get_lower_bound(evaluator_.bind_interval(job, slot, interval).get_bounds(job_limit), HUGE_VAL));
}

Time StartdPolicy::get_earliest_retirement_end(const Claim& claim) {
  const SlotAd any_claim(evaluator_, *claim.slot, SlotAd::Partial{.is_node_known = true, .is_claimed = true});
  const double seconds = get_min_retirement_s(claim, any_claim, StableJobAd(JobAd(evaluator_, *claim.job)),
                                              evaluator_.get_entire_future());
  return claim.get_run_time_origin() +
         sim::from_seconds(std::floor(std::clamp(seconds, 0.0, sim::to_seconds(kMaxLookahead))));
}

double StartdPolicy::get_remaining_retirement_s(const Claim& claim, const TimeInterval& interval) {
  if (is_being_drained(claim) && claim.slot->node->draining != DrainSpeed::kGraceful) return 0;
  return get_min_retirement_s(claim, SlotAd(evaluator_, claim, interval),
                              JobAd(evaluator_, *claim.job, interval), interval) -
         static_cast<double>(get_job_run_time(claim, interval).get_range_high());
}

double StartdPolicy::get_max_vacate_time_s(const Claim& claim, const TimeInterval& interval) {
  const SlotAd slot(evaluator_, claim, interval);
  const JobAd job(evaluator_, *claim.job, interval);
  const classad::Bounds slot_limit =
      evaluator_.bind_interval(slot, job, interval).get_bounds(claim.get_policy().vacate_time);
  const classad::Bounds job_limit =
      evaluator_.bind_interval(job, slot, interval).get_bounds(job.find_declared("JobMaxVacateTime"_name));
  return std::max(0.0, std::min(get_upper_bound(slot_limit, 0), get_upper_bound(job_limit, HUGE_VAL)));
}

StartdPolicy::Transition StartdPolicy::find_transition(const Claim& claim, const TimeInterval& interval) {
  using enum Transition;
  const SlotPolicy& policy = claim.get_policy();
  const SlotAd slot(evaluator_, claim, interval);
  const JobAd job(evaluator_, *claim.job, interval);
  const IntervalEvaluator scope = evaluator_.bind_interval(slot, job, interval);
  if (claim.activity == Activity::kVacating) return scope.may_be_true(policy.kill) ? kKill : kNone;
  // Vacating starts early enough to finish when retirement ends.
  if (must_evict(claim) &&
      get_remaining_retirement_s(claim, interval) <= get_max_vacate_time_s(claim, interval))
    return kVacate;
  const bool is_suspended = claim.activity == Activity::kSuspended;
  const classad::Bounds want_suspend = scope.get_bounds(policy.want_suspend);
  if (!claim.has_preempt_fired && (is_suspended || !want_suspend.is_always_true()) &&
      scope.may_be_true(policy.preempt))
    return kPreempt;
  if (is_suspended) return scope.may_be_true(policy.resume) ? kResume : kNone;
  if (must_evict(claim) != (claim.activity == Activity::kRetiring))
    return must_evict(claim) ? kRetire : kUnretire;
  return want_suspend.may_be_true() && scope.may_be_true(policy.suspend) ? kSuspend : kNone;
}

bool StartdPolicy::may_change_owner_state(const Slot& slot, const TimeInterval& interval) {
  const SlotAd ad(evaluator_, slot, interval);
  const IntervalEvaluator scope = evaluator_.bind_interval(ad, classad::kEmptyAd, interval);
  const Expr is_owner = slot.config->policy->is_owner;
  return slot.is_in_owner_state ? !scope.get_bounds(is_owner).is_always_true() : scope.may_be_true(is_owner);
}

// Schedules `due` for the node's first poll, up to `until`, at which `may_fire(interval)` may be true.
template <class MayFire>
void StartdPolicy::schedule_first_poll(Time& due, Phase phase, uint32_t subject, const Node& node,
                                       Time entered_state, Time until, const MayFire& may_fire) {
  const sim::TickSchedule polls = state_.get_startd_polls(node);
  const auto get_next_tick = [&](Time time) { return polls.find_at_or_after(time); };
  const Time next = get_next_tick(state_.timers.get_earliest_run_time(phase, subject));
  const auto find_relevant_tick = [&] {
    return find_first_firing_tick(next, until, entered_state, get_next_tick, may_fire);
  };
  state_.timers.schedule_periodic(due, next, find_relevant_tick, phase, subject);
}

void StartdPolicy::request_poll(Claim& claim) {
  claim.is_poll_requested = true;
  schedule_poll(claim);
}

void StartdPolicy::schedule_poll(Claim& claim) {
  if (!claim.is_launched) return;
  if (claim.is_poll_requested)
    return state_.timers.schedule(claim.poll_due, now(), Phase::kClaimPoll, claim.id);
  if (!claim.get_policy().may_interrupt_jobs && !must_evict(claim) && claim.activity == Activity::kBusy)
    return;
  schedule_first_poll(claim.poll_due, Phase::kClaimPoll, claim.id, *claim.slot->node, claim.entered_activity,
                      claim.process.get_end_time(), [&](const TimeInterval& interval) {
                        return find_transition(claim, interval) != Transition::kNone;
                      });
}

void StartdPolicy::schedule_poll(Slot& slot) {
  if (!slot.config->policy->is_owner) return;
  if (slot.static_claim) return void(slot.poll_due = sim::kNever);
  schedule_first_poll(slot.poll_due, Phase::kSlotPoll, slot.id, *slot.node, slot.entered_state, sim::kNever,
                      [&](const TimeInterval& interval) { return may_change_owner_state(slot, interval); });
}

void StartdPolicy::on_claim_changed(Claim& claim) {
  ++claim.slot->node->version;
  if (!claim.slot->node->group->has_cross_slot_references) return schedule_poll(claim);
  schedule_sibling_polls(*claim.slot->node);
}

void StartdPolicy::on_slot_changed(Slot& slot) {
  if (!slot.node->group->has_cross_slot_references) return schedule_poll(slot);
  if (slot.static_claim) slot.poll_due = sim::kNever;
  schedule_sibling_polls(*slot.node);
}

// A node can change many times in one instant, so its polls are rescheduled once, in a later phase.
void StartdPolicy::schedule_sibling_polls(Node& node) {
  if (node.group->has_cross_slot_references)
    state_.timers.schedule(node.changed_due, now(), Phase::kNodeChanged, node.id);
}

void StartdPolicy::on_node_timer(Node& node) {
  if (!state_.timers.consume_if_due(node.changed_due)) return;
  for (Claim* claim : node.claims) schedule_poll(*claim);
  for (Slot& slot : node.get_slots()) schedule_poll(slot);
}

}  // namespace headroom::condor
