#include "io/scenario/config_change.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "io/condor/group_macro.h"
#include "io/scenario/advertised_memory.h"
#include "io/scenario/pool_builder.h"
#include "io/text/text.h"

namespace headroom::io {
namespace {

// `scenario` with the HTCondor configuration of `source`.
Scenario replace_configuration(Scenario scenario, const Scenario& source) {
  const auto replace_policy = [](PolicySettings& policy, PolicySettings replacement) {
    replacement.ulimit = policy.ulimit;
    replacement.ignored_knobs.append_range(policy.ignored_knobs);
    policy = std::move(replacement);
  };
  replace_policy(scenario.policy, source.policy);
  scenario.installed_files = source.installed_files;
  scenario.installed_config = source.installed_config;
  for (GroupSettings& group : scenario.groups) {
    const auto entry = std::ranges::find(source.groups, group.hardware.name,
                                         [](const GroupSettings& other) { return other.hardware.name; });
    // A group that `source` lacks keeps its own policy, as part of its description.
    if (entry == source.groups.end()) continue;
    replace_policy(group.policy, entry->policy);
    if (entry->hardware.cpus == group.hardware.cpus) group.static_slots = entry->static_slots;
  }
  return scenario;
}

HostRole get_host_role(const Config& config, const std::string& name) {
  const auto entry = config.get_defaults().find(name.substr(name.find('.') + 1));
  const condor::KnobRole role =
      entry == config.get_defaults().end() ? condor::KnobRole::kMacro : entry->second.role;
  const auto has_prefix = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
  };
  if (role == condor::KnobRole::kCentral || has_prefix({"JOB_TRANSFORM_", "SYSTEM_", "SUBMIT_"}))
    return HostRole::kAccessPoint;
  return role == condor::KnobRole::kExecute || has_prefix({"SLOT", "NUM_SLOTS"}) ? HostRole::kExecutePoint
                                                                                 : HostRole::kEveryMachine;
}

// The real site may have more in a list or a rule than the scenario shows, so an extension refers to the
// knob.
std::string format_new_value(const std::string& name, const std::string& before, const std::string& after,
                             const condor::Release& release) {
  if (int64_t mib = 0; name == "JOB_DEFAULT_REQUESTMEMORY" && absl::SimpleAtoi(after, &mib))
    return release.has_units_in_default_request() ? format_memory({mib}) : after;
  const bool is_list = name.ends_with("_LIST") || name.ends_with("_NAMES") || name.ends_with("_ATTRS");
  if (is_list && !after.empty() && (before.empty() || after.starts_with(before + " ")))
    return fmt::format("$({}) {}", name, trim(std::string_view(after).substr(before.size())));
  const std::string suffix = fmt::format("|| ({})", before.empty() ? "false" : before);
  if (after.ends_with(suffix))
    return fmt::format("{}|| ($({}:false))", after.substr(0, after.size() - suffix.size()), name);
  return after;
}

std::string describe_rule(RuleKind kind, const PolicySettings& before, const PolicySettings& after) {
  const auto describe = [](std::string_view key, std::string_view purpose, bool existed, bool exists) {
    return fmt::format(
        "{}: {} {}.{}", key, exists ? "now" : "no longer", purpose,
        existed ? " If the pool has a rule for this that Headroom did not write, delete it." : "");
  };
  switch (kind) {
    case RuleKind::kHoldAbove:
      return describe("hold_above", "hold a running job that exceeds a multiple of its request",
                      before.hold_above.has_value(), after.hold_above.has_value());
    case RuleKind::kRetry:
      return describe("retry", "release a job that was held for memory, with a larger request",
                      before.retry.has_value(), after.retry.has_value());
    case RuleKind::kWholeMachine:
      return describe("whole_machine", "give jobs with RequiresWholeMachine a node to themselves",
                      before.whole_machine.has_value(), after.whole_machine.has_value());
  }
  std::unreachable();
}

}  // namespace

ConfigChange::ConfigChange(const Scenario& baseline, Scenario proposed) {
  const LayeredConfigs after = layer_configs(proposed);
  const PolicySettings proposed_policy = proposed.policy;
  baseline_ = replace_configuration(std::move(proposed), baseline);
  LayeredConfigs before = layer_configs(baseline_);
  add_knob_blocks(before.configs, after.configs);
  add_memory_block(before.configs, after.configs);
  add_rule_blocks(std::move(before.configs), proposed_policy);
}

