#include "io/scenario/policy_expansion.h"

#include <fmt/format.h>

#include "io/condor/job_predicates.h"
#include "io/condor/memory_holds.h"

namespace headroom::io {
namespace {

// No retry follows this many attempts, whatever else has changed the job.
constexpr int kMaxRetryAttempts = 100;

// Statements that extend knobs, and so must be read only once.
class Hooks {
 public:
  // `marker` is a macro that the rule defines after its hooks.
  Hooks(const Config& config, std::string_view marker) : config_(config), marker_(marker) {}

  // `knob` has this hook already if its value contains `reference`.
  void add_hook(const std::string& knob, std::string_view reference, std::string_view value) {
    is_missing_ |= !config_.get_unexpanded(knob).contains(reference);
    const Macros::Definition* definition = config_.get_macros().find(knob);
    is_reset_ |= definition && definition->origin.file == kGeneratedConfigName;
    statements.set_knob(knob, value);
  }
  void append_to_list(const std::string& knob, std::string_view items) {
    add_hook(knob, items, fmt::format("$({}) {}", knob, items));
  }

  // The marker is no evidence of the hooks where later configuration has overwritten one.
  ConfigWriter format_statements() const {
    if (is_reset_ || (is_missing_ && config_.find(marker_))) return statements;
    ConfigWriter guarded;
    guarded.add_unless_defined(marker_, statements);
    return guarded;
  }

  ConfigWriter statements;

