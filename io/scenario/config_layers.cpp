#include "io/scenario/config_layers.h"

#include <fmt/format.h>

#include <cmath>

#include "io/condor/group_macro.h"

namespace headroom::io {
namespace {

void set_knob(Config& config, std::string_view name, std::string_view value,
              const sim::SourceLocation& origin) {
  ConfigWriter writer;
  writer.set_verbatim(name, value);
  config.read(writer, origin);
}

void read_inline_config(Config& config, const YamlNode& text) {
  config.read(SourceLines(text.scalar, text.origin, false), text.directory);
}

void read_replay_defaults(Config& config, const ReplaySettings& replay) {
  if (const auto& key = replay.default_request_memory)
    set_knob(config, "JOB_DEFAULT_REQUESTMEMORY", key->value, key->origin);
  if (const auto& key = replay.enforcement)
    set_knob(config, "CGROUP_MEMORY_LIMIT_POLICY", key->value, key->origin);
  read_inline_config(config, replay.config);
}

// `group` is null for the central services.
Config read_site_config(const Scenario& scenario, const GroupSettings* group) {
  const condor::Hardware& hardware = (group ? *group : scenario.groups.front()).hardware;
  Config config(group ? *hardware.release : *scenario.release, hardware.cpus, hardware.get_detected_memory(),
                scenario.inputs);
  config.set_daemon_role(group ? condor::KnobRole::kExecute : condor::KnobRole::kCentral);
  read_replay_defaults(config, scenario.replay);
  std::map<std::string, std::string> skipped_knobs = scenario.replay.skipped_knobs, earlier_values;
  if (group) {
    config.define_macro(format_group_macro(hardware.name));
    read_replay_defaults(config, group->replay);
    skipped_knobs.insert_range(group->replay.skipped_knobs);
  }
  for (const auto& [name, value] : skipped_knobs) earlier_values[name] = config.get_unexpanded(name);
  config.read_files(scenario.policy.config_files);
  for (const auto& [name, value] : skipped_knobs)
    if (config.get_unexpanded(name) == value) set_knob(config, name, earlier_values[name], {});
  read_inline_config(config, scenario.policy.config);
  return config;
}

// Sets MEMORY in terms of the RAM that jobs can use.
class MemoryKnob {
 public:
  MemoryKnob(const condor::Hardware& hardware, const Config& site)
      : usable_(sim::floor_mib(hardware.machine.ram)),
        reserved_(std::min(hardware.system_memory, condor::read_memory_settings(site, hardware).reserved)) {}

  void set_overcommit(Config& config, double overcommit, const sim::SourceLocation& origin) const {
    set_knob(config, "MEMORY",
             std::to_string(std::llround(usable_.to_double() * overcommit) + reserved_.count), origin);
  }

 private:
  sim::Mib usable_;
  sim::Mib reserved_;  // HTCondor subtracts this from MEMORY, though `usable_` already excludes it.
};

void read_execute_shorthands(Config& config, const PolicySettings& policy, const MemoryKnob& memory) {
  if (const auto& key = policy.enforcement) {
    set_knob(config, "CGROUP_MEMORY_LIMIT_POLICY", key->value, key->origin);
    if (key->value != "none" && !config.find("BASE_CGROUP"))
      set_knob(config, "BASE_CGROUP", "htcondor", key->origin);
  }
  if (const auto& key = policy.overcommit) memory.set_overcommit(config, key->value, key->origin);
  if (const auto& key = policy.reserved_memory)
    set_knob(config, "RESERVED_MEMORY", std::to_string(key->value.count), key->origin);
}

// Replaces any previously configured slot layout.
void read_slot_layout(Config& config, const Located<int>& static_slots) {
  ConfigWriter writer;
  for (const std::string& name : config.get_assigned_names())
    if (name.contains("NUM_SLOTS_TYPE_")) writer.set_knob(name, "0");
  writer.add_statement(static_slots.value == 0
                           ? "use FEATURE : PartitionableSlot"
                           : fmt::format("use FEATURE : StaticSlots(1, {})", static_slots.value));
  config.read(writer, static_slots.origin);
}

void add_central_knob_warnings(const Config& shared, const Config& group_config, const std::string& group,
                               std::vector<condor::Warning>& warnings) {
  for (const std::string& name : group_config.get_assigned_names()) {
    const auto entry = group_config.get_defaults().find(name);
    if (entry == group_config.get_defaults().end() || entry->second.role != condor::KnobRole::kCentral ||
        name == "DAEMON_LIST")
      continue;
    const auto knob = group_config.find(name);
    if (knob && !knob->is_default && knob->text != shared.find(name).value_or(condor::Knob{}).text)
      warnings.push_back(
          {knob->location,
           fmt::format("{} does nothing on execute points such as {}; set it in the top-level policy", name,
                       group)});
  }
}

Config layer_execute_config(const Scenario& scenario, const GroupSettings& group,
                            std::vector<condor::Warning>& warnings) {
  Config config = read_site_config(scenario, &group);
  const MemoryKnob memory(group.hardware, config);
  if (group.hardware.system_memory.count > 0 && !config.find("MEMORY"))
    memory.set_overcommit(config, 1, group.origin);
  read_execute_shorthands(config, scenario.policy, memory);
  if (!group.policy.config_files.empty() || !group.policy.config.scalar.empty()) {
    const Config shared = config;
    config.read_files(group.policy.config_files);
    read_inline_config(config, group.policy.config);
    add_central_knob_warnings(shared, config, group.hardware.name, warnings);
  }
  read_execute_shorthands(config, group.policy, memory);
  if (group.static_slots) read_slot_layout(config, *group.static_slots);
  return config;
}

}  // namespace

LayeredConfigs layer_configs(const Scenario& scenario) {
  LayeredConfigs layered;
  for (const GroupSettings& group : scenario.groups)
    layered.configs.push_back(layer_execute_config(scenario, group, layered.warnings));
  Config& central = layered.configs.emplace_back(read_site_config(scenario, nullptr));
  if (const auto& key = scenario.policy.default_request_memory)
    set_knob(central, "JOB_DEFAULT_REQUESTMEMORY", key->value, key->origin);
  return layered;
}

}  // namespace headroom::io