void ConfigChange::add_knob_blocks(std::span<const Config> before, std::span<const Config> after) {
  std::set<std::string> names;
  for (size_t index = 0; index < after.size(); ++index)
    for (const Config* config : {&before[index], &after[index]})
      for (const std::string& name : config->get_assigned_names())
        if (before[index].get_unexpanded(name) != after[index].get_unexpanded(name)) names.insert(name);
  std::erase_if(
      names, [](const std::string& name) { return name == "MEMORY" || name.starts_with("LOCAL_CONFIG_"); });
  if (names.empty()) return;

  // A value that the real machines already have would change nothing there. In the replay it would only undo
  // an assumption, such as that the nodes have no cgroups.
  Scenario unassumed = baseline_;
  unassumed.replay.config = {};
  const std::vector<Config> site =
      baseline_.replay.config.scalar.empty() ? std::vector<Config>{} : layer_configs(unassumed).configs;
  const size_t central = after.size() - 1;
  std::map<HostRole, ConfigWriter> shared;
  std::vector<ConfigWriter> by_group(central);
  for (const std::string& name : names) {
    const HostRole hosts = get_host_role(after[central], name);
    const auto get_target = [&](size_t index) { return after[index].get_unexpanded(name); };
    const auto is_changed = [&](size_t index) {
      return get_target(index) != before[index].get_unexpanded(name) &&
             (site.empty() || get_target(index) != site[index].get_unexpanded(name));
    };
    const auto write_knob = [&](ConfigWriter& writer, size_t index) {
      writer.set_verbatim(name, format_new_value(name, before[index].get_unexpanded(name), get_target(index),
                                                 *baseline_.release));
      needs_startd_restart_ |= name.starts_with("SLOT_TYPE_") || name.starts_with("NUM_") ||
                               name == "RESERVED_MEMORY" || name == "BASE_CGROUP";
    };
    // Where the groups need different values, each gets its own after the shared one.
    const size_t reference = hosts == HostRole::kExecutePoint ? 0 : central;
    const auto groups = std::views::iota(size_t{0}, hosts == HostRole::kAccessPoint ? 0 : central);
    const bool is_uniform =
        std::ranges::all_of(groups, [&](size_t index) { return get_target(index) == get_target(reference); });
    const bool is_shared = hosts == HostRole::kExecutePoint
                               ? is_uniform && std::ranges::any_of(groups, is_changed)
                               : is_changed(central);
    if (is_shared) write_knob(shared[hosts], reference);
    for (const size_t index : groups)
      if (is_shared ? get_target(index) != get_target(reference) : is_changed(index))
        write_knob(by_group[index], index);
  }
  for (auto& [hosts, statements] : shared) blocks_.push_back({hosts, {}, "", std::move(statements)});
  add_execute_blocks("", by_group);
}

void ConfigChange::add_memory_block(std::span<const Config> before, std::span<const Config> after) {
  std::vector<GroupMemory> groups;
  std::vector<std::string> amounts;
  for (size_t index = 0; index < baseline_.groups.size(); ++index) {
    const condor::Hardware& hardware = baseline_.groups[index].hardware;
    const condor::MemorySettings memory = condor::read_memory_settings(after[index], hardware);
    GroupMemory& group = groups.emplace_back(hardware.name, hardware.get_detected_memory());
    // A change to RESERVED_MEMORY alone would be subtracted from whatever the real node detects.
    if (memory == condor::read_memory_settings(before[index], hardware)) continue;
    group.configured = memory.configured;
    amounts.push_back(fmt::format("{} MiB", (memory.configured - memory.reserved).count));
  }
  if (amounts.empty()) return;
  needs_startd_restart_ = true;
  blocks_.push_back(
      {HostRole::kExecutePoint,
       {},
       fmt::format("advertise {}, after RESERVED_MEMORY is subtracted.", fmt::join(amounts, ", ")),
       format_memory_setting(std::move(groups))});
}

// Rules depend on the other knobs, so they are derived from a pool that has read those.
void ConfigChange::add_rule_blocks(std::vector<Config> before, const PolicySettings& proposed) {
  const PolicySettings& current = baseline_.policy;
  const auto has_rules = [](const PolicySettings& policy) {
    return policy.hold_above || policy.retry || policy.whole_machine;
  };
  if (!has_rules(current) && !has_rules(proposed)) return;
  BuiltPool built = build_pool(make_installed_scenario(), {std::move(before), {}});
  std::vector<ConfigWriter> by_group(baseline_.groups.size());
  for (size_t index = 0; index < by_group.size(); ++index)
    for (const RuleChange& change : update_execute_point_rules(built.configs[index], current, proposed,
                                                               built.pool.groups[index].hardware))
      by_group[index].append(change.statements);
  add_execute_blocks(describe_rule(RuleKind::kWholeMachine, current, proposed), by_group);
  for (RuleChange& change : update_access_point_rules(built.configs.back(), current, proposed,
                                                      *baseline_.release, built.pool.groups))
    blocks_.push_back({HostRole::kAccessPoint,
                       {},
                       describe_rule(change.kind, current, proposed),
                       std::move(change.statements)});
}

void ConfigChange::add_execute_blocks(const std::string& description,
                                      std::span<const ConfigWriter> statements) {
  std::vector<ConfigBlock> blocks;
  for (size_t index = 0; index < statements.size(); ++index) {
    if (statements[index].empty()) continue;
    auto block = std::ranges::find(blocks, statements[index].get_text(),
                                   [](const ConfigBlock& entry) { return entry.statements.get_text(); });
    if (block == blocks.end())
      block = blocks.insert(block, {HostRole::kExecutePoint, {}, description, statements[index]});
    block->groups.push_back(baseline_.groups[index].hardware.name);
    if (block->groups.size() == statements.size()) block->groups.clear();
  }
  blocks_.append_range(blocks);
}

ConfigWriter ConfigChange::format_file() const {
  constexpr std::string_view kHostNames[] = {"Every machine", "Access point and central manager",
                                             "Execute points"};
  ConfigWriter file;
  for (const ConfigBlock& block : blocks_) {
    file.add_blank_line();
    file.add_comment(fmt::format("{}{}{}", kHostNames[std::to_underlying(block.hosts)],
                                 block.description.empty() ? "" : ", ", block.description));
    if (block.groups.empty()) file.append(block.statements);
    for (const std::string& group : block.groups) {
      file.add_comment(format_group_instruction(group));
      file.add_if_defined(format_group_macro(group), block.statements);
    }
  }
  return file;
}

Scenario ConfigChange::make_installed_scenario() const {
  Scenario scenario = baseline_;
  scenario.installed_config += format_file().get_text();
  return scenario;
}

}  // namespace headroom::io
