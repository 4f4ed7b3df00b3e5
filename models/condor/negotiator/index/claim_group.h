#pragma once

#include <absl/container/btree_set.h>

#include "models/condor/negotiator/index/rank_cache.h"

namespace headroom::condor {

// The claims of one remote owner that are equal in every sort key that precedes PREEMPTION_RANK.
struct ClaimGroup {
  struct Key {
    const Submitter* remote_owner = nullptr;
    uint32_t slot_config_index = 0;
    int32_t cpus = 0, memory_mib = 0;
    double rank = 0, weight = 0;

    bool operator==(const Key&) const = default;
    template <class Hash>
    friend Hash AbslHashValue(Hash hash, const Key& value) {
      return Hash::combine(std::move(hash), value.remote_owner, value.slot_config_index, value.cpus,
                           value.memory_mib, value.rank);
    }
  };

  // Sorts by ascending run time, and then by the ids that break ties.
  struct Member {
    Time negated_run_time_origin;
    uint32_t slot_id, claim_id;

    auto operator<=>(const Member&) const = default;
    Member get_last_with_same_run_time() const { return {negated_run_time_origin, UINT32_MAX, UINT32_MAX}; }
  };
  using Members = absl::btree_set<Member>;

  uint32_t id = 0;
  uint32_t claim_count = 0;
  Key key;
  const NodeGroup* node_group = nullptr;
  SlotRanks ranks;
  Members by_rank,
      by_priority;  // Candidates for each kind of preemption, less those excluded for this cycle.

  SlotSortKey get_sort_key() const { return ranks.get_sort_key(id); }
};

// Maps a priority to an integer that increases with it. Within a cycle, rounding changes a priority by less
// than one level.
inline int32_t to_priority_level(double priority) {
  return std::bit_cast<int32_t>(static_cast<float>(std::min(priority, 1e38)));
}

}  // namespace headroom::condor
