#pragma once

#include <absl/strings/str_cat.h>

#include "models/condor/config/node_group.h"
#include "models/condor/state/job_process.h"
#include "models/condor/state/owned_by.h"

namespace headroom::condor {

class Matcher;
class MemoryForecast;
class SlotIndex;
struct Claim;
struct Node;

inline Resources operator+(Resources left, Resources right) {
  return {left.cpus + right.cpus, left.memory + right.memory};
}
inline Resources operator-(Resources left, Resources right) {
  return {left.cpus - right.cpus, left.memory - right.memory};
}

// The negotiator's sort order as one integer: descending ranks, then ascending id.
__extension__ using SlotSortKey = unsigned __int128;

// A rejection of an autocluster that is proven to hold through `valid_until`, unless the node changes.
struct CachedRejection {
  uint32_t autocluster_id = 0;
  uint64_t node_version = 0;
  Time valid_until{-1};
  Duration lookahead = std::chrono::minutes(10);  // Length of the next interval to try.
};

// The negotiator's view of a slot, as of the last SlotIndex::refresh().
struct SlotIndexEntry {
  // Released resources that the startd reports to the collector at `announce_time`.
  Resources unannounced;
  Time announce_time{-1};

  double pre_job_rank = 0;
  SlotSortKey sort_key = 0;
  Resources free;
  double weight = 0;
  bool is_available = false, is_in_tree = false, is_stale = false;
  bool is_pre_job_rank_known = true, is_post_job_rank_known = true;
};

// A static or a partitionable slot. A dynamic slot is a Claim on a partitionable one.
struct Slot {
  uint32_t id = 0;
  uint32_t config_index = 0;  // Identifies `config` across all node groups.
  Node* node = nullptr;
  const SlotConfig* config = nullptr;
  Resources free;
  Claim* static_claim = nullptr;
  bool is_in_owner_state = false;
  Time entered_state{};
  Time poll_due = sim::kNever;
  OwnedBy<Matcher, CachedRejection> rejection{};
  OwnedBy<SlotIndex, SlotIndexEntry> index_entry{};
  uint64_t last_matched_cycle = 0, last_classified_cycle = 0;
};

struct CgroupForecast {
  UsageTrajectory trajectory;
  Kib upper_bound;  // Of the cgroup's usage through NodeForecast::valid_until.
};

struct NodeForecast {
  std::vector<CgroupForecast> cgroups;  // Parallel to kernel::Node::cgroups.
  bool is_swap_safe = false, are_trajectories_stale = false;
  Time valid_until = sim::kNever;
  Time single_step_until{-1};
  Kib total_upper_bound{}, total_peak{};
  Kib deferred_peak{};  // Sum of the peaks of running jobs that have no JobCgroup yet.
  Duration no_pressure_lookahead = std::chrono::minutes(20), safe_swap_lookahead = std::chrono::minutes(1);
};

struct Node {
  Node(uint32_t node_id, const NodeGroup& node_group, int index)
      : id(node_id), group(&node_group), index_in_group(index), kernel(node_group.hardware.machine) {}

  uint32_t id;
  const NodeGroup* group;
  int index_in_group;
  Slot* first_slot = nullptr;
  std::vector<Claim*> claims;
  std::optional<DrainSpeed> draining;
  uint64_t version = 0;  // Incremented by every change that does not depend on the clock alone.
  Time changed_due = sim::kNever;

  kernel::Node kernel;                              // Its cgroups are JobCgroups, in launch order.
  std::vector<kernel::Cgroup*> cgroups_near_limit;  // The subset that may violate its own limit.
  Time memory_due = sim::kNever;
  uint32_t launch_count = 0;
  int32_t deferred_cgroup_count = 0;  // Running jobs that have no JobCgroup yet.
  bool has_memory_pressure = false;   // RAM, or the limit of a cgroup, is exceeded.
  OwnedBy<MemoryForecast, NodeForecast> forecast;

  std::string get_name() const { return group->hardware.get_node_name(index_in_group); }
  std::span<Slot> get_slots() const { return {first_slot, group->slots.size()}; }
};

inline std::string get_slot_name(const Slot& slot) {
  return absl::StrCat("slot", slot.config->id, "@", slot.node->get_name());
}

}  // namespace headroom::condor