 private:
  const Config& config_;
  std::string marker_;
  bool is_missing_ = false;
  bool is_reset_ = false;  // The same generated file sets the knob first, each time that it is read.
};

ConfigWriter format_hold_rule(const Config& config, double multiple, bool has_whole_machine) {
  Hooks hooks(config, "OVER_MEMORY_REQUEST");
  hooks.add_hook("SYSTEM_PERIODIC_HOLD", "OVER_MEMORY_REQUEST",
                 "$(OVER_MEMORY_REQUEST) || ($(SYSTEM_PERIODIC_HOLD:false))");
  hooks.add_hook("SYSTEM_PERIODIC_HOLD_SUBCODE", "OVER_MEMORY_REQUEST",
                 "ifThenElse($(OVER_MEMORY_REQUEST) =?= true, 102, $(SYSTEM_PERIODIC_HOLD_SUBCODE:0))");
  hooks.add_hook("SYSTEM_PERIODIC_HOLD_REASON", "OVER_MEMORY_REASON",
                 "ifThenElse($(OVER_MEMORY_REQUEST) =?= true, $(OVER_MEMORY_REASON),\n"
                 "$(SYSTEM_PERIODIC_HOLD_REASON:undefined))");
  ConfigWriter rule = hooks.format_statements();
  const char* request = has_whole_machine ? "(WholeMachineMemory ?: RequestMemory)" : "RequestMemory";
  rule.set_knob("OVER_MEMORY_REQUEST", fmt::format("(JobStatus == 2 && MemoryUsage > {} * {} &&\n{})",
                                                   multiple, request, format_ordinary_job_test()));
  rule.set_knob("OVER_MEMORY_REASON",
                fmt::format(R"(strcat("Used ", MemoryUsage, " MiB, more than {} times the request of ", {}))",
                            multiple, request));
  return rule;
}

ConfigWriter format_retry_rule(const Config& config, const Retry& retry, const condor::Release& release,
                               std::span<const condor::NodeGroup> groups) {
  classad::Arena arena;
  std::vector<condor::Warning> unused_warnings;
  const condor::ScheddPolicy schedd = condor::read_schedd_policy(config, release, arena, unused_warnings);
  const MemoryHolds holds(schedd, groups);
  if (!holds.is_possible()) return {};
  sim::Mib largest_slot{};
  for (const condor::NodeGroup& group : groups)
    for (const condor::SlotConfig& slot : group.slots)
      largest_slot = std::max(largest_slot, slot.size.memory);
  const int64_t max_mib = retry.max.value_or(largest_slot).count;
  const auto format_raised = [&](std::string_view request, std::string_view step_count) {
    return retry.add ? fmt::format("{} + {} * ({})", request, retry.add->count, step_count)
                     : fmt::format("ceiling({} * pow(real({}), {}) - 0.001)", request,
                                   retry.factor.value_or(2), step_count);
  };

  Hooks hooks(config, "RETRY_MEMORY_RELEASE");
  hooks.append_to_list("JOB_TRANSFORM_NAMES", kRetryTransform);
  hooks.add_hook("SYSTEM_PERIODIC_RELEASE", "RETRY_MEMORY_RELEASE",
                 "$(RETRY_MEMORY_RELEASE) || ($(SYSTEM_PERIODIC_RELEASE:false))");
  ConfigWriter rule = hooks.format_statements();
  // The rule that Headroom 1.0.0 wrote also releases other holds. This turns it off.
  if (config.find("WAS_HELD_FOR_MEMORY")) rule.set_knob("RETRY_MEMORY_MAX", "0");
  const std::string_view first = kFirstRequestAttribute;
  std::vector<std::string> statements = {fmt::format("COPY RequestMemory {}", first)};
  // A default request may follow MemoryUsage. It then stays the minimum, and the steps start from a constant.
  const bool may_vary =
      schedd.job_defaults.find(classad::hash_name("RequestMemory")).is(classad::Type::kExpression);
  const std::string_view base = may_vary ? "RetryBaseMemory" : first;
  if (may_vary) statements.push_back(fmt::format("EVALSET {} RequestMemory", base));
  const std::string hold_count = holds.format_hold_count(base);
  // The count can be too high, so the request also stays within one step of the last slot.
  statements.push_back(
      fmt::format("SET RequestMemory ifThenElse(NumShadowStarts =?= undefined, {0}, max({{{0}, min({{{1}, "
                  "{2}, {3}}})}}))",
                  first, max_mib, format_raised(base, hold_count),
                  format_raised(fmt::format("(MemoryProvisioned ?: {})", max_mib), "1")));
  rule.define_transform(kRetryTransform,
                        format_ordinary_job_test() + " && " + format_fixed_request_test(schedd), statements);
  // While a job is held, RequestMemory is already its next request.
  rule.set_knob("RETRY_MEMORY_LAST_REQUEST",
                format_raised(base, fmt::format("max({{{}, 1}}) - 1", hold_count)));
  rule.set_knob(
      "RETRY_MEMORY_RELEASE",
      fmt::format("(({} =!= undefined && NumShadowStarts < {} &&\n{} &&\n"
                  "(RequestMemory > MemoryProvisioned || RequestMemory > $(RETRY_MEMORY_LAST_REQUEST)){}) "
                  "=?= true)",
                  first, kMaxRetryAttempts, holds.format_hold_test("$(RETRY_MEMORY_LAST_REQUEST)"),
                  may_vary ? fmt::format(" && RequestMemory <= {}", max_mib) : ""));
  return rule;
}

// On static slots the job must fit slot 1, so its real needs move to attributes that START checks.
ConfigWriter format_whole_machine_transform(const Config& config, std::span<const condor::NodeGroup> groups) {
  std::optional<condor::Resources> first_slot;
  for (const condor::NodeGroup& group : groups) {
    const condor::SlotConfig& slot = group.slots.front();
    const condor::Resources smallest = first_slot.value_or(slot.size);
    if (!slot.partitionable)
      first_slot = {std::min(smallest.cpus, slot.size.cpus), std::min(smallest.memory, slot.size.memory)};
  }
  // Late materialization applies the transform twice, and the second time the requests are already lowered.
  std::vector<std::string> statements = {
      "EVALSET WholeMachineCpus max({RequestCpus, (WholeMachineCpus ?: 0)})",
      "EVALSET WholeMachineMemory max({RequestMemory, (WholeMachineMemory ?: 0)})",
      "SET Rank -TARGET.TotalCondorLoadAvg"};
  if (first_slot) {
    statements.push_back(fmt::format("EVALSET RequestCpus min({{RequestCpus, {}}})", first_slot->cpus));
    statements.push_back(
        fmt::format("EVALSET RequestMemory min({{RequestMemory, {}}})", first_slot->memory.count));
  }
  Hooks hooks(config, "JOB_TRANSFORM_WholeMachine");
  hooks.append_to_list("JOB_TRANSFORM_NAMES", "WholeMachine");
  ConfigWriter rule = hooks.format_statements();
  rule.define_transform("WholeMachine", "RequiresWholeMachine =?= true", statements);
  return rule;
}

ConfigWriter format_whole_partitionable_slot(const Config& config) {
  Hooks hooks(config, "WANTS_MACHINE");
  hooks.add_hook("START", "WANTS_MACHINE",
                 "($(START)) && (!$(WANTS_MACHINE) || ($(FITS_MACHINE) && Cpus == TotalCpus))");
  for (const auto& [suffix, resource] : {std::pair{"CPUS", "Cpus"}, {"MEMORY", "Memory"}}) {
    const std::string knob = fmt::format("MODIFY_REQUEST_EXPR_REQUEST{}", suffix);
    hooks.add_hook(knob, "TAKES_MACHINE",
                   fmt::format("ifThenElse($(TAKES_MACHINE), TARGET.{}, $({}))", resource, knob));
  }
  ConfigWriter rule = hooks.format_statements();
  rule.set_knob("TAKES_MACHINE", "(MY.RequiresWholeMachine =?= true)");
  return rule;
}

ConfigWriter format_whole_static_slots(const Config& config, const WholeMachine& settings,
                                       const condor::NodeGroup& group) {
  Hooks hooks(config, "WANTS_MACHINE");
  hooks.append_to_list("STARTD_JOB_ATTRS", "RequiresWholeMachine");
  hooks.append_to_list("STARTD_SLOT_ATTRS", "RequiresWholeMachine Activity");
  hooks.add_hook(
      "START", "MACHINE_IS_TAKEN",
      "($(START)) && !$(MACHINE_IS_TAKEN) && (!$(WANTS_MACHINE) || (SlotID == 1 && $(FITS_MACHINE)))");
  hooks.add_hook("IS_OWNER", "MACHINE_IS_TAKEN", "$(MACHINE_IS_TAKEN) || ($(IS_OWNER))");
  hooks.add_hook("WANT_SUSPEND", "WAITS_FOR_MACHINE", "$(WAITS_FOR_MACHINE) || ($(WANT_SUSPEND))");
  hooks.add_hook("SUSPEND", "WAITS_FOR_MACHINE", "$(WAITS_FOR_MACHINE) || ($(SUSPEND))");
  hooks.add_hook("CONTINUE", "WAITS_FOR_MACHINE", "!$(WAITS_FOR_MACHINE) && ($(CONTINUE))");
  hooks.add_hook("PREEMPT", "MAX_WAIT_FOR_MACHINE",
                 R"(ifThenElse($(WANTS_MACHINE), Activity == "Suspended" && $(ActivityTimer) > )"
                 "$(MAX_WAIT_FOR_MACHINE), $(PREEMPT))");
  ConfigWriter hold;
  hold.set_knob("WANT_HOLD", "!$(WANTS_MACHINE) && ($(WANT_HOLD))");
  hooks.statements.add_if_defined("WANT_HOLD", hold);

  ConfigWriter rule = hooks.format_statements();
  std::string others_busy = "false";
  for (size_t id = 2; id <= group.slots.size(); ++id)
    others_busy += fmt::format(" || Slot{}_Activity =!= \"Idle\"", id);
  rule.set_knob("MACHINE_IS_TAKEN", "(SlotID != 1 && Slot1_RequiresWholeMachine =?= true)");
  rule.set_knob("WAITS_FOR_MACHINE", fmt::format("($(WANTS_MACHINE) && ({}))", others_busy));
  rule.set_knob("MAX_WAIT_FOR_MACHINE", std::to_string(sim::to_whole_seconds(settings.max_suspension)));
  if (group.starter.enforcement == condor::Enforcement::kHard &&
      group.hardware.release->limits != condor::LimitStyle::kByVirtualMemory) {
    rule.set_knob("CGROUP_MEMORY_LIMIT_POLICY", "custom");
    rule.set_knob("CGROUP_HARD_MEMORY_LIMIT_EXPR", "ifThenElse($(WANTS_MACHINE), TotalMemory, Memory)");
    rule.set_knob("CGROUP_SOFT_MEMORY_LIMIT_EXPR", "0.9 * $(CGROUP_HARD_MEMORY_LIMIT_EXPR)");
  }
  return rule;
}

ConfigWriter format_whole_machine_policy(const Config& config, const Located<WholeMachine>& settings,
                                         const condor::Hardware& hardware) {
  classad::Arena arena;
  std::vector<condor::Warning> unused_warnings;
  const condor::NodeGroup group = condor::make_node_group(hardware, config, arena, unused_warnings);
  const bool is_partitionable = std::ranges::any_of(group.slots, &condor::SlotConfig::partitionable);
  if (is_partitionable && group.slots.size() > 1)
    throw sim::InputError(
        settings.origin,
        "`whole_machine` needs static slots, or one partitionable slot, on " + hardware.name);
  ConfigWriter rule = is_partitionable ? format_whole_partitionable_slot(config)
                                       : format_whole_static_slots(config, settings.value, group);
  rule.set_knob("WANTS_MACHINE", "(TARGET.RequiresWholeMachine =?= true)");
  rule.set_knob("FITS_MACHINE",
                "(TotalMemory >= TARGET.WholeMachineMemory && TotalCpus >= TARGET.WholeMachineCpus)");
  return rule;
}

// Turns a rule off, on machines that have its `macros` and its `transform`.
ConfigWriter format_removal(std::initializer_list<std::string_view> macros, std::string_view transform = "") {
  ConfigWriter removal;
  for (const std::string_view macro : macros) {
    ConfigWriter body;
    body.set_knob(macro, "false");
    removal.add_if_defined(macro, body);
  }
  if (transform.empty()) return removal;
  ConfigWriter body;
  body.define_transform(transform, "false", {});
  removal.add_if_defined(body.get_names().front(), body);
  return removal;
}

// Reads rules into a configuration, and keeps those that change it.
class RuleUpdater {
 public:
  explicit RuleUpdater(Config& config) : config_(config) {}

