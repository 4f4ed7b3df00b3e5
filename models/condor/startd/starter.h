#pragma once

#include "models/condor/schedd/shadow.h"
#include "models/condor/startd/node_memory.h"
#include "models/condor/startd/startd_policy.h"

namespace headroom::condor {

// Runs a job's process on its node: sets its limits and its speed, and reports how it ended to the shadow.
class Starter : Daemon {
 public:
  Starter(const Daemon& base, Shadow& shadow, StartdPolicy& policy)
      : Daemon(base), shadow_(shadow), policy_(policy) {}

  void launch_process(Claim& claim);
  void stop_process(Claim& claim);
  void on_suspension_changed(Claim& claim);

  void on_exit_timer(Claim& claim);
  void on_violation_timer(Claim& claim);
  void on_memory_timer(Node& node);

  // Call after a change, other than of the clock, to an attribute that the job's rules may read.
  void reschedule_policy_checks(Claim& claim);

 private:
  void update_speed(Claim& claim);
  void on_process_killed(Claim& claim, KillCause kill, Kib touched);

  Shadow& shadow_;
  StartdPolicy& policy_;
  NodeMemory memory_{*this};
};

}  // namespace headroom::condor
