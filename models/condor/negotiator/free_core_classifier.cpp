#include "models/condor/negotiator/free_core_classifier.h"

namespace headroom::condor {

bool FreeCoreClassifier::classify_free_cores(uint64_t cycle, Time advertised_before) {
  idle_jobs_.list_min_requests(advertised_before, min_requests_);
  if (min_requests_.empty()) return on_queue_empty(), false;
  int64_t fitting_cores = 0, rejecting_cores = 0;
  for (const Resources request : min_requests_) {
    slots_.find(request, [&](Slot& slot) {
      if (std::exchange(slot.last_classified_cycle, cycle) == cycle) return false;
      fitting_cores += slot.index_entry->free.cpus;
      // A slot is matched at most once per cycle, so a matched one is only waiting for the next.
      if (slot.last_matched_cycle != cycle) rejecting_cores += slot.index_entry->free.cpus;
      return false;
    });
  }
  const int32_t min_cpus = std::ranges::min(min_requests_, {}, &Resources::cpus).cpus;
  publish_counts(slots_.count_available_cores(min_cpus) - fitting_cores,
                 rejecting_cores + slots_.get_unavailable_cores());
  if (const QueuedJob* job = log_.get_traced_job();
      job && job->queue && job->submitter->advertise_time < advertised_before)
    trace_wait_reason(*job);
  return rejecting_cores > 0;
}

void FreeCoreClassifier::publish_counts(int64_t stranded, int64_t blocked) {
  if (stranded == last_record_.stranded_count && blocked == last_record_.blocked_count) return;
  last_record_ = {now(), stranded, blocked};
  log_.notify_observers<&Observer::on_free_cores_changed>(last_record_);
}

void FreeCoreClassifier::trace_wait_reason(const QueuedJob& job) {
  const Resources demand = job.get_demand();
  std::string_view reason = "no slot has enough free cores";
  if (slots_.get_unavailable_cores() >= demand.cpus)
    reason = "the free cores are draining or in the Owner state";
  if (slots_.count_available_cores(demand.cpus) > 0) reason = "slots have the cores, but not the memory";
  if (slots_.find(demand, [](Slot&) { return true; }))
    reason = "START or its requirements refuse the slots that are large enough";
  if (slots_.find(demand, [&](Slot& slot) { return matcher_.is_match(job, SlotAd(evaluator_, slot)); }))
    reason = "a slot would take it, but fair share or its group's quota does not allow it";
  if (const std::pair current(reason, job.entered_status); std::exchange(last_traced_, current) != current)
    log_.trace_event(job, "waits: {}", reason);
}

}  // namespace headroom::condor