  template <class Value, class FormatRule>
  void update_rule(RuleKind kind, const OptionalLocated<Value>& before, const OptionalLocated<Value>& after,
                   const FormatRule& format_rule, const ConfigWriter& removal) {
    if (!before && !after) return;
    ConfigWriter statements = after ? format_rule(*after) : removal;
    const std::vector<std::string> old_values = get_values(statements);
    config_.read(statements, after ? after->origin : before->origin);
    if (get_values(statements) != old_values) changes.push_back({kind, std::move(statements)});
  }

  std::vector<RuleChange> changes;

 private:
  std::vector<std::string> get_values(const ConfigWriter& statements) const {
    std::vector<std::string> values;
    for (const std::string& name : statements.get_names()) values.push_back(config_.get_unexpanded(name));
    return values;
  }

  Config& config_;
};

}  // namespace

std::vector<RuleChange> update_access_point_rules(Config& config, const PolicySettings& before,
                                                  const PolicySettings& after, const condor::Release& release,
                                                  std::span<const condor::NodeGroup> groups) {
  RuleUpdater updater(config);
  updater.update_rule(
      RuleKind::kHoldAbove, before.hold_above, after.hold_above,
      [&](const auto& key) { return format_hold_rule(config, key.value, after.whole_machine.has_value()); },
      format_removal({"OVER_MEMORY_REQUEST"}));
  updater.update_rule(
      RuleKind::kWholeMachine, before.whole_machine, after.whole_machine,
      [&](const auto&) { return format_whole_machine_transform(config, groups); },
      format_removal({}, "WholeMachine"));
  updater.update_rule(
      RuleKind::kRetry, before.retry, after.retry,
      [&](const auto& key) { return format_retry_rule(config, key.value, release, groups); },
      format_removal({"RETRY_MEMORY_RELEASE"}, kRetryTransform));
  return std::move(updater.changes);
}

std::vector<RuleChange> update_execute_point_rules(Config& config, const PolicySettings& before,
                                                   const PolicySettings& after,
                                                   const condor::Hardware& hardware) {
  RuleUpdater updater(config);
  updater.update_rule(
      RuleKind::kWholeMachine, before.whole_machine, after.whole_machine,
      [&](const auto& key) { return format_whole_machine_policy(config, key, hardware); },
      format_removal({"WANTS_MACHINE", "TAKES_MACHINE", "MACHINE_IS_TAKEN"}));
  return std::move(updater.changes);
}

}  // namespace headroom::io
