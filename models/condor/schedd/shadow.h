#pragma once

#include "models/condor/schedd/schedd.h"

namespace headroom::condor {

// Applies job policy to running jobs, and updates the queue when an attempt ends.
class Shadow : Daemon {
 public:
  Shadow(const Daemon& base, Schedd& schedd)
      : Daemon(base), schedd_(schedd), job_policy_(schedd.get_job_policy()) {}

  void schedule_policy_check(Claim& claim);
  void on_timer(Claim& claim);

  // The process exited by itself, or by a kill that HTCondor does not detect. Exit rules may override
  // `result`.
  void on_process_exited(Claim& claim, ExitStatus status, const AttemptResult& result);

  // Ends the attempt. The claim ends too, unless `keeps_claim` is set and the job is held or removed.
  void abort_attempt(Claim& claim, AttemptResult result, bool keeps_claim = false);

  // Emits the AttemptRecord and changes nothing else.
  void record_attempt(Claim& claim, const AttemptResult& result);

 private:
  AttemptResult apply_rule(Claim& claim, const FiredRule& rule);
  void finish_attempt(Claim& claim, const AttemptResult& result, bool keeps_claim, bool leaves_queue);
  void update_queue_attributes(Claim& claim);
  void trace_report(Claim& claim);

  Schedd& schedd_;
  JobPolicy& job_policy_;
  Kib last_traced_resident_{-1};
};

}  // namespace headroom::condor
