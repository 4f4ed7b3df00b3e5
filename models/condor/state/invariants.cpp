#include "models/condor/state/invariants.h"

namespace headroom::condor {

void check_slot_resources(const SimulationState& state) {
  std::vector<Resources> claimed(state.slots.size());
  size_t claim_count = 0;
  int64_t claimed_cores = 0;
  for (const Node& node : state.nodes) {
    claim_count += node.claims.size();
    for (const Claim* claim : node.claims) {
      HEADROOM_CHECK(claim->slot && claim->slot->node == &node);
      HEADROOM_CHECK(claim->slot->static_claim == (claim->slot->config->partitionable ? nullptr : claim));
      claimed[claim->slot->id] = claimed[claim->slot->id] + claim->resources;
      claimed_cores += claim->resources.cpus;
    }
  }
  for (const Slot& slot : state.slots) {
    HEADROOM_CHECK(slot.free.can_fit({}));
    HEADROOM_CHECK(slot.free + claimed[slot.id] == slot.config->size);
  }
  HEADROOM_CHECK(claim_count == state.claims.size());
  HEADROOM_CHECK(claimed_cores + state.unclaimed_cores.core_count == state.pool.count_cores());
}

void check_job_states(const SimulationState& state) {
  size_t running_count = 0;
  int64_t active_count = 0;
  for (uint32_t id = 0; id < state.jobs.capacity(); ++id) {
    const QueuedJob& job = state.jobs[id];
    if (!job.spec) continue;
    if (job.status == JobStatus::kRunning) {
      HEADROOM_CHECK(job.claim && job.claim->job == &job && job.claim->slot && !job.queue);
      ++running_count;
      active_count += job.claim->activity == Activity::kSuspended ? 0 : 1;
    } else if (job.claim) {
      HEADROOM_CHECK(job.status == JobStatus::kIdle && job.claim->preempting_job == &job && !job.queue);
    } else if (job.queue) {
      HEADROOM_CHECK(job.status == JobStatus::kIdle && job.queue->submitter == job.submitter);
    }
  }
  HEADROOM_CHECK(running_count == state.claims.size());
  HEADROOM_CHECK(active_count == state.active_attempt_count);
}

void check_node_memory(const Node& node) {
  Kib total_peak{}, deferred_peak{};
  int32_t deferred_count = 0;
  size_t cgroup_count = 0, near_limit_count = 0;
  for (const Claim* claim : node.claims) {
    if (!claim->is_launched) continue;
    total_peak += claim->peak;
    if (claim->has_cgroup) {
      const JobCgroup& cgroup = claim->cgroup;
      HEADROOM_CHECK(std::ranges::contains(node.kernel.cgroups, &cgroup));
      HEADROOM_CHECK(cgroup.touched == cgroup.processes[0].touched && cgroup.touched <= claim->peak);
      ++cgroup_count;
      near_limit_count += claim->may_violate_limit ? 1 : 0;
    } else {
      deferred_peak += claim->peak;
      ++deferred_count;
    }
  }
  HEADROOM_CHECK(node.kernel.cgroups.size() == cgroup_count && node.forecast->cgroups.size() == cgroup_count);
  HEADROOM_CHECK(node.cgroups_near_limit.size() == near_limit_count);
  HEADROOM_CHECK(node.deferred_cgroup_count == deferred_count);
  HEADROOM_CHECK(node.forecast->total_peak == total_peak && node.forecast->deferred_peak == deferred_peak);
}

}  // namespace headroom::condor
