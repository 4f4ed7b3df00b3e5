#pragma once

#include "models/condor/config/pool.h"
#include "models/condor/state/claim.h"
#include "models/condor/state/timers.h"

namespace headroom::condor {

// The earliest time, from step `first_step` on, at which the claim's job may exceed one of its own limits.
Time find_first_violation(const Claim& claim, const kernel::Limits& limits, const kernel::Process& process,
                          size_t first_step);

// Computes when a node's kernel model must next be updated.
//
// No update is needed while the upper bounds of the jobs' usage fit in RAM. While the node provably swaps
// only cold pages, it is updated at each starter report. Otherwise it is updated at each step of each curve.
class MemoryForecast {
 public:
  MemoryForecast(const JobBehaviour& behaviour, const Timers& timers)
      : behaviour_(behaviour), timers_(timers) {}

  static void add_job(Node& node, Claim& claim);
  static void remove_job(Node& node, const Claim& claim);

  // `index` is the position in kernel::Node::cgroups of a job that has been added and not yet removed.
  void add_cgroup(Node& node, size_t index);
  static void remove_cgroup(Node& node, size_t index);

  static void on_speed_changed(Node& node) { node.forecast.get_mutable().are_trajectories_stale = true; }
  static void end_single_stepping(Node& node) { node.forecast.get_mutable().single_step_until = Time{-1}; }

  // If the sum of the peaks fits, jobs cannot affect each other, and only cgroups near a limit need updates.
  bool do_all_peaks_fit(const Node& node) const;

  // Whether a newly added job has invalidated the forecast.
  bool is_invalid(const Node& node) const;

  // The cgroups whose steps must be applied.
  const std::vector<kernel::Cgroup*>& get_active_cgroups(const Node& node) const;

  // The end of the interval without memory pressure that starts now, or nullopt if none can be proven.
  // The cgroups need not be up to date.
  std::optional<Time> find_pressure_free_end(Node& node);

  // The time of the next update. The active cgroups must be up to date.
  Time find_next_update(Node& node);

 private:
  bool needs_new_forecast(const Node& node) const;
  bool prove_no_pressure(Node& node);
  bool prove_fit_until(Node& node, Time end);
  bool prove_safe_swap(Node& node);
  bool is_swap_safe_until(const Node& node, Time end) const;
  Kib get_capacity(const Node& node) const;
  Kib update_upper_bounds(Node& node, size_t begin, size_t end) const;

  const JobBehaviour& behaviour_;
  const Timers& timers_;
};

}  // namespace headroom::condor
