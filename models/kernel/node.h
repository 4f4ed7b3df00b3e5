#pragma once

#include <optional>
#include <vector>

#include "models/kernel/cgroup.h"
#include "sim/clock.h"

namespace headroom::kernel {

// The differences between the SL7 and Alma9 kernels that affect jobs.
struct Version {
  bool heuristic_counts_free_memory;
  bool data_limit_counts_mappings;
};
constexpr Version kLinux310{true, false};
constexpr Version kLinux514{false, true};

enum class Overcommit { kHeuristic = 0, kAlways = 1, kNever = 2 };

struct Machine {
  Kib ram{};
  Kib swap{};
  Version version = kLinux514;
  Overcommit overcommit = Overcommit::kHeuristic;
  double overcommit_ratio = 50;
  double swap_kib_per_s = 100 * 1024;
  // A job accesses its entire working set once in this much of its own running time.
  sim::Duration working_set_period = std::chrono::seconds(10);

  Kib get_commit_limit() const { return swap + ram.scale_by(overcommit_ratio / 100); }
};

struct Mapping {
  Kib address_space{};
  Kib data{};
  Kib largest_request{};  // Zero for MAP_NORESERVE, or for many small requests.
};

enum class OomScope { kCgroup, kNode };

struct OomKill {
  OomScope scope;
  Cgroup* cgroup;
  Process* victim;
  Kib victim_touched;
  Kib cgroup_touched;
};

// A Linux node's memory. Swap usage is a function of the cgroups' current usage, not of their history, so a
// caller may skip updates while everything fits in RAM.
class Node {
 public:
  explicit Node(const Machine& machine) : machine_(&machine) {}

  std::vector<Cgroup*> cgroups;

  // Returns false for ENOMEM.
  bool map_memory(Process& process, const Mapping& mapping) const;

  // Grows `process` towards `target`. If memory runs out first, runs the OOM killer and returns the kill;
  // call again while `process` is alive. If everything is known to fit in RAM, `active_cgroups` may omit
  // other cgroups that are within their limits.
  std::optional<OomKill> touch_memory(Cgroup& cgroup, Process& process, Kib target,
                                      const std::vector<Cgroup*>& active_cgroups);

  // Sets `swapped` and `dropped_cache` of every cgroup.
  void rebalance_memory();

  // Seconds that a cgroup waits for the swap device per second of work and per KiB of its working set that is
  // swapped out. Paging cgroups share the device equally.
  double get_stall_per_missing_kib() const;

 private:
  OomKill run_oom_killer(OomScope scope, Cgroup& trigger);
  template <class GetReclaimable>
  Kib reclaim_proportionally(Kib deficit, Kib Cgroup::* counter, const GetReclaimable& get_reclaimable);

  const Machine* machine_;
};

// The time for which memory.high throttles a cgroup that cannot swap while it grows from `from` to `to`.
sim::Duration compute_throttle_time(const Limits& limits, Kib from, Kib to);

}  // namespace headroom::kernel
