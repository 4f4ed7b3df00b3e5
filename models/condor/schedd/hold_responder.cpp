#include "models/condor/schedd/hold_responder.h"

namespace headroom::condor {

void HoldResponder::on_job_held(QueuedJob& job) {
  const std::optional<HoldResponse>& response = state_.pool.users.on_hold;
  if (!response || job.get_retry_state().hold.code == hold_code::kUserRequest) return;
  if (response->condition && !evaluator_.evaluate(response->condition, JobAd(evaluator_, job)).is_true())
    return;
  const uint64_t subject = uint64_t{job.spec->copy} << 32 | job.spec->row;
  if (state_.options.random.draw_uniform(sim::RandomStreamId::kGiveUp, subject, job.history->hold_count) <
      response->abandon_probability)
    return log_.trace_event(job, "its owner gives up, and leaves it held");
  state_.timers.schedule(job.history->retry_state->hold_response_due, now() + response->delay,
                         Phase::kHoldResponse, job.id);
}

bool HoldResponder::respond_if_due(QueuedJob& job) {
  using namespace classad::literals;
  if (!job.spec || !state_.timers.consume_if_due(job.history->retry_state->hold_response_due)) return false;
  if (const double factor = state_.pool.users.on_hold->request_factor; factor != 1) {
    // The epsilon prevents 1000 x 1.1 from rounding up to 1101.
    const auto request = static_cast<int64_t>(std::ceil(job.request.memory.to_double() * factor - 1e-6));
    job.set_attribute("RequestMemory"_name, classad::Value::from_integer(request));
    log_.trace_event(job, "its owner edits the request to {} MiB", request);
  }
  return true;
}

}  // namespace headroom::condor
