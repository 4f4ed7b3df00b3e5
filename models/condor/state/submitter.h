#pragma once

#include "models/condor/state/idle_job_queue.h"

namespace headroom::condor {

class Accountant;
class IdleJobIndex;
class MatchListCache;
struct CpuCountGroup;

// What is proven about the slots' RANK of an autocluster's jobs, and about the jobs' Rank of the slots.
struct RankProperties {
  bool are_constant = true;
  bool is_slot_rank_uniform = true;  // RANK does not reorder the slots of any node group.
  bool is_job_rank_uniform = true;   // Nor does the job's Rank.
  double max_claim_rank = HUGE_VAL;  // Upper bound of RANK on a claimed slot.
};

struct MatchListUsage {
  uint64_t last_search_cost = 0, cost_without_list = 0;
  int32_t list_index = -1;
};

// Data shared by all jobs with one autocluster id and CPU count, across submitters.
struct AutoCluster {
  Mib max_slot_memory{};  // Over the slots that can ever match the jobs.
  RankProperties ranks;

  // While the matchmaker's epoch is `rejection_epoch`, no slot matches a request above `rejected_above`.
  uint64_t rejection_epoch = 0;
  Mib rejected_above{};

  OwnedBy<MatchListCache, MatchListUsage> match_list{};
};

// One submitter's idle jobs of one AutoCluster. Their memory requests may differ, so that thousands of
// distinct requests do not create thousands of queues.
struct RequestQueue {
  IdleJobQueue jobs;
  int32_t cpus = 0;
  uint32_t autocluster_id = 0;
  AutoCluster* autocluster = nullptr;
  CpuCountGroup* group = nullptr;
  uint32_t key_in_group = 0;  // A vector index for a default queue, and a unique id for a custom one.
  Submitter* submitter = nullptr;
  uint64_t first_job_key = 0;  // Maintained only for a custom queue.

  // A submitter has one default queue for each CPU count, but may have a custom queue for each job.
  bool is_default() const { return autocluster_id == 0; }
  Mib get_min_memory() const { return jobs.get_min_memory(); }
};

// A minimum request or a maximum offer, separately for single-core and multicore jobs.
struct MemoryByCpuCount {
  int32_t single_core_mib = INT32_MAX, multicore_mib = INT32_MAX;

  void update_min(int32_t cpus, Mib memory) {
    const auto mib = static_cast<int32_t>(memory.count);
    single_core_mib = std::min(single_core_mib, cpus == 1 ? mib : INT32_MAX);
    multicore_mib = std::min(multicore_mib, cpus == 1 ? INT32_MAX : mib);
  }
  Mib get_min() const { return {std::min(single_core_mib, multicore_mib)}; }
};

struct SubmitterAccount {
  double priority_factor = 1;
  double usage = 0;  // Total weight of the submitter's claims.

  // Real priority minus `usage`, extrapolated back to the start of the accountant's `epoch`.
  double priority_offset = 0;
  int64_t epoch = 0;
};

struct SubmitterIdleJobs {
  MemoryByCpuCount min_memory;
  int64_t core_count = 0;
  uint32_t submitter_index = 0;                                  // In IdleJobIndex::get_submitters().
  absl::InlinedVector<RequestQueue*, 4> default_queues;          // Only non-empty queues.
  sim::AugmentedBTree<uint64_t, RequestQueue, 2> custom_queues;  // By first_job_key; negated CPUs and memory.
  std::array<RequestQueue*, 2> recent_queues{};                  // Lookup cache: single-core, multicore.
};

// The fields that every negotiation cycle reads, up to `idle->min_memory`, share the first cache line.
struct alignas(64) Submitter {
  uint32_t id = 0;
  uint32_t group_index = 0;  // In NegotiatorPolicy::groups.
  Time advertise_time{};     // Of the queue scan that tells the negotiator about its idle jobs.
  OwnedBy<Accountant, SubmitterAccount> account;
  OwnedBy<IdleJobIndex, SubmitterIdleJobs> idle;
  double matched_free_weight = 0;  // Unclaimed weight of the partitionable slots matched in this cycle.
  classad::Value user;             // RemoteUser

  bool has_idle_jobs() const { return idle->core_count > 0; }
};

}  // namespace headroom::condor
