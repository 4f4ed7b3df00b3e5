#include "models/kernel/node.h"

#include <cmath>

#include "sim/assert.h"

namespace headroom::kernel {
namespace {

using sim::get_excess;

constexpr int64_t kPageKib = 4;

Kib get_swappable(const Cgroup& cgroup) { return std::min(cgroup.limits.swap, cgroup.touched); }

// The kernel's oom_badness(), in pages: the process's memory and page tables, offset by oom_score_adj.
int64_t compute_badness(const Process& process, Kib total) {
  constexpr int64_t kPagesPerTablePage = 512;
  const int64_t pages = process.touched.count / process.count / kPageKib;
  return pages + pages / kPagesPerTablePage + process.oom_score_adj * (total.count / kPageKib / 1000);
}

}  // namespace

bool Node::map_memory(Process& process, const Mapping& mapping) const {
  if ((process.address_space + mapping.address_space) / process.count > process.address_space_limit)
    return false;
  // Older kernels limit only the brk heap, and malloc then falls back to mmap.
  if (machine_->version.data_limit_counts_mappings &&
      (process.data + mapping.data) / process.count > process.data_limit)
    return false;
  if (machine_->overcommit == Overcommit::kNever && mapping.data > Kib{}) {
    Kib committed = mapping.data;
    for (const Cgroup* cgroup : cgroups)
      for (const Process& other : cgroup->processes) committed += other.data;
    if (committed > machine_->get_commit_limit()) return false;
  }
  if (machine_->overcommit == Overcommit::kHeuristic && mapping.largest_request > Kib{}) {
    Kib available = machine_->ram + machine_->swap;
    if (machine_->version.heuristic_counts_free_memory)
      for (const Cgroup* cgroup : cgroups) available -= cgroup->touched;
    if (mapping.largest_request > available) return false;
  }
  process.address_space += mapping.address_space;
  process.data += mapping.data;
  return true;
}

std::optional<OomKill> Node::touch_memory(Cgroup& cgroup, Process& process, Kib target,
                                          const std::vector<Cgroup*>& active_cgroups) {
  HEADROOM_ASSERT(process.is_alive && std::ranges::contains(active_cgroups, &cgroup));
  Kib touched{}, others_swappable{}, others_swapped_by_limits{};
  for (const Cgroup* other : active_cgroups) {
    touched += other->touched;
    if (other == &cgroup) continue;
    others_swappable += get_swappable(*other);
    others_swapped_by_limits +=
        std::min(get_swappable(*other), get_excess(other->touched, other->limits.hard));
  }
  const Limits& limits = cgroup.limits;
  const Kib own_swap = std::min(limits.swap, get_excess(machine_->swap, others_swapped_by_limits));
  const Kib cgroup_available = std::min(limits.hard + own_swap, limits.memory_and_swap) - cgroup.touched;
  const Kib node_available =
      machine_->ram + std::min(machine_->swap, others_swappable + limits.swap) - touched;
  const Kib available = std::min(cgroup_available, node_available);
  if (target - process.touched <= available || target <= process.touched) {
    cgroup.set_touched(process, target);
    return std::nullopt;
  }
  cgroup.set_touched(process, process.touched + std::max(available, Kib{}));
  return run_oom_killer(cgroup_available <= node_available ? OomScope::kCgroup : OomScope::kNode, cgroup);
}

OomKill Node::run_oom_killer(OomScope scope, Cgroup& trigger) {
  const Kib total = scope == OomScope::kNode ? machine_->ram + machine_->swap : trigger.limits.hard;
  OomKill result{scope, &trigger, trigger.processes.data(), {}, {}};
  int64_t max_badness = INT64_MIN;
  for (Cgroup* cgroup : cgroups) {
    if (scope == OomScope::kCgroup && cgroup != &trigger) continue;
    for (Process& process : cgroup->processes) {
      // The kernel iterates from the oldest process, and a later one wins a tie.
      if (!process.is_alive || process.oom_score_adj == kExemptFromOom ||
          compute_badness(process, total) < max_badness)
        continue;
      max_badness = compute_badness(process, total);
      result = {scope, cgroup, &process, process.touched, cgroup->touched};
    }
  }
  result.cgroup->end_process(*result.victim);
  if (result.cgroup->limits.oom_group)
    for (Process& process : result.cgroup->processes)
      if (process.oom_score_adj != kExemptFromOom) result.cgroup->end_process(process);
  return result;
}

// Adds up to `deficit` to the cgroups' `counter`, in proportion to `get_reclaimable(cgroup)`. Returns the
// remaining deficit.
template <class GetReclaimable>
Kib Node::reclaim_proportionally(Kib deficit, Kib Cgroup::* counter, const GetReclaimable& get_reclaimable) {
  if (deficit <= Kib{}) return {};
  Kib reclaimable{};
  for (const Cgroup* cgroup : cgroups) reclaimable += get_reclaimable(*cgroup);
  if (reclaimable == Kib{}) return deficit;
  const double fraction = std::min(1.0, deficit.to_double() / reclaimable.to_double());
  Kib cumulative{}, reclaimed{};
  for (Cgroup* cgroup : cgroups) {
    cumulative += get_reclaimable(*cgroup);
    cgroup->*counter += cumulative.scale_by(fraction) - reclaimed;
    reclaimed = cumulative.scale_by(fraction);
  }
  return deficit - reclaimed;
}

void Node::rebalance_memory() {
  Kib free_swap = machine_->swap, in_ram{};
  bool has_cache = false, exceeds_soft_limit = false;
  for (Cgroup* cgroup : cgroups) {
    const Kib limit = cgroup->limits.get_resident_limit();
    cgroup->swapped = std::min({get_excess(cgroup->touched, limit), cgroup->limits.swap, free_swap});
    cgroup->dropped_cache = get_excess(cgroup->cache, get_excess(limit, cgroup->get_resident()));
    free_swap -= cgroup->swapped;
    has_cache |= cgroup->cache > Kib{};
    exceeds_soft_limit |= cgroup->touched > cgroup->limits.soft;
    in_ram += cgroup->get_resident() + cgroup->cache - cgroup->dropped_cache;
  }
  Kib deficit = in_ram - machine_->ram;
  if (has_cache)
    deficit = reclaim_proportionally(deficit, &Cgroup::dropped_cache, [](const Cgroup& cgroup) {
      return cgroup.cache - cgroup.dropped_cache;
    });
  deficit = std::min(deficit, free_swap);
  const auto swap_down_to = [&](const auto& get_floor) {
    deficit = reclaim_proportionally(deficit, &Cgroup::swapped, [&](const Cgroup& cgroup) {
      return std::min(get_excess(cgroup.get_resident(), get_floor(cgroup)),
                      cgroup.limits.swap - cgroup.swapped);
    });
  };
  if (exceeds_soft_limit) swap_down_to([](const Cgroup& cgroup) { return cgroup.limits.soft; });
  swap_down_to([](const Cgroup& cgroup) { return std::max(cgroup.limits.low, cgroup.working_set); });
  swap_down_to([](const Cgroup& cgroup) { return cgroup.limits.low; });
  swap_down_to([](const Cgroup&) { return Kib{}; });
}

double Node::get_stall_per_missing_kib() const {
  const auto paging_count = std::ranges::count_if(
      cgroups, [](const Cgroup* cgroup) { return cgroup->get_missing_working_set() > Kib{}; });
  return static_cast<double>(paging_count) /
         (machine_->swap_kib_per_s * sim::to_seconds(machine_->working_set_period));
}

// Each batch of pages sleeps for min(2, 64 x^2) seconds, where x is the relative excess. This integrates that
// over the growth.
sim::Duration compute_throttle_time(const Limits& limits, Kib from, Kib to) {
  constexpr double kBatchKib = 64 * kPageKib, kMaxSleepS = 2;
  const double high = std::max(1.0, limits.high.to_double()), saturation = std::sqrt(kMaxSleepS / 64);
  const auto get_total_sleep_s = [&](Kib size) {
    const double x = get_excess(size, limits.high).to_double() / high, unsaturated = std::min(x, saturation);
    return high / kBatchKib *
           (64 * unsaturated * unsaturated * unsaturated / 3 + kMaxSleepS * (x - unsaturated));
  };
  return sim::from_seconds(std::max(0.0, get_total_sleep_s(to) - get_total_sleep_s(from)));
}

}  // namespace headroom::kernel
