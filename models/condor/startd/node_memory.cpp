#include "models/condor/startd/node_memory.h"

namespace headroom::condor {
namespace {

// Returns the index of the inserted element.
size_t insert_in_launch_order(std::vector<kernel::Cgroup*>& cgroups, JobCgroup& cgroup) {
  const auto get_launch_index = [](kernel::Cgroup* entry) {
    return as_job_cgroup(entry).claim->launch_index;
  };
  const uint32_t launch_index = cgroup.claim->launch_index;
  const bool is_newest = launch_index == cgroup.claim->slot->node->launch_count;
  const auto inserted = cgroups.insert(
      is_newest ? cgroups.end() : std::ranges::upper_bound(cgroups, launch_index, {}, get_launch_index),
      &cgroup);
  return inserted - cgroups.begin();
}

}  // namespace

void NodeMemory::request_update(Node& node) {
  MemoryForecast::end_single_stepping(node);
  state_.timers.schedule(node.memory_due, now(), Phase::kNodeMemory, node.id);
}

void NodeMemory::update_cgroup(Claim& claim) {
  create_deferred_cgroups(*claim.slot->node);
  if (claim.cgroup.next_step_time > now()) return;
  const size_t step = claim.process.get_step_at(now());
  set_usage(claim.cgroup, step, claim.process.get_footprint(step));
}

void NodeMemory::add_job(Claim& claim, const ResourceLimits& limits) {
  Node& node = *claim.slot->node;
  claim.launch_index = ++node.launch_count;
  claim.has_cgroup = false;
  MemoryForecast::add_job(node, claim);
  const Time violation_time = find_first_violation(claim, limits.cgroup, limits.process, 0);
  claim.may_violate_limit = violation_time != sim::kNever;
  if (violation_time > now())
    state_.timers.schedule(claim.violation_due, violation_time, Phase::kLimitViolation, claim.id);
  if (!forecast_.do_all_peaks_fit(node)) {
    create_deferred_cgroups(node);
  } else if (limits.is_constant && violation_time > now()) {
    ++node.deferred_cgroup_count;
    return;
  }
  create_cgroup(claim, limits);
  if (forecast_.is_invalid(node) || violation_time == now()) request_update(node);
}

void NodeMemory::on_limit_violation(Claim& claim) {
  if (!claim.has_cgroup) create_deferred_cgroup(claim);
  request_update(*claim.slot->node);
}

void NodeMemory::create_cgroup(Claim& claim, const ResourceLimits& limits) {
  HEADROOM_ASSERT(!claim.has_cgroup);
  Node& node = *claim.slot->node;
  JobCgroup& cgroup = claim.cgroup;
  claim.has_cgroup = true;
  cgroup.claim = &claim;
  cgroup.may_violate_limit = claim.may_violate_limit;
  cgroup.limits = limits.cgroup;
  if (cgroup.processes.empty()) cgroup.processes.emplace_back();
  cgroup.processes[0] = limits.process;
  cgroup.touched = cgroup.cache = cgroup.working_set = cgroup.swapped = cgroup.dropped_cache = {};
  cgroup.next_step = 0;
  cgroup.next_step_time = claim.process.get_start_time();
  cgroup.stall_ratio = 0;
  cgroup.throttled_until = cgroup.next_report_time = {};
  if (claim.may_violate_limit) insert_in_launch_order(node.cgroups_near_limit, cgroup);
  forecast_.add_cgroup(node, insert_in_launch_order(node.kernel.cgroups, cgroup));
}

void NodeMemory::create_deferred_cgroup(Claim& claim) {
  --claim.slot->node->deferred_cgroup_count;
  create_cgroup(claim, compute_resource_limits(evaluator_, claim));
}

void NodeMemory::create_deferred_cgroups(Node& node) {
  if (node.deferred_cgroup_count == 0) return;
  for (Claim* claim : node.claims)
    if (claim->is_launched && !claim->has_cgroup) create_deferred_cgroup(*claim);
}

void NodeMemory::remove_job(Claim& claim) {
  Node& node = *claim.slot->node;
  claim.violation_due = sim::kNever;
  if (claim.has_cgroup) {
    const auto position = std::ranges::find(node.kernel.cgroups, &claim.cgroup);
    MemoryForecast::remove_cgroup(node, position - node.kernel.cgroups.begin());
    node.kernel.cgroups.erase(position);
    if (claim.may_violate_limit) std::erase(node.cgroups_near_limit, &claim.cgroup);
  } else {
    --node.deferred_cgroup_count;
  }
  MemoryForecast::remove_job(node, claim);
  if (node.has_memory_pressure) request_update(node);
}

bool NodeMemory::try_postpone_update(Node& node) {
  const Time due = forecast_.find_pressure_free_end(node).value_or(now());
  if (due <= now()) return false;
  state_.timers.schedule(node.memory_due, due, Phase::kNodeMemory, node.id);
  return true;
}

void NodeMemory::schedule_next_update(Node& node) {
  state_.timers.schedule(node.memory_due, forecast_.find_next_update(node), Phase::kNodeMemory, node.id);
}

// Of the steps at this instant, decreases are applied first, and then increases in launch order.
std::span<const KilledJob> NodeMemory::apply_due_steps(Node& node) {
  const Time time = now();
  const std::vector<kernel::Cgroup*>& cgroups = forecast_.get_active_cgroups(node);
  bool has_growth = false;
  for (kernel::Cgroup* entry : cgroups) {
    JobCgroup& cgroup = as_job_cgroup(entry);
    if (cgroup.next_step_time > time) continue;
    const JobProcess& job_process = cgroup.claim->process;
    if (cgroup.next_step_time < time) {
      const size_t step = job_process.get_step_at(time - sim::kClockResolution, cgroup.next_step);
      set_usage(cgroup, step, job_process.get_footprint(step));
    }
    const kernel::Process& process = cgroup.processes[0];
    while (cgroup.next_step_time <= time) {
      const MemoryFootprint next = job_process.get_footprint(cgroup.next_step);
      if (next.resident > cgroup.touched || next.data > process.data ||
          next.address_space > process.address_space)
        break;
      set_usage(cgroup, cgroup.next_step, next);
    }
    has_growth = has_growth || cgroup.next_step_time <= time;
  }
  if (!has_growth) return {};
  killed_jobs_.clear();
  for (kernel::Cgroup* entry : cgroups)
    for (JobCgroup& cgroup = as_job_cgroup(entry);
         cgroup.next_step_time <= time && cgroup.processes[0].is_alive;)
      grow_usage(node, cgroup, cgroup.next_step);
  return killed_jobs_;
}

void NodeMemory::set_usage(JobCgroup& cgroup, size_t step, const MemoryFootprint& footprint) {
  const JobProcess& job_process = cgroup.claim->process;
  kernel::Process& process = cgroup.processes[0];
  cgroup.set_touched(process, footprint.resident);
  process.data = footprint.data;
  process.address_space = footprint.address_space;
  const bool has_cache =
      footprint.charged != footprint.resident && cgroup.claim->tracked_channel == Channel::kCharged;
  cgroup.cache = has_cache ? footprint.charged - footprint.resident : Kib{};
  cgroup.working_set = job_process.get_curve().has_working_set()
                           ? job_process.get_usage(Channel::kWorkingSet, step)
                           : footprint.resident.scale_by(state_.pool.behaviour.working_set_fraction);
  cgroup.next_step = step + 1;
  cgroup.next_step_time = job_process.get_step_time(step + 1);
}

void NodeMemory::grow_usage(Node& node, JobCgroup& cgroup, size_t step) {
  kernel::Process& process = cgroup.processes[0];
  const MemoryFootprint footprint = cgroup.claim->process.get_footprint(step);
  const Kib previous = cgroup.touched, target = footprint.resident,
            data_growth = footprint.data - process.data;
  const kernel::Mapping mapping{footprint.address_space - process.address_space, data_growth,
                                std::min(data_growth, state_.pool.behaviour.max_allocation)};
  if (!node.kernel.map_memory(process, mapping)) {
    killed_jobs_.push_back({cgroup.claim, KillCause::kAllocationFailed, previous});
    return cgroup.end_process(process);
  }
  while (const auto kill =
             node.kernel.touch_memory(cgroup, process, target, forecast_.get_active_cgroups(node))) {
    killed_jobs_.push_back(
        {as_job_cgroup(kill->cgroup).claim,
         kill->scope == kernel::OomScope::kNode ? KillCause::kNodeOom : KillCause::kCgroupLimit,
         kill->cgroup_touched});
    if (!process.is_alive) return;
  }
  set_usage(cgroup, step, footprint);
  if (target > cgroup.limits.high) {
    const Kib swappable = std::min(cgroup.limits.swap, node.group->hardware.machine.swap);
    cgroup.throttled_until =
        std::max(cgroup.throttled_until, now()) +
        kernel::compute_throttle_time(cgroup.limits, sim::get_excess(previous, swappable),
                                      sim::get_excess(target, swappable));
  }
}

std::span<Claim* const> NodeMemory::rebalance_memory(Node& node) {
  Kib total{};
  bool is_any_constrained = false;
  for (kernel::Cgroup* entry : forecast_.get_active_cgroups(node)) {
    const JobCgroup& cgroup = as_job_cgroup(entry);
    total += cgroup.touched + cgroup.cache;
    is_any_constrained = is_any_constrained || cgroup.is_constrained(now());
  }
  const bool had_pressure =
      std::exchange(node.has_memory_pressure, is_any_constrained || total > node.group->hardware.machine.ram);
  if (!had_pressure && !node.has_memory_pressure) return {};
  create_deferred_cgroups(node);
  node.kernel.rebalance_memory();
  const double stall_per_kib = node.kernel.get_stall_per_missing_kib();
  stalled_claims_.clear();
  for (kernel::Cgroup* entry : node.kernel.cgroups) {
    JobCgroup& cgroup = as_job_cgroup(entry);
    Claim& claim = *cgroup.claim;
    if (const Kib non_resident = cgroup.swapped + cgroup.dropped_cache;
        non_resident != claim.get_sampler().get_non_resident())
      claim.get_sampler().set_non_resident(non_resident,
                                           state_.timers.get_earliest_run_time(Phase::kShadow, claim.id));
    if (stall_per_kib == 0 && cgroup.stall_ratio == 0 && !cgroup.may_violate_limit) continue;
    cgroup.stall_ratio = cgroup.get_missing_working_set().to_double() * stall_per_kib;
    stalled_claims_.push_back(&claim);
  }
  return stalled_claims_;
}

}  // namespace headroom::condor
