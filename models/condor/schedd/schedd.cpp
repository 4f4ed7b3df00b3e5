#include "models/condor/schedd/schedd.h"

namespace headroom::condor {

using namespace classad::literals;
using classad::Type;

Schedd::Schedd(const Daemon& base, Matcher& matcher)
    : Daemon(base), matcher_(matcher), submitters_by_owner_(state_.catalog.owners.size()) {
  // In releases without the RequestMemory clause, only partitionable slots compare the request.
  matches_on_request_ = state_.pool.schedd.release->memory_clause == MemoryClause::kRequest ||
                        std::ranges::any_of(state_.pool.groups, [](const NodeGroup& group) {
                          return std::ranges::any_of(group.slots, &SlotConfig::partitionable);
                        });
  if (has_future_jobs()) state_.timers.schedule(submit_due_, state_.start_time, Phase::kSubmit, 0);
}

void Schedd::on_submit_timer() {
  if (!state_.timers.consume_if_due(submit_due_)) return;
  const std::vector<workload::Job>& jobs = state_.workload.jobs;
  while (has_future_jobs() && jobs[submitted_count_].submit <= now()) submit_job(submitted_count_++);
  if (has_future_jobs())
    state_.timers.schedule(submit_due_, jobs[submitted_count_].submit, Phase::kSubmit, 0);
}

void Schedd::submit_job(uint32_t workload_index) {
  constexpr size_t kPrefetchDistance = 8;
  QueuedJob& job = state_.jobs.acquire();
  job.workload_index = workload_index;
  job.spec = &state_.workload.jobs[workload_index];
  if (workload_index + kPrefetchDistance < state_.workload.jobs.size())
    __builtin_prefetch(job.spec + kPrefetchDistance);
  job.attributes = &state_.catalog.submissions[job.spec->submission].attributes;
  job.history = &default_history_;
  job.request = {};
  job.usage = job.spec->get_usage();
  job.matches_on_request = matches_on_request_;
  if (job.spec == state_.options.traced_job) log_.set_traced_job(&job);
  set_status(job, JobStatus::kIdle);
  log_.trace_event(job, "submitted");
  if (!transformer_.admit_job(job))
    return destroy_job(job, {.final_state = JobFinalState::kRemoved, .is_rejected = true});
  cache_job_attributes(job);
  const bool had_idle_jobs = job.submitter->has_idle_jobs();
  enqueue_job(job);
  request_negotiation(*job.submitter, had_idle_jobs);
  schedule_policy_check(job);
}

Submitter& Schedd::find_submitter(const QueuedJob& job, const JobAd& ad) {
  const classad::Value group = evaluator_.resolve(ad.find_declared("AccountingGroup"_name), ad);
  const bool has_group = group.is(Type::kString);
  const std::string& name = has_group ? group.get_text() : state_.catalog.owners[job.spec->owner];
  if (ad.find_declared("NiceUser"_name).is_true())
    return peers_.negotiator->get_submitter("nice-user." + name, true);
  Submitter*& cached = has_group ? submitters_by_group_[&name] : submitters_by_owner_[job.spec->owner];
  if (!cached) cached = &peers_.negotiator->get_submitter(name, false);
  return *cached;
}

void Schedd::cache_job_attributes(QueuedJob& job) {
  HEADROOM_ASSERT(!job.queue);
  const JobAd ad(evaluator_, job);
  job.submitter = &find_submitter(job, ad);
  job.has_own_policy = JobPolicy::has_own_rules(ad);
  job.has_requirements = !ad.find_declared("Requirements"_name).is(Type::kAbsent);
  const int64_t priority = evaluator_.resolve(ad.find_declared("JobPrio"_name), ad).to_integer().value_or(0);
  job.priority = static_cast<int32_t>(std::clamp<int64_t>(priority, INT32_MIN, INT32_MAX));
}

void Schedd::enqueue_job(QueuedJob& job) {
  const auto make_autocluster = [&] {
    return AutoCluster{matcher_.find_max_slot_memory(job), peers_.negotiator->analyze_ranks(job)};
  };
  if (idle_jobs_.insert(job, matcher_.get_autocluster_id(job), make_autocluster))
    peers_.negotiator->on_job_enqueued(job);
  if (job.request.memory.count == kImpossibleRequest)
    return log_.trace_event(job, "can never start: RequestMemory is not a number");
  log_.trace_event(job, "idle, requesting {} MiB and {} core(s){}", job.request.memory.count,
                   job.request.cpus, job.queue ? "" : "; no slot in the pool could ever take it");
}

// Removes the job from its request queue or claim, and gives it its own JobHistory.
void Schedd::detach_job(QueuedJob& job) {
  if (job.history == &default_history_) {
    job.history = &(histories_.acquire() = default_history_);
    job.history->submit_time = job.entered_status;
    job.history->first_request_mib = static_cast<int32_t>(job.request.memory.count);
  }
  if (idle_jobs_.erase(job, state_.jobs)) peers_.negotiator->on_job_dequeued();
  if (job.status == JobStatus::kIdle && job.claim) job.claim->preempting_job = nullptr;
  job.claim = nullptr;
}

JobRetryState& Schedd::get_mutable_retry_state(QueuedJob& job) {
  HEADROOM_ASSERT(job.history != &default_history_);
  JobRetryState*& retry_state = job.history->retry_state;
  if (retry_state == &default_retry_state_) retry_state = &(retry_states_.acquire() = default_retry_state_);
  return *retry_state;
}

void Schedd::set_status(QueuedJob& job, JobStatus status) {
  if (job.status == JobStatus::kHeld) job.history->retry_state->hold_response_due = sim::kNever;
  if (job.history != &default_history_ && job.status != status) job.history->last_status = job.status;
  job.status = status;
  job.entered_status = state_.last_change = now();
  job.policy_due = sim::kNever;
}

void Schedd::schedule_policy_check(QueuedJob& job) {
  const sim::TickSchedule ticks{state_.start_time, state_.pool.schedd.periodic_interval};
  if (!job_policy_.has_rules(job) || ticks.period == Duration{}) return;
  const auto get_next_tick = [&](Time time) { return ticks.find_at_or_after(time); };
  const auto may_fire = [&](const TimeInterval& interval) {
    return job_policy_.check_periodic_rules(job, interval).has_value();
  };
  const Time next = get_next_tick(state_.timers.get_earliest_run_time(Phase::kSchedd, job.id));
  const auto find_relevant_tick = [&] {
    // With release rules most holds end at the first tick, and evaluating is cheaper than proving.
    if (job.status == JobStatus::kHeld && job.entered_status == now()) return next;
    return find_first_firing_tick(next, sim::kNever, job.entered_status, get_next_tick, may_fire);
  };
  state_.timers.schedule_periodic(job.policy_due, next, find_relevant_tick, Phase::kSchedd, job.id);
}

void Schedd::on_policy_timer(QueuedJob& job) {
  if (!state_.timers.consume_if_due(job.policy_due)) return;
  const std::optional<FiredRule> rule = job_policy_.check_periodic_rules(job, TimeInterval::at(now()));
  if (!rule) return schedule_policy_check(job);
  const Hold hold = job_policy_.apply_rule(job, *rule);
  if (rule->action == PolicyAction::kHold) return hold_job(job, hold);
  if (rule->action == PolicyAction::kRelease) return release_job(job);
  finish_job(job, JobFinalState::kRemoved);
}

QueuedJob* Schedd::find_next_job(const Submitter& submitter, const SlotAd& slot, Resources available) {
  const auto get_max_memory = [&](const RequestQueue& queue) {
    return queue.cpus <= available.cpus ? available.memory : Mib{};
  };
  const auto is_match = [&](const QueuedJob& job) { return matcher_.is_match(job, slot); };
  return IdleJobIndex::find_first(submitter, available, get_max_memory, is_match).job;
}

void Schedd::start_job(QueuedJob& job, Claim& claim) {
  HEADROOM_ASSERT(job.status == JobStatus::kIdle);
  detach_job(job);
  set_status(job, JobStatus::kRunning);
  job.claim = &claim;
  ++job.history->shadow_start_count;
  job.history->last_match = now();
}

void Schedd::wait_for_preemption(QueuedJob& job, Claim& claim) {
  HEADROOM_ASSERT(job.queue && !claim.preempting_job);
  idle_jobs_.erase(job, state_.jobs);
  job.claim = &claim;
  claim.preempting_job = &job;
}

void Schedd::requeue_job(QueuedJob& job) {
  detach_job(job);
  const JobHistory& history = *job.history;
  if (std::max(history.shadow_start_count, history.hold_count) >= state_.options.max_attempts) {
    log_.trace_event(job, "given up as a loop after {} starts and {} holds", history.shadow_start_count,
                     history.hold_count);
    return destroy_job(job, {.final_state = JobFinalState::kUnfinished, .is_looping = true});
  }
  set_status(job, JobStatus::kIdle);
  job.request = transformer_.evaluate_request(job);
  enqueue_job(job);
  schedule_policy_check(job);
}

void Schedd::hold_job(QueuedJob& job, const Hold& hold) {
  HEADROOM_ASSERT(job.status != JobStatus::kHeld);
  detach_job(job);
  set_status(job, JobStatus::kHeld);
  sim::prefetch(job.spec);  // For the release, which often follows.
  JobRetryState& retry_state = get_mutable_retry_state(job);
  retry_state.hold = hold;
  ++job.history->hold_count;
  retry_state.num_holds += 1 + hold.extra_count;
  for (size_t i = 0; i < std::size(hold_code::kNames); ++i)
    retry_state.holds_by_reason[i] += hold_code::kNames[i].first == hold.code ? 1 + hold.extra_count : 0;
  if (log_.is_traced(job))
    log_.trace_event(job, "held, code {} subcode {}: {}", hold.code, hold.subcode,
                     format_hold_reason(evaluator_, hold).get_text());
  hold_responder_.on_job_held(job);
  schedule_policy_check(job);
}

void Schedd::release_job(QueuedJob& job) {
  HEADROOM_ASSERT(job.status == JobStatus::kHeld);
  JobRetryState& retry_state = get_mutable_retry_state(job);
  retry_state.last_hold = std::exchange(retry_state.hold, {});
  log_.trace_event(job, "released");
  Submitter& submitter = *job.submitter;
  const bool had_idle_jobs = submitter.has_idle_jobs();
  requeue_job(job);
  request_negotiation(submitter, had_idle_jobs);
}

void Schedd::request_negotiation(Submitter& submitter, bool had_idle_jobs) {
  const Time scan_time = peers_.negotiator->reschedule();
  if (!had_idle_jobs) submitter.advertise_time = scan_time;
}

void Schedd::edit_job(QueuedJob& job, const classad::Attributes& edits) {
  if (job.status == JobStatus::kIdle) detach_job(job);
  for (const auto& [name, value] : edits.get_entries()) job.set_attribute(name, value);
  cache_job_attributes(job);
  if (job.status == JobStatus::kRunning) return peers_.startd->on_job_edited(*job.claim);
  if (job.status == JobStatus::kIdle) {
    job.request = transformer_.evaluate_request(job);
    enqueue_job(job);
  }
  schedule_policy_check(job);
}

bool Schedd::try_increase_request(QueuedJob& job, const Hold& hold) {
  JobRetryState& retry_state = get_mutable_retry_state(job);
  retry_state.vacate_code = hold.code;
  retry_state.vacate_subcode = hold.subcode;
  if (!job.attributes->get_names().may_contain("TransformBody_RequestMemory"_name)) return false;
  const auto& on_evict = state_.catalog.submissions[job.spec->submission].on_evict;
  if (!on_evict || !state_.pool.schedd.release->has_retry_request_memory()) return false;
  const classad::Attributes original = *job.attributes;
  transformer_.apply_transform(*on_evict, job);
  if (transformer_.evaluate_request(job).memory > job.request.memory) return true;
  if (job.attributes == job.own_attributes.get()) *job.own_attributes = original;
  return false;
}

void Schedd::finish_job(QueuedJob& job, JobFinalState final_state) {
  detach_job(job);
  if (final_state == JobFinalState::kRemoved) log_.trace_event(job, "removed");
  destroy_job(job, {.final_state = final_state});
}

void Schedd::destroy_job(QueuedJob& job, JobRecord&& record) {
  const bool has_history = job.history != &default_history_;
  record.job = std::exchange(job.spec, nullptr);
  record.first_start_time = job.history->first_start;
  record.submit_time = has_history ? job.history->submit_time : job.entered_status;
  record.first_request = has_history ? Mib{job.history->first_request_mib} : job.request.memory;
  record.attempt_count = job.history->shadow_start_count;
  record.hold_count = job.history->hold_count;
  log_.notify_observers<&Observer::on_job_ended>(record);
  job.policy_due = sim::kNever;
  if (log_.is_traced(job)) log_.set_traced_job(nullptr);
  if (job.history->retry_state != &default_retry_state_) retry_states_.release(*job.history->retry_state);
  if (has_history) histories_.release(*job.history);
  state_.jobs.release(job);
}

void Schedd::finalize_remaining_jobs() {
  // Without a time limit or a remaining claim, a job that is still idle can never match.
  const bool is_truncated = state_.options.until != sim::kNever || !state_.claims.empty();
  for (uint32_t id = 0; id < state_.jobs.capacity(); ++id) {
    QueuedJob& job = state_.jobs[id];
    if (!job.spec) continue;
    const bool is_unmatchable = !job.claim && (!job.queue || !is_truncated);
    destroy_job(job, {.final_state = job.status == JobStatus::kHeld ? JobFinalState::kHeld
                                     : is_unmatchable               ? JobFinalState::kUnmatched
                                                                    : JobFinalState::kUnfinished});
  }
  for (; has_future_jobs(); ++submitted_count_)
    log_.notify_observers<&Observer::on_job_ended>(
        JobRecord{&state_.workload.jobs[submitted_count_], JobFinalState::kUnfinished});
}

}  // namespace headroom::condor
