#pragma once

#include "models/condor/config/pool.h"
#include "models/condor/state/claim.h"
#include "models/condor/state/run_options.h"
#include "models/condor/state/timers.h"

namespace headroom::condor {

// Integrates a piecewise-constant number of cores over time.
struct CoreTimeIntegral {
  int64_t core_count = 0;
  Time last_update{};
  int64_t core_ms = 0;

  void add_cores(int64_t delta, Time now) {
    core_ms += core_count * (now - std::exchange(last_update, now)).count();
    core_count += delta;
  }
};

// The inputs, clock, nodes, claims and jobs of one simulation. The daemons modify it; it calls none of them.
struct SimulationState {
  SimulationState(const Pool& pool_config, const workload::Workload& input_workload,
                  const RunOptions& run_options);

  const Pool& pool;
  const workload::Workload& workload;
  const workload::Catalog& catalog;
  const RunOptions& options;
  const Time start_time;  // Of the first submission.
  const int64_t unix_time_at_zero;

  Timers timers;
  std::vector<Node> nodes;
  std::vector<Slot> slots;
  std::vector<std::span<Node>> nodes_by_group;  // Omits groups without nodes.
  uint32_t slot_config_count = 0;
  sim::ObjectPool<QueuedJob> jobs;
  ClaimPool claims;
  int64_t active_attempt_count = 0;  // Excludes suspended attempts.
  Time last_change, last_attempt_end;
  CoreTimeIntegral unclaimed_cores;

  Time now() const { return timers.now(); }

  // The phase of a real startd's timer is unknown. This one is offset from the negotiator's.
  sim::TickSchedule get_startd_polls(const Node& node) const {
    return {start_time + node.group->polling_interval / 2, node.group->polling_interval};
  }

  // Takes the starter's samples up to the current position in the event order.
  void update_samples(Claim& claim) const {
    if (claim.is_launched)
      claim.get_sampler().sample_through(timers.get_earliest_run_time(Phase::kShadow, claim.id) -
                                         sim::kClockResolution);
  }
};

}  // namespace headroom::condor
