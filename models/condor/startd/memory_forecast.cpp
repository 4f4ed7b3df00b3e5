#include "models/condor/startd/memory_forecast.h"

#include "models/kernel/swap_safety.h"

namespace headroom::condor {
namespace {

constexpr Duration kMinForecastLength = std::chrono::seconds(10), kMaxForecastLength = std::chrono::hours(24);

bool has_strict_overcommit(const Node& node) {
  return node.group->hardware.machine.overcommit == kernel::Overcommit::kNever;
}

// Searches for a `length` that satisfies `is_proven`, starting from 1.5 times its previous value.
template <class IsProven>
bool find_provable_length(Duration& length, const IsProven& is_proven) {
  for (length = std::min(length * 3 / 2, kMaxForecastLength); !is_proven(length); length /= 3)
    if (length <= kMinForecastLength) return (length = kMinForecastLength / 2), false;
  return true;
}

const Claim& get_claim_at(const Node& node, size_t cgroup_index) {
  return *as_job_cgroup(node.kernel.cgroups[cgroup_index]).claim;
}

}  // namespace

Time find_first_violation(const Claim& claim, const kernel::Limits& limits, const kernel::Process& process,
                          size_t first_step) {
  size_t step = claim.process.find_step_near_limit(claim.tracked_channel, first_step, limits.get_lowest());
  for (const auto& [channel, limit] :
       {std::pair{Channel::kData, process.data_limit}, {Channel::kVirtual, process.address_space_limit}})
    if (limit < Kib::unlimited())
      step = std::min(step, claim.process.find_step_near_limit(channel, first_step, limit));
  return claim.process.get_step_time(step);
}

Kib MemoryForecast::get_capacity(const Node& node) const {
  const kernel::Machine& machine = node.group->hardware.machine;
  const Kib ram = machine.ram - behaviour_.max_allocation;
  return has_strict_overcommit(node) ? std::min(ram, machine.get_commit_limit()) : ram;
}

bool MemoryForecast::do_all_peaks_fit(const Node& node) const {
  return node.forecast->total_peak <= get_capacity(node) && !node.has_memory_pressure &&
         !timers_.is_every_tick();
}

bool MemoryForecast::is_invalid(const Node& node) const {
  return node.has_memory_pressure || node.forecast->total_upper_bound > get_capacity(node) ||
         timers_.is_every_tick();
}

const std::vector<kernel::Cgroup*>& MemoryForecast::get_active_cgroups(const Node& node) const {
  return do_all_peaks_fit(node) ? node.cgroups_near_limit : node.kernel.cgroups;
}

// Recomputes the upper bounds of the cgroups in [begin, end), and returns their sum.
Kib MemoryForecast::update_upper_bounds(Node& node, size_t begin, size_t end) const {
  const Time now = timers_.now(), until = node.forecast->valid_until;
  const Channel channel = get_resident_channel(node.group->starter);
  const bool includes_data = has_strict_overcommit(node);
  Kib sum{};
  for (size_t index = begin; index < end; ++index) {
    auto& [trajectory, upper_bound] = node.forecast.get_mutable().cgroups[index];
    upper_bound = until == sim::kNever ? get_claim_at(node, index).peak
                                       : trajectory.get_upper_bound(channel, now, until);
    if (includes_data && until != sim::kNever)
      upper_bound = std::max(upper_bound, trajectory.get_upper_bound(Channel::kData, now, until));
    sum += upper_bound;
  }
  return sum;
}

void MemoryForecast::add_job(Node& node, Claim& claim) {
  claim.peak = claim.process.get_peak(claim.tracked_channel);
  if (has_strict_overcommit(node)) claim.peak = std::max(claim.peak, claim.process.get_peak(Channel::kData));
  NodeForecast& forecast = node.forecast.get_mutable();
  forecast.total_peak += claim.peak;
  forecast.total_upper_bound += claim.peak;
  forecast.deferred_peak += claim.peak;
}

void MemoryForecast::remove_job(Node& node, const Claim& claim) {
  NodeForecast& forecast = node.forecast.get_mutable();
  HEADROOM_ASSERT(forecast.deferred_peak >= claim.peak);
  forecast.total_peak -= claim.peak;
  forecast.total_upper_bound -= claim.peak;
  forecast.deferred_peak -= claim.peak;
}

void MemoryForecast::add_cgroup(Node& node, size_t index) {
  const Claim& claim = get_claim_at(node, index);
  NodeForecast& forecast = node.forecast.get_mutable();
  HEADROOM_ASSERT(forecast.cgroups.size() + 1 == node.kernel.cgroups.size());
  forecast.cgroups.insert(forecast.cgroups.begin() + index, {claim.process.get_trajectory(), {}});
  forecast.total_upper_bound += update_upper_bounds(node, index, index + 1) - claim.peak;
  forecast.deferred_peak -= claim.peak;
}

void MemoryForecast::remove_cgroup(Node& node, size_t index) {
  HEADROOM_ASSERT(index < node.kernel.cgroups.size());
  const Kib peak = get_claim_at(node, index).peak;
  NodeForecast& forecast = node.forecast.get_mutable();
  forecast.total_upper_bound += peak - forecast.cgroups[index].upper_bound;
  forecast.deferred_peak += peak;
  forecast.cgroups.erase(forecast.cgroups.begin() + index);
}

bool MemoryForecast::prove_fit_until(Node& node, Time end) {
  NodeForecast& forecast = node.forecast.get_mutable();
  forecast.valid_until = end;
  if (end == sim::kNever && forecast.total_upper_bound == forecast.total_peak)
    return forecast.total_peak <= get_capacity(node);
  if (std::exchange(forecast.are_trajectories_stale, false))
    for (size_t index = 0; index < forecast.cgroups.size(); ++index)
      forecast.cgroups[index].trajectory = get_claim_at(node, index).process.get_trajectory();
  forecast.total_upper_bound = forecast.deferred_peak + update_upper_bounds(node, 0, forecast.cgroups.size());
  return forecast.total_upper_bound <= get_capacity(node);
}

bool MemoryForecast::prove_no_pressure(Node& node) {
  if (node.has_memory_pressure) return false;
  if (do_all_peaks_fit(node)) return prove_fit_until(node, sim::kNever);
  return find_provable_length(node.forecast.get_mutable().no_pressure_lookahead,
                              [&](Duration length) { return prove_fit_until(node, timers_.now() + length); });
}

bool MemoryForecast::is_swap_safe_until(const Node& node, Time end) const {
  const Time now = timers_.now();
  kernel::SwapSafetyCheck check(node.group->hardware.machine);
  for (kernel::Cgroup* entry : node.kernel.cgroups) {
    const JobCgroup& cgroup = as_job_cgroup(entry);
    const kernel::Process& process = cgroup.processes[0];
    if (cgroup.throttled_until > now ||
        (cgroup.may_violate_limit &&
         std::min(process.data_limit, process.address_space_limit) < Kib::unlimited()))
      return false;
    const UsageTrajectory trajectory = cgroup.claim->process.get_trajectory();
    const Kib max_touched = trajectory.get_upper_bound(Channel::kResident, now, end);
    check.add_cgroup(cgroup.limits, max_touched,
                     trajectory.curve->has_working_set()
                         ? trajectory.get_upper_bound(Channel::kWorkingSet, now, end)
                         : max_touched.scale_by(behaviour_.working_set_fraction));
  }
  return check.is_safe();
}

// Without cgroups, or where cache is counted, the swapped amount is also read between reports.
bool MemoryForecast::prove_safe_swap(Node& node) {
  const NodeGroup& group = *node.group;
  if (group.hardware.machine.swap == Kib{} || group.starter.cgroups == Cgroups::kNone ||
      group.starter.counts_cache || has_strict_overcommit(node) || behaviour_.max_allocation > Kib{})
    return false;
  return find_provable_length(node.forecast.get_mutable().safe_swap_lookahead, [&](Duration length) {
    return is_swap_safe_until(node, timers_.now() + length);
  });
}

bool MemoryForecast::needs_new_forecast(const Node& node) const {
  return do_all_peaks_fit(node) ||
         (timers_.now() > node.forecast->single_step_until && !timers_.is_every_tick());
}

std::optional<Time> MemoryForecast::find_pressure_free_end(Node& node) {
  if (!needs_new_forecast(node) || !prove_no_pressure(node)) return std::nullopt;
  end_single_stepping(node);
  Time end = std::min(node.forecast->valid_until + sim::kClockResolution, sim::kNever);
  for (kernel::Cgroup* entry : node.cgroups_near_limit) {
    const JobCgroup& cgroup = as_job_cgroup(entry);
    if (cgroup.is_constrained(timers_.now())) return timers_.now();
    end = std::min(end,
                   find_first_violation(*cgroup.claim, cgroup.limits, cgroup.processes[0], cgroup.next_step));
  }
  return end;
}

Time MemoryForecast::find_next_update(Node& node) {
  const Time now = timers_.now();
  if (const std::optional<Time> end = find_pressure_free_end(node)) return *end;
  NodeForecast& forecast = node.forecast.get_mutable();
  if (needs_new_forecast(node)) {
    forecast.is_swap_safe = prove_safe_swap(node);
    forecast.single_step_until =
        now + (forecast.is_swap_safe ? forecast.safe_swap_lookahead : kMinForecastLength);
  }
  // No upper bound is known, so any new job must invalidate the forecast.
  forecast.valid_until = sim::kNever;
  forecast.total_upper_bound = Kib::unlimited() * (std::ssize(node.kernel.cgroups) + 1);
  Time next_step = sim::kNever, next_report = forecast.single_step_until + sim::kClockResolution;
  for (kernel::Cgroup* entry : node.kernel.cgroups) {
    JobCgroup& cgroup = as_job_cgroup(entry);
    next_step = std::min({next_step, std::max(now, cgroup.next_step_time),
                          cgroup.throttled_until > now ? cgroup.throttled_until : sim::kNever});
    if (!forecast.is_swap_safe) continue;
    if (cgroup.next_report_time <= now)
      cgroup.next_report_time =
          cgroup.claim->get_sampler().get_report_ticks().find_at_or_after(now + sim::kClockResolution);
    next_report = std::min(next_report, cgroup.next_report_time);
  }
  return forecast.is_swap_safe ? std::max(next_step, next_report) : next_step;
}

}  // namespace headroom::condor
