#include "models/condor/startd/claim_state_machine.h"

namespace headroom::condor {

void ClaimStateMachine::set_activity(Claim& claim, Activity activity) {
  const bool was_suspended = claim.activity == Activity::kSuspended,
             is_suspended = activity == Activity::kSuspended;
  if (was_suspended) claim.suspension_time += now() - claim.entered_activity;
  claim.activity = activity;
  claim.entered_activity = now();
  if (was_suspended == is_suspended) return;
  peers_.negotiator->on_claim_changed(claim);
  state_.active_attempt_count += is_suspended ? -1 : 1;
  state_.last_change = now();
  starter_.on_suspension_changed(claim);
}

void ClaimStateMachine::on_poll_timer(Claim& claim) {
  using enum StartdPolicy::Transition;
  if (!state_.timers.consume_if_due(claim.poll_due)) return;
  claim.is_poll_requested = false;
  state_.update_samples(claim);
  for (bool has_changed = false;; has_changed = true) {
    switch (policy_.find_transition(claim, TimeInterval::at(now()))) {
      case kNone: return has_changed ? policy_.on_claim_changed(claim) : policy_.schedule_poll(claim);
      case kKill: return shadow_.abort_attempt(claim, claim.cold.vacate_result);
      case kVacate: return vacate_claim(claim, make_eviction_result(claim));
      case kPreempt:
        trace_rule(claim, "PREEMPT", claim.get_policy().preempt);
        claim.has_preempt_fired = true;
        break;
      case kRetire:
        log_.trace_event(*claim.job, "retiring: it may use the rest of its retirement time");
        set_activity(claim, Activity::kRetiring);
        break;
      case kUnretire: set_activity(claim, Activity::kBusy); break;
      case kSuspend:
        trace_rule(claim, "SUSPEND", claim.get_policy().suspend);
        set_activity(claim, Activity::kSuspended);
        return starter_.reschedule_policy_checks(claim);
      case kResume:
        trace_rule(claim, "CONTINUE", claim.get_policy().resume);
        set_activity(claim, StartdPolicy::must_evict(claim) ? Activity::kRetiring : Activity::kBusy);
        return starter_.reschedule_policy_checks(claim);
    }
  }
}

void ClaimStateMachine::trace_rule(const Claim& claim, std::string_view knob, Expr expr) {
  log_.trace_rule(*claim.job, knob, classad::Value::from_expression(expr), SlotAd(evaluator_, claim),
                  JobAd(evaluator_, *claim.job));
}

AttemptResult ClaimStateMachine::make_eviction_result(const Claim& claim) {
  if (!claim.has_preempt_fired)
    return {Outcome::kEvicted, claim.preempting_job ? claim.cold.preemption_cause : "DEFRAG"};
  const SlotPolicy& policy = claim.get_policy();
  if (!evaluate_for_claim(evaluator_, policy.want_hold, claim).is_true())
    return {Outcome::kEvicted, "PREEMPT"};
  trace_rule(claim, "WANT_HOLD", policy.want_hold);
  classad::Value reason = evaluate_for_claim(evaluator_, policy.hold_reason, claim);
  if (!reason.is(classad::Type::kString))
    reason = evaluator_.make_string("The startd WANT_HOLD expression evaluated to TRUE");
  const auto subcode =
      static_cast<int>(evaluate_for_claim(evaluator_, policy.hold_subcode, claim).to_integer().value_or(0));
  const Hold hold{.code = hold_code::kStartdHeldJob,
                  .subcode = subcode,
                  .reason = &reason.get_text(),
                  .slot_id = static_cast<int32_t>(claim.slot->id)};
  return {Outcome::kHeld, "WANT_HOLD", hold};
}

void ClaimStateMachine::vacate_claim(Claim& claim, const AttemptResult& result) {
  if (claim.activity == Activity::kVacating) return;
  const Duration shutdown_time = state_.pool.behaviour.shutdown_time;
  Duration grace_period{};
  if (claim.is_launched && shutdown_time > Duration{} && claim.slot->node->draining != DrainSpeed::kFast &&
      evaluate_for_claim(evaluator_, claim.get_policy().want_vacate, claim).is_true())
    grace_period = sim::from_seconds(std::min(sim::to_seconds(shutdown_time),
                                              policy_.get_max_vacate_time_s(claim, TimeInterval::at(now()))));
  if (grace_period == Duration{}) return shadow_.abort_attempt(claim, result);
  log_.trace_event(*claim.job, "vacating: it has been sent SIGTERM");
  claim.cold.vacate_result = result;
  claim.has_preempt_fired = true;
  set_activity(claim, Activity::kVacating);
  state_.timers.schedule(claim.launch_due, now() + grace_period, Phase::kLaunch, claim.id);
  starter_.reschedule_policy_checks(claim);
}

}  // namespace headroom::condor
