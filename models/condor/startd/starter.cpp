#include "models/condor/startd/starter.h"

namespace headroom::condor {

void Starter::launch_process(Claim& claim) {
  using namespace classad::literals;
  HEADROOM_ASSERT(claim.job && !claim.is_launched);
  QueuedJob& job = *claim.job;
  const NodeGroup& group = *claim.slot->node->group;
  ++job.history->start_count;
  job.history->last_start = now();
  claim.process.start(state_.catalog.curves[job.usage.curve], job.usage, group.hardware.speed,
                      group.hardware.job_overhead, now());
  const int64_t process_count =
      JobAd(evaluator_, job).find_declared("Processes"_name).to_integer().value_or(1);
  claim.process_count = static_cast<int>(std::clamp<int64_t>(process_count, 1, 1'000'000));
  const ResourceLimits limits = compute_resource_limits(evaluator_, claim);
  claim.hard_limit = limits.cgroup.hard;
  claim.resident_limit = limits.cgroup.get_resident_limit();
  if (claim.hard_limit < Kib::unlimited()) {
    log_.trace_event(job, "the program starts, with a kernel limit of {} MiB",
                     sim::ceil_mib(claim.hard_limit).count);
  } else {
    log_.trace_event(job, "the program starts, with no kernel limit");
  }
  claim.tracked_channel = get_resident_channel(group.starter);
  claim.has_sampler = false;
  memory_.add_job(claim, limits);
  claim.is_launched = true;
  state_.timers.schedule(claim.exit_due, claim.process.get_end_time(), Phase::kExit, claim.id);
  reschedule_policy_checks(claim);
}

void Starter::stop_process(Claim& claim) {
  if (std::exchange(claim.is_launched, false)) memory_.remove_job(claim);
  claim.launch_due = claim.exit_due = claim.shadow_due = claim.poll_due = sim::kNever;
  claim.is_poll_requested = false;
}

void Starter::reschedule_policy_checks(Claim& claim) {
  shadow_.schedule_policy_check(claim);
  policy_.on_claim_changed(claim);
}

void Starter::on_suspension_changed(Claim& claim) {
  if (!claim.is_launched) return;
  memory_.update_cgroup(claim);
  update_speed(claim);
  memory_.request_update(*claim.slot->node);
}

// Applies suspension, throttling and paging to the process's speed.
void Starter::update_speed(Claim& claim) {
  HEADROOM_ASSERT(claim.is_launched && claim.has_cgroup);
  const bool is_stopped = claim.activity == Activity::kSuspended || claim.cgroup.throttled_until > now();
  const double slowdown = is_stopped ? JobProcess::kStopped : 1 + claim.cgroup.stall_ratio;
  if (slowdown == claim.process.get_slowdown()) return;
  state_.update_samples(claim);
  claim.process.set_slowdown(slowdown, now());
  MemoryForecast::on_speed_changed(*claim.slot->node);
  claim.cgroup.next_step_time = claim.process.get_step_time(claim.cgroup.next_step);
  state_.timers.schedule(claim.exit_due, claim.process.get_end_time(), Phase::kExit, claim.id);
  reschedule_policy_checks(claim);
}

void Starter::on_exit_timer(Claim& claim) {
  if (state_.timers.consume_if_due(claim.exit_due))
    shadow_.on_process_exited(claim, ExitStatus::kSuccess, {});
}

void Starter::on_violation_timer(Claim& claim) {
  if (state_.timers.consume_if_due(claim.violation_due)) memory_.on_limit_violation(claim);
}

void Starter::on_memory_timer(Node& node) {
  if (!state_.timers.consume_if_due(node.memory_due) || memory_.try_postpone_update(node)) return;
  if (const std::span<const KilledJob> killed_jobs = memory_.apply_due_steps(node); !killed_jobs.empty()) {
    for (const auto& [claim, kill, touched] : killed_jobs) on_process_killed(*claim, kill, touched);
    // Ending an attempt can launch another on this node, so rebalancing is left to a new event.
    return memory_.request_update(node);
  }
  for (Claim* claim : memory_.rebalance_memory(node)) update_speed(*claim);
  memory_.schedule_next_update(node);
}

void Starter::on_process_killed(Claim& claim, KillCause kill, Kib touched) {
  constexpr double kMinUsageFractionForHold = 0.9;
  const QueuedJob& job = *claim.job;
  if (kill == KillCause::kAllocationFailed) {
    log_.trace_event(job, "the kernel refuses it more memory, and it exits");
    return shadow_.on_process_exited(claim, ExitStatus::kFailure,
                                     {Outcome::kFailed, "allocation_refused", {}, kill});
  }
  const bool is_own_limit = kill == KillCause::kCgroupLimit;
  log_.trace_event(job, "the kernel kills it at {} MiB: {}", sim::ceil_mib(touched).count,
                   is_own_limit ? "it has reached its cgroup's limit"
                                : "the node is out of memory, and it has the largest process");
  const bool is_bystander = !is_own_limit && touched <= sim::to_kib(job.request.memory);
  AttemptResult result{Outcome::kFailed, is_own_limit ? "cgroup_limit" : "node_oom", {}, kill, is_bystander};
  const NodeGroup& group = *claim.slot->node->group;
  const Release& release = *group.hardware.release;
  const bool uses_oom_notification = release.oom_response == OomResponse::kHoldIfOwnLimit;
  // Cgroup v1 reports only kills at the cgroup's own limit.
  if (group.starter.cgroups == Cgroups::kNone || (group.starter.cgroups == Cgroups::kV1 && !is_own_limit))
    return shadow_.on_process_exited(claim, ExitStatus::kKilled, result);

  const size_t step = claim.process.get_step_at(now());
  const Kib peak =
      std::max(touched, step > 0 ? claim.process.get_max_usage(claim.tracked_channel, 0, step - 1) : Kib{});
  result.outcome = Outcome::kEvicted;
  if (uses_oom_notification || group.starter.always_holds_on_oom ||
      peak >= sim::to_kib(claim.resources.memory).scale_by(kMinUsageFractionForHold)) {
    // These releases take their last sample while the job is frozen at its limit, before it is killed.
    if (uses_oom_notification) claim.get_sampler().set_resident_at_exit(std::min(touched, claim.hard_limit));
    result.outcome = Outcome::kHeld;
    result.hold = {.code = hold_code::kOutOfResources,
                   .subcode = release.oom_subcode,
                   .slot_id = static_cast<int32_t>(claim.slot->id),
                   .limit_mib = static_cast<int32_t>(claim.resources.memory.count),
                   .usage_mib = static_cast<int32_t>(sim::floor_mib(std::min(peak, claim.hard_limit)).count)};
  }
  shadow_.abort_attempt(claim, result, release.keeps_claim_after_oom());
}

}  // namespace headroom::condor
