#pragma once

#include "models/condor/ads/matcher.h"
#include "models/condor/schedd/hold_responder.h"
#include "models/condor/schedd/idle_job_index.h"
#include "models/condor/schedd/job_policy.h"
#include "models/condor/schedd/job_transformer.h"

namespace headroom::condor {

// The job queue: admits jobs, changes their status, and applies policy to those that are not running.
class Schedd : Daemon {
 public:
  Schedd(const Daemon& base, Matcher& matcher);

  void on_submit_timer();
  void on_policy_timer(QueuedJob& job);
  void on_hold_response_timer(QueuedJob& job) {
    if (hold_responder_.respond_if_due(job)) release_job(job);
  }

  bool has_future_jobs() const { return submitted_count_ < state_.workload.jobs.size(); }
  IdleJobIndex& get_idle_jobs() { return idle_jobs_; }
  const IdleJobIndex& get_idle_jobs() const { return idle_jobs_; }
  JobPolicy& get_job_policy() { return job_policy_; }

  // The submitter's next job for a slot or claim that it already has, which needs no negotiation.
  QueuedJob* find_next_job(const Submitter& submitter, const SlotAd& slot, Resources available);

  void start_job(QueuedJob& job, Claim& claim);
  void wait_for_preemption(QueuedJob& job, Claim& claim);
  void requeue_job(QueuedJob& job);
  void hold_job(QueuedJob& job, const Hold& hold);
  void release_job(QueuedJob& job);
  void finish_job(QueuedJob& job, JobFinalState final_state);
  void edit_job(QueuedJob& job, const classad::Attributes& edits);

  // Allocates the job's own instance on first use.
  JobRetryState& get_mutable_retry_state(QueuedJob& job);

  // Applies retry_request_memory instead of `hold`. Returns true if that increased the request.
  bool try_increase_request(QueuedJob& job, const Hold& hold);

  // Emits a JobRecord for every job that is still in the queue or was never submitted.
  void finalize_remaining_jobs();

 private:
  void submit_job(uint32_t workload_index);
  void cache_job_attributes(QueuedJob& job);
  Submitter& find_submitter(const QueuedJob& job, const JobAd& ad);
  void enqueue_job(QueuedJob& job);
  void detach_job(QueuedJob& job);
  void set_status(QueuedJob& job, JobStatus status);
  void request_negotiation(Submitter& submitter, bool had_idle_jobs);
  void schedule_policy_check(QueuedJob& job);
  void destroy_job(QueuedJob& job, JobRecord&& record);

  Matcher& matcher_;
  JobPolicy job_policy_{*this};
  JobTransformer transformer_{*this};
  HoldResponder hold_responder_{*this};
  IdleJobIndex idle_jobs_;
  std::vector<Submitter*> submitters_by_owner_;
  absl::flat_hash_map<const std::string*, Submitter*> submitters_by_group_;  // By AccountingGroup.
  sim::ObjectPool<JobHistory> histories_;
  sim::ObjectPool<JobRetryState> retry_states_;
  JobRetryState default_retry_state_;
  JobHistory default_history_{.retry_state = &default_retry_state_};
  uint32_t submitted_count_ = 0;
  Time submit_due_ = sim::kNever;
  bool matches_on_request_ = true;
};

}  // namespace headroom::condor
