#include "io/scenario/scenario_schema.h"

#include "io/scenario/class_settings.h"
#include "io/scenario/scenario_file.h"
#include "io/scenario/user_settings.h"
#include "io/text/text.h"

namespace headroom::io {
namespace {

using Nesting = KeySchema::Nesting;

// A key declares no type, so probe its reader with a sample value of each type.
template <class Target>
ValueTypes probe_value_types(const KeyDefinition<Target>& key, const Target& initial_target) {
  const auto accepts = [&](const std::string& yaml) {
    try {
      Target target = initial_target;
      key.read(YamlNode::parse_text(yaml, {}), target);
      return true;
    } catch (const sim::InputError&) {
      return false;
    }
  };
  ValueTypes value_types{.any_text = accepts(".") || accepts("(expression)") || accepts("request_cpus = 1"),
                         .number = accepts("1") || accepts("2") || accepts("25"),
                         .number_with_unit = accepts("2GiB") || accepts("2h"),
                         .list = accepts("[.]"),
                         .map = accepts("{mean: 2}"),
                         .words = {}};
  // The help text lists a key's enumerated values in backquotes.
  for (const std::string& word : split(std::string(key.help) + "`true`false`yes`no`on`off`none`never", "`"))
    if (word.find_first_of(" .,:") == std::string::npos && !std::ranges::contains(value_types.words, word) &&
        accepts(word))
      value_types.words.push_back(word);
  return value_types;
}

template <class Target>
std::vector<KeySchema> build_key_schemas(std::span<const KeyDefinition<Target>> keys,
                                         const Target& initial_target = {}) {
  std::vector<KeySchema> schemas;
  for (const KeyDefinition<Target>& key : keys)
    schemas.push_back({std::string(key.name),
                       key.default_text,
                       key.help,
                       probe_value_types(key, initial_target),
                       Nesting::kMap,
                       {}});
  return schemas;
}

KeySchema& add_section(KeySchema& parent, std::string_view name, std::vector<KeySchema> keys,
                       Nesting nesting = Nesting::kMap) {
  KeySchema& section = *std::ranges::find(parent.keys, name, &KeySchema::name);
  section.keys = std::move(keys);
  section.nesting = nesting;
  // Sections that are parsed later accept every sample here. Only an enumerated value can replace a section.
  section.value_types = {.words = section.value_types.any_text ? std::vector<std::string>{}
                                                               : section.value_types.words};
  return section;
}

void add_policy_sections(KeySchema& parent) {
  KeySchema& policy = add_section(parent, "policy", build_key_schemas(get_policy_keys()));
  add_section(policy, "retry", build_key_schemas(get_retry_keys()));
  add_section(policy, "whole_machine", build_key_schemas(get_whole_machine_keys()));
  add_section(parent, "replay", build_key_schemas(get_replay_keys()));
}

}  // namespace

KeySchema build_scenario_schema() {
  KeySchema scenario;
  scenario.keys = build_key_schemas(get_scenario_keys());
  add_policy_sections(scenario);
  add_policy_sections(add_section(scenario, "pool", build_key_schemas(get_group_keys()), Nesting::kList));
  add_section(scenario, "sampling", build_key_schemas(get_sampling_keys()));

  KeySchema& workload = add_section(scenario, "workload", build_key_schemas(get_workload_keys()));
  add_section(workload, "classes", build_key_schemas(get_class_keys()), Nesting::kNamed);
  add_section(workload, "spikes", build_key_schemas(get_spike_keys()));

  classad::Arena arena;
  KeySchema& users = add_section(scenario, "users", build_key_schemas(get_user_keys(), {{}, arena}));
  add_section(users, "on_hold", build_key_schemas(get_hold_response_keys(), {{}, arena}));
  add_section(users, "actions", build_key_schemas(get_action_keys(), {{}, arena}), Nesting::kList);
  return scenario;
}

}  // namespace headroom::io
