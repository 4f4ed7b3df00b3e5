#include "models/condor/schedd/shadow.h"

namespace headroom::condor {

void Shadow::schedule_policy_check(Claim& claim) {
  const QueuedJob& job = *claim.job;
  const bool is_traced = log_.is_traced(job);
  claim.is_policy_false_until_exit = false;
  if (!job_policy_.has_rules(job) && !is_traced) return;
  const ScheddPolicy& schedd = state_.pool.schedd;
  if (!claim.is_launched && !schedd.release->checks_policy_before_launch()) return;
  // The periodic timer restarts when the process launches.
  const sim::TickSchedule periodic{claim.is_launched ? job.history->last_start : job.history->last_match,
                                   schedd.periodic_interval};
  const Time duration_check = job_policy_.get_duration_check_time(job);
  const auto get_next_report = [&](Time time) {
    return claim.is_launched ? claim.get_sampler().get_report_ticks().find_at_or_after(time) : sim::kNever;
  };
  const auto get_next_tick = [&](Time time) {
    return std::min({periodic.period == Duration{} ? sim::kNever : periodic.find_at_or_after(time),
                     get_next_report(time), time <= duration_check ? duration_check : sim::kNever});
  };
  const auto may_fire = [&](const TimeInterval& interval) {
    const bool result = job_policy_.check_periodic_rules(job, interval).has_value();
    claim.is_policy_false_until_exit |= !result && claim.is_launched && interval.from < interval.to &&
                                        interval.to == claim.process.get_end_time();
    return result;
  };
  const Time earliest = state_.timers.get_earliest_run_time(Phase::kShadow, claim.id),
             next = get_next_tick(earliest);
  const Time until = claim.is_launched ? claim.process.get_end_time() : claim.launch_due;
  const auto find_relevant_tick = [&] {
    const Time tick = find_first_firing_tick(next, until, periodic.first, get_next_tick, may_fire);
    return is_traced && until != sim::kNever ? std::min(tick, get_next_report(earliest)) : tick;
  };
  state_.timers.schedule_periodic(claim.shadow_due, next, find_relevant_tick, Phase::kShadow, claim.id);
}

void Shadow::on_timer(Claim& claim) {
  if (!state_.timers.consume_if_due(claim.shadow_due)) return;
  state_.update_samples(claim);
  trace_report(claim);
  if (const auto rule = job_policy_.check_periodic_rules(*claim.job, TimeInterval::at(now())))
    return abort_attempt(claim, apply_rule(claim, *rule), true);
  schedule_policy_check(claim);
}

void Shadow::trace_report(Claim& claim) {
  if (!log_.is_traced(*claim.job) || !claim.is_launched || !claim.get_sampler().get_last_report()) return;
  const Kib resident = claim.get_sampler().get_last_report()->resident;
  if (std::exchange(last_traced_resident_, resident) == resident) return;
  log_.trace_event(*claim.job, "the starter reports {} MiB; the true peak so far is {} MiB",
                   sim::ceil_mib(resident).count, sim::ceil_mib(claim.process.get_peak_until(now())).count);
}

AttemptResult Shadow::apply_rule(Claim& claim, const FiredRule& rule) {
  const Outcome outcome = rule.action == PolicyAction::kHold     ? Outcome::kHeld
                          : rule.action == PolicyAction::kRemove ? Outcome::kRemoved
                                                                 : Outcome::kEvicted;
  Hold hold = job_policy_.apply_rule(*claim.job, rule);
  // Each later report evaluates the rule again. Recorded pools usually count such a hold three times.
  if (claim.is_launched && rule.is_periodic && state_.pool.schedd.release->recounts_periodic_holds())
    hold.extra_count = 2;
  return {outcome, rule.cause, hold};
}

void Shadow::on_process_exited(Claim& claim, ExitStatus status, const AttemptResult& result) {
  HEADROOM_ASSERT(claim.is_launched);
  QueuedJob& job = *claim.job;
  job.history->exit_status = status;
  ++job.history->completion_count;
  claim.process.set_exit_time(now());
  const std::optional<FiredRule> rule = job_policy_.check_exit_rules(job);
  if (!rule) return finish_attempt(claim, result, true, true);
  AttemptResult merged = result;
  const AttemptResult by_rule = apply_rule(claim, *rule);
  if (merged.kill == KillCause::kNone) merged.cause = by_rule.cause;
  if (merged.kill == KillCause::kNone || by_rule.outcome != Outcome::kEvicted)
    merged.outcome = by_rule.outcome;
  merged.hold = by_rule.hold;
  finish_attempt(claim, merged, by_rule.outcome != Outcome::kEvicted, by_rule.outcome == Outcome::kRemoved);
}

void Shadow::abort_attempt(Claim& claim, AttemptResult result, bool keeps_claim) {
  if (claim.is_launched) claim.process.set_exit_time(now());
  if (result.outcome == Outcome::kHeld && schedd_.try_increase_request(*claim.job, result.hold)) {
    log_.trace_event(*claim.job, "retry_request_memory raises the request instead of a hold");
    result.outcome = Outcome::kEvicted;
  }
  if (result.outcome != Outcome::kRemoved) ++schedd_.get_mutable_retry_state(*claim.job).vacate_count;
  finish_attempt(claim, result, keeps_claim && result.outcome != Outcome::kEvicted,
                 result.outcome == Outcome::kRemoved);
}

void Shadow::finish_attempt(Claim& claim, const AttemptResult& result, bool keeps_claim, bool leaves_queue) {
  QueuedJob& job = *claim.job;
  record_attempt(claim, result);
  if (!leaves_queue) update_queue_attributes(claim);
  peers_.startd->deactivate_claim(claim);
  if (leaves_queue) {
    schedd_.finish_job(job, result.outcome == Outcome::kCompleted ? JobFinalState::kCompleted
                            : result.outcome == Outcome::kFailed  ? JobFinalState::kFailed
                                                                  : JobFinalState::kRemoved);
  } else if (result.outcome == Outcome::kHeld) {
    schedd_.hold_job(job, result.hold);
  } else {
    schedd_.requeue_job(job);
  }
  peers_.startd->reuse_or_release_claim(claim, keeps_claim);
}

void Shadow::record_attempt(Claim& claim, const AttemptResult& result) {
  QueuedJob& job = *claim.job;
  const Node& node = *claim.slot->node;
  const Time end = state_.last_attempt_end = state_.last_change = now();
  AttemptRecord attempt{.job = job.spec,
                        .attempt = job.history->shadow_start_count,
                        .group = node.group,
                        .node_index = node.index_in_group,
                        .slot_id = claim.slot->config->id,
                        .slot = claim.resources,
                        .request = job.request,
                        .start = end,
                        .end = end,
                        .outcome = result.outcome,
                        .kill_cause = result.kill,
                        .is_bystander = result.is_bystander,
                        .cause = result.cause,
                        .hold_code = result.hold.code,
                        .match_time = job.history->last_match};
  if (claim.is_launched) {
    attempt.start = claim.process.get_start_time();
    attempt.stall_time = claim.process.get_stall_time(end);
    attempt.true_peak = claim.process.get_peak_until(end);
    attempt.limit = claim.hard_limit;
    attempt.used_kib_ms = claim.process.get_used_kib_ms(end);
    if (log_.needs_reported_memory()) {
      state_.update_samples(claim);
      attempt.reported_usage = claim.get_sampler().get_last_report().value_or(MemoryUsageSample{}).resident;
    }
  }
  if (log_.is_traced(job)) last_traced_resident_ = Kib{-1};
  job.history->first_start = std::min(job.history->first_start, attempt.start);
  log_.notify_observers<&Observer::on_attempt_ended>(attempt);
}

// The queue keeps its usage values unless the shadow reports more than their rounded values.
void Shadow::update_queue_attributes(Claim& claim) {
  JobRetryState& retry_state = schedd_.get_mutable_retry_state(*claim.job);
  const Time match_time = claim.job->history->last_match;
  retry_state.first_match = std::min(retry_state.first_match, match_time);
  retry_state.provisioned = claim.resources;
  retry_state.wall_clock_time += now() - match_time;
  retry_state.suspension_time +=
      claim.suspension_time +
      (claim.activity == Activity::kSuspended ? now() - claim.entered_activity : Duration{});
  if (!claim.is_launched) return;
  state_.update_samples(claim);
  const ScheddPolicy& policy = state_.pool.schedd;
  for (const auto& [metric, rounding] : {std::pair{&MemoryUsageSample::resident, policy.resident_rounding},
                                         {&MemoryUsageSample::image, policy.image_rounding}}) {
    const Kib reported = claim.get_sampler().get_last_report().value_or(MemoryUsageSample{}).*metric;
    if (reported <= retry_state.rounded_usage.*metric) continue;
    retry_state.raw_usage.*metric = reported;
    retry_state.rounded_usage.*metric = rounding.round_up(reported);
  }
  retry_state.has_usage = true;
  log_.trace_event(*claim.job, "the queue now shows {} MiB, rounded up from {}",
                   sim::ceil_mib(retry_state.rounded_usage.resident).count,
                   sim::ceil_mib(retry_state.raw_usage.resident).count);
}

}  // namespace headroom::condor
