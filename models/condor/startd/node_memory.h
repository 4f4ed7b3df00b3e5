#pragma once

#include "models/condor/daemon_core/daemon.h"
#include "models/condor/startd/memory_forecast.h"
#include "models/condor/startd/resource_limits.h"

namespace headroom::condor {

struct KilledJob {
  Claim* claim;
  KillCause kill;
  Kib touched;  // At the time of the kill.
};

// Applies the running jobs' curves to each node's kernel model. A job's cgroup is created only when the job
// may reach a limit or the node may run out of memory.
class NodeMemory : Daemon {
 public:
  explicit NodeMemory(const Daemon& base) : Daemon(base) {}

  void add_job(Claim& claim, const ResourceLimits& limits);
  void remove_job(Claim& claim);
  void on_limit_violation(Claim& claim);

  // Creates the job's cgroup if needed, and sets it to the job's current usage.
  void update_cgroup(Claim& claim);
  void request_update(Node& node);

  // The stages of a node's update, in order. The returned spans are valid until the next update.
  bool try_postpone_update(Node& node);
  std::span<const KilledJob> apply_due_steps(Node& node);
  std::span<Claim* const> rebalance_memory(Node& node);  // Returns the claims whose speed may have changed.
  void schedule_next_update(Node& node);

 private:
  void create_cgroup(Claim& claim, const ResourceLimits& limits);
  void create_deferred_cgroup(Claim& claim);
  void create_deferred_cgroups(Node& node);
  void set_usage(JobCgroup& cgroup, size_t step, const MemoryFootprint& footprint);
  void grow_usage(Node& node, JobCgroup& cgroup, size_t step);

  MemoryForecast forecast_{state_.pool.behaviour, state_.timers};
  std::vector<KilledJob> killed_jobs_;
  std::vector<Claim*> stalled_claims_;
};

}  // namespace headroom::condor
