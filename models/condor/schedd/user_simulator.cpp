#include "models/condor/schedd/user_simulator.h"

namespace headroom::condor {

UserSimulator::UserSimulator(const Daemon& base, Schedd& schedd, Shadow& shadow)
    : Daemon(base), schedd_(schedd), shadow_(shadow) {
  const std::vector<UserAction>& actions = state_.pool.users.actions;
  for (uint32_t index = 0; index < actions.size(); ++index)
    state_.timers.queue.schedule(
        {std::max(actions[index].time, state_.start_time), static_cast<uint32_t>(Phase::kUserAction), index});
}

void UserSimulator::on_action_timer(uint32_t action_index) {
  const UserAction& action = state_.pool.users.actions[action_index];
  const auto is_selected = [&](const classad::Ad& ad) {
    return !action.constraint || evaluator_.evaluate(action.constraint, ad).is_true();
  };
  if (action.kind == UserAction::Kind::kDrain) {
    for (Slot& slot : state_.slots)
      if (is_selected(SlotAd(evaluator_, slot)))
        peers_.startd->start_draining(*slot.node, DrainSpeed::kGraceful);
    return;
  }
  std::vector<QueuedJob*> selected;
  for (uint32_t id = 0; id < state_.jobs.capacity(); ++id) {
    QueuedJob& job = state_.jobs[id];
    if (job.spec &&
        (action.job_ids.empty() ||
         std::ranges::binary_search(action.job_ids, state_.workload.get_job_id(*job.spec))) &&
        is_selected(JobAd(evaluator_, job)))
      selected.push_back(&job);
  }
  std::ranges::sort(selected, {}, &QueuedJob::workload_index);
  for (QueuedJob* job : selected)
    if (job->spec) apply_action(*job, action);
}

void UserSimulator::apply_action(QueuedJob& job, const UserAction& action) {
  if (!action.edits.empty()) {
    log_.trace_event(job, "edited with condor_qedit");
    schedd_.edit_job(job, action.edits);
  }
  const bool is_running = job.status == JobStatus::kRunning, is_held = job.status == JobStatus::kHeld;
  switch (action.kind) {
    case UserAction::Kind::kHold: {
      const Hold hold{hold_code::kUserRequest, 0, &evaluator_.make_string("via condor_hold").get_text()};
      if (is_running) return shadow_.abort_attempt(*job.claim, {Outcome::kHeld, "condor_hold", hold});
      return is_held ? void() : schedd_.hold_job(job, hold);
    }
    case UserAction::Kind::kRelease: return is_held ? schedd_.release_job(job) : void();
    case UserAction::Kind::kVacate:
      return is_running ? peers_.startd->vacate_claim(*job.claim, {Outcome::kEvicted, "condor_vacate"})
                        : void();
    case UserAction::Kind::kRemove:
      return is_running ? shadow_.abort_attempt(*job.claim, {Outcome::kRemoved, "condor_rm"})
                        : schedd_.finish_job(job, JobFinalState::kRemoved);
    default: return;
  }
}

}  // namespace headroom::condor
