#include "analysis/optimize/load_format.h"

#include <fmt/format.h>

#include <cmath>

namespace headroom::analysis {

std::string format_load(double load) { return fmt::format("{:.0f}%", 100 * load); }

std::string format_sustained_load(const LoadLimit& limit) {
  return limit.sustained == 0 ? "none"
                              : (limit.first_infeasible_load ? "" : "over ") + format_load(limit.sustained);
}

std::string format_load_interval(const LoadLimit& limit) {
  if (limit.by_replication.empty()) return "";
  const Interval loads = limit.get_interval();
  return fmt::format(" ({} ± {} in {} replications)", format_load(loads.mean),
                     format_load(loads.get_half_width()), loads.sample_count);
}

std::string format_load_gain(const UpgradeOption& upgrade_option) {
  const Interval& gain = upgrade_option.gain;
  if (gain.sample_count == 0) return format_load_interval(upgrade_option.load_limit);
  return fmt::format(" (a change of {:+}% ± {} in {} replications{})", std::lround(100 * gain.mean),
                     format_load(gain.get_half_width()), gain.sample_count,
                     gain.excludes_zero() ? "" : ", which may be noise");
}

std::string get_upgrade_name(Upgrade upgrade) {
  constexpr const char* kNames[] = {"memory", "cores", "both", "neither"};
  return kNames[static_cast<size_t>(upgrade)];
}

std::string format_better_upgrade(const CapacityPlan& plan) {
  if (!plan.load_limit.first_infeasible_load) return "Neither memory nor cores are needed at any load tried.";
  if (plan.better_upgrade == Upgrade::kBoth) return "Memory and cores help about equally.";
  if (plan.better_upgrade == Upgrade::kNeither) return "Neither memory nor cores help on their own.";
  return fmt::format("The better purchase is {}.", get_upgrade_name(plan.better_upgrade));
}

}  // namespace headroom::analysis
