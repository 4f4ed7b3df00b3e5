#pragma once

#include "models/condor/state/claim.h"

namespace headroom::condor {

// The negotiator calls the startd and the schedd directly, and the startd calls the schedd. Calls in the
// opposite direction use these interfaces. Each has one final implementation, so the calls are devirtualized.

class StartdInterface {
 public:
  // Ends the claim's attempt. The caller then updates the job and calls reuse_or_release_claim().
  virtual void deactivate_claim(Claim& claim) = 0;
  virtual void reuse_or_release_claim(Claim& claim, bool may_reuse) = 0;

  virtual void on_job_edited(Claim& claim) = 0;
  virtual void vacate_claim(Claim& claim, const AttemptResult& result) = 0;
  virtual void start_draining(Node& node, DrainSpeed speed) = 0;

 protected:
  ~StartdInterface() = default;
};

class NegotiatorInterface {
 public:
  virtual Submitter& get_submitter(const std::string& name, bool is_nice_user) = 0;
  virtual RankProperties analyze_ranks(const QueuedJob& job) = 0;
  virtual void on_job_enqueued(const QueuedJob& job) = 0;
  virtual void on_job_dequeued() = 0;

  // Requests an early cycle, as condor_submit and condor_release do. Returns the time of the schedd's next
  // queue scan, which delivers the request and advertises the submitters that had no idle jobs.
  virtual Time reschedule() = 0;

  virtual void on_slot_changed(Slot& slot) = 0;
  virtual void on_claim_assigned(Claim& claim) = 0;    // To `claim.submitter`.
  virtual void on_claim_unassigned(Claim& claim) = 0;  // Before it passes to a preempting job.
  virtual void on_claim_changed(Claim& claim) = 0;     // Its job started, was suspended, resumed or edited.
  virtual void on_claim_released(Claim& claim) = 0;

 protected:
  ~NegotiatorInterface() = default;
};

}  // namespace headroom::condor
