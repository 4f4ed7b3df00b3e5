#include "models/condor/negotiator/negotiator.h"

namespace headroom::condor {

Negotiator::Negotiator(const Daemon& base, Matcher& matcher, Schedd& schedd, Startd& startd)
    : Daemon(base),
      matcher_(matcher),
      idle_jobs_(schedd.get_idle_jobs()),
      preemption_filter_(base, accountant_, startd.get_policy(), indexes_.claims),
      matchmaker_(base, matcher, schedd, startd, accountant_, indexes_, preemption_filter_),
      defrag_(base, startd) {}

Submitter& Negotiator::get_submitter(const std::string& name, bool is_nice_user) {
  Submitter& submitter = accountant_.get_submitter(name, is_nice_user);
  if (!submitter.user.is(classad::Type::kString)) submitter.user = evaluator_.make_string(name + "@pool");
  return submitter;
}

RankProperties Negotiator::analyze_ranks(const QueuedJob& job) {
  return indexes_.ranks.analyze_ranks(job, indexes_.claims.is_enabled());
}

void Negotiator::on_job_enqueued(const QueuedJob& job) {
  indexes_.slots.on_memory_requested(job.get_demand().memory);
  on_pool_changed();
}

void Negotiator::on_slot_changed(Slot& slot) {
  indexes_.slots.mark_stale(slot);
  on_pool_changed();
}

void Negotiator::on_claim_assigned(Claim& claim) {
  accountant_.add_usage(*claim.submitter, claim.weight, now());
  defrag_.schedule_poll();
}

void Negotiator::on_claim_unassigned(Claim& claim) {
  accountant_.add_usage(*claim.submitter, -claim.weight, now());
  on_pool_changed();
}

void Negotiator::on_claim_changed(Claim& claim) {
  if (indexes_.claims.is_enabled()) preemption_filter_.index_claim(claim, is_in_cycle_);
}

void Negotiator::on_claim_released(Claim& claim) {
  if (indexes_.claims.is_enabled()) indexes_.claims.erase(claim);
  indexes_.slots.on_resources_released(*claim.slot, claim.resources, now());
  on_claim_unassigned(claim);
}

void Negotiator::on_pool_changed() {
  if (is_in_cycle_) return;
  if (idle_jobs_.empty()) return classifier_.on_queue_empty();
  if (is_cycle_needed_) return;
  skip_past_cycles();
  schedule_cycle(true);
}

void Negotiator::skip_past_cycles() {
  schedule_.skip_cycles_before(state_.timers.get_earliest_run_time(Phase::kNegotiation, 0));
}

void Negotiator::schedule_cycle(bool is_needed) {
  is_cycle_needed_ = is_needed;
  const Time next = schedule_.get_next_cycle();
  state_.timers.schedule_periodic(
      due_, next, [&] { return is_needed ? next : sim::kNever; }, Phase::kNegotiation, 0);
}

Time Negotiator::reschedule() {
  skip_past_cycles();
  const Time scan_time = schedule_.request_early_cycle(now());
  schedule_cycle(!idle_jobs_.empty());
  return scan_time;
}

void Negotiator::on_cycle_timer() {
  if (!state_.timers.consume_if_due(due_)) return;
  const bool is_next_needed = !idle_jobs_.empty() && run_cycle();
  if (idle_jobs_.empty()) classifier_.on_queue_empty();
  schedule_.on_cycle_finished(now());
  schedule_cycle(is_next_needed);
}

// Returns true if the next cycle may make a match even if no job or slot changes before it.
bool Negotiator::run_cycle() {
  const Time pending_scan = schedule_.get_pending_scan();
  indexes_.slots.refresh(now());
  is_in_cycle_ = true;
  const bool has_matched = matchmaker_.run_cycle(++cycle_count_, pending_scan);
  is_in_cycle_ = false;
  if (idle_jobs_.empty()) return false;
  indexes_.slots.refresh(now());
  // Memory usage or the clock can turn a rejection into a match, and priorities drift towards preemption.
  const bool has_rejections = classifier_.classify_free_cores(cycle_count_, pending_scan),
             has_claims = !state_.claims.empty();
  return has_matched || indexes_.slots.has_stale_slots() || pending_scan != sim::kNever ||
         (has_rejections && (has_claims || matcher_.depends_on_time())) ||
         (has_claims && indexes_.claims.is_enabled());
}

void Negotiator::check_invariants() const {
  accountant_.check_invariants(state_.claims);
  indexes_.slots.check_invariants();
  indexes_.claims.check_invariants();
}

}  // namespace headroom::condor
