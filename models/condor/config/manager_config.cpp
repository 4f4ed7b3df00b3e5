#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include "models/condor/config/central_config.h"

namespace headroom::condor {
namespace {

Expr drop_if_always_false(Expr expr) {
  return expr && expr->op == classad::Op::kLiteral && !expr->value.is_true() ? nullptr : expr;
}

int read_count(const KnobReader& knobs, const std::string& knob, int min_value) {
  return static_cast<int>(std::min(1e9, knobs.get_number(knob, min_value, min_value)));
}

std::vector<AccountingGroup> read_groups(const KnobReader& knobs) {
  std::vector<std::string> names = knobs.get_list("GROUP_NAMES");
  for (std::string& name : names) absl::AsciiStrToLower(&name);
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::vector<AccountingGroup> groups(1);
  for (const std::string& name : names) {
    AccountingGroup group{name};
    if (const size_t dot = name.rfind('.'); dot != std::string::npos) {
      group.parent = std::ranges::find(groups, name.substr(0, dot), &AccountingGroup::name) - groups.begin();
      if (group.parent == groups.size())
        knobs.throw_error("GROUP_NAMES", fmt::format("the parent group of `{}` is not listed; add it", name));
    }
    group.is_quota_dynamic = !knobs.find("GROUP_QUOTA_" + name);
    group.quota =
        knobs.get_number((group.is_quota_dynamic ? "GROUP_QUOTA_DYNAMIC_" : "GROUP_QUOTA_") + name, 0, 0);
    group.accepts_surplus =
        knobs.get_flag("GROUP_ACCEPT_SURPLUS_" + name, knobs.get_flag("GROUP_ACCEPT_SURPLUS"));
    group.regroups = knobs.get_flag("GROUP_AUTOREGROUP_" + name, knobs.get_flag("GROUP_AUTOREGROUP"));
    if (knobs.find("GROUP_PRIO_FACTOR_" + name))
      group.priority_factor = knobs.get_number("GROUP_PRIO_FACTOR_" + name, 1);
    groups.push_back(group);
  }
  return groups;
}

DrainSpeed read_drain_speed(const KnobReader& knobs) {
  const std::string knob = "DEFRAG_DRAINING_SCHEDULE";
  switch (classad::hash_name(knobs.get_text(knob))) {
    case classad::hash_name("graceful"): return DrainSpeed::kGraceful;
    case classad::hash_name("quick"): return DrainSpeed::kQuick;
    case classad::hash_name("fast"): return DrainSpeed::kFast;
    default:
      knobs.throw_error(knob, fmt::format("must be graceful, quick or fast, not `{}`", knobs.get_text(knob)));
  }
}

}  // namespace

NegotiatorPolicy read_negotiator_policy(const KnobReader& knobs) {
  NegotiatorPolicy policy;
  policy.min_cycle_interval =
      std::max({knobs.get_duration("NEGOTIATOR_CYCLE_DELAY", 0),
                knobs.get_duration("NEGOTIATOR_MIN_INTERVAL", 0), sim::kClockResolution});
  policy.interval = std::max(knobs.get_duration("NEGOTIATOR_INTERVAL", 1), policy.min_cycle_interval);
  policy.half_life = knobs.get_duration("PRIORITY_HALFLIFE", 0.001);
  policy.default_factor = knobs.get_number("DEFAULT_PRIO_FACTOR", 1);
  policy.nice_factor = knobs.get_number("NICE_USER_PRIO_FACTOR", 1);
  policy.pre_job_rank = knobs.get_expression("NEGOTIATOR_PRE_JOB_RANK");
  policy.post_job_rank = knobs.get_expression("NEGOTIATOR_POST_JOB_RANK");
  policy.considers_preemption = knobs.get_flag("NEGOTIATOR_CONSIDER_PREEMPTION", true);
  policy.considers_early_preemption = knobs.get_flag("NEGOTIATOR_CONSIDER_EARLY_PREEMPTION");
  policy.preemption_requirements = drop_if_always_false(knobs.get_expression("PREEMPTION_REQUIREMENTS"));
  policy.preemption_rank = knobs.get_expression("PREEMPTION_RANK");
  policy.groups = read_groups(knobs);
  policy.allocation_rounds = std::min(100, read_count(knobs, "GROUP_QUOTA_MAX_ALLOCATION_ROUNDS", 1));
  policy.allows_oversubscription = knobs.get_flag("NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION", true);
  return policy;
}

DefragPolicy read_defrag_policy(const KnobReader& knobs, std::vector<Warning>& warnings) {
  const std::string rate_knob = "DEFRAG_DRAINING_MACHINES_PER_HOUR";
  DefragPolicy policy;
  if (knobs.get_number(rate_knob, 0, 0) == 0) return policy;
  if (std::ranges::none_of(knobs.get_list("DAEMON_LIST"),
                           [](const std::string& name) { return absl::EqualsIgnoreCase(name, "DEFRAG"); })) {
    warnings.push_back(
        {knobs.get_location(rate_knob), rate_knob + " has no effect until DAEMON_LIST includes DEFRAG"});
    return policy;
  }
  policy.machines_per_hour = std::min(1e9, knobs.get_number(rate_knob, 0));
  policy.interval = knobs.get_duration("DEFRAG_INTERVAL", 1);
  if (policy.interval > std::chrono::hours(1))
    warnings.push_back({knobs.get_location("DEFRAG_INTERVAL"),
                        "condor_defrag drains nothing when DEFRAG_INTERVAL is over an hour"});
  if (knobs.find("DEFRAG_SCHEDULE"))
    warnings.push_back({knobs.get_location("DEFRAG_SCHEDULE"),
                        "HTCondor does not read DEFRAG_SCHEDULE; set DEFRAG_DRAINING_SCHEDULE"});
  policy.max_draining_count = read_count(knobs, "DEFRAG_MAX_CONCURRENT_DRAINING", -1);
  policy.max_whole_machine_count = read_count(knobs, "DEFRAG_MAX_WHOLE_MACHINES", -1);
  policy.whole_machine = knobs.get_expression("DEFRAG_WHOLE_MACHINE_EXPR");
  policy.cancel = knobs.get_expression("DEFRAG_CANCEL_REQUIREMENTS");
  policy.requirements = knobs.get_expression("DEFRAG_REQUIREMENTS");
  policy.rank = knobs.get_expression("DEFRAG_RANK");
  policy.start = drop_if_always_false(knobs.get_expression("DEFRAG_DRAINING_START_EXPR"));
  policy.speed = read_drain_speed(knobs);
  return policy;
}

}  // namespace headroom::condor
