#include "models/condor/state/invariants.h"

#include "tests/support/catch.h"

namespace headroom::test {

TEST_CASE("each invariant checker rejects a state that violates it") {
  condor::Pool pool;
  condor::NodeGroup& group = pool.groups.emplace_back();
  group.advertised = {4, {4096}};
  group.slots.push_back({.partitionable = true, .size = group.advertised, .policy = {}});
  const workload::Workload workload{std::make_shared<workload::Catalog>(), {{}}};
  const condor::RunOptions options;
  condor::SimulationState state(pool, workload, options);

  // One job that has a claim and has not launched yet.
  condor::QueuedJob& job = state.jobs.acquire();
  condor::Claim& claim = state.claims.acquire();
  job.spec = workload.jobs.data();
  job.status = condor::JobStatus::kRunning;
  job.claim = &claim;
  claim.job = &job;
  claim.slot = state.slots.data();
  claim.resources = {1, {1024}};
  claim.slot->free = {3, {3072}};
  state.nodes[0].claims.push_back(&claim);
  state.unclaimed_cores.add_cores(-1, {});
  state.active_attempt_count = 1;
  CHECK_NOTHROW(check_slot_resources(state));
  CHECK_NOTHROW(check_job_states(state));
  CHECK_NOTHROW(check_node_memory(state.nodes[0]));

  claim.slot->free.memory = {3071};
  CHECK_THROWS_WITH(check_slot_resources(state), Has("slot.config->size"));
  job.status = condor::JobStatus::kHeld;
  CHECK_THROWS_WITH(check_job_states(state), Has("JobStatus::kIdle"));
  claim.is_launched = true;
  CHECK_THROWS_WITH(check_node_memory(state.nodes[0]), Has("deferred_cgroup_count"));
}

}  // namespace headroom::test
