#include "io/scenario/user_settings.h"

#include <fmt/format.h>

namespace headroom::io {
namespace {

using CompiledUserConfig = Compiled<condor::UserConfig>;
using CompiledHoldResponse = Compiled<condor::HoldResponse>;
using CompiledAction = Compiled<condor::UserAction>;

classad::Expr compile_expression(const YamlNode& setting, classad::Arena& arena) {
  try {
    return classad::parse_expression(setting.as_string(), arena);
  } catch (const classad::SyntaxError& error) {
    setting.throw_error(fmt::format("is not a ClassAd expression: {}", error.what()));
  }
}

constexpr KeyDefinition<CompiledHoldResponse> kHoldResponseKeys[] = {
    {"after", "4h", "How long the owner takes to notice.",
     [](const YamlNode& s, CompiledHoldResponse& t) { t.value.delay = s.as_duration(); }},
    {"multiply_request", "2", "The owner multiplies the request by this, and releases the job.",
     [](const YamlNode& s, CompiledHoldResponse& t) { t.value.request_factor = s.as_number(1, 1000); }},
    {"give_up", "0", "The chance, at each hold, that the owner leaves the job held for good.",
     [](const YamlNode& s, CompiledHoldResponse& t) { t.value.abandon_probability = s.as_number(0, 1); }},
    {"only", "", "An expression that selects the jobs whose owners react.",
     [](const YamlNode& s, CompiledHoldResponse& t) { t.value.condition = compile_expression(s, t.arena); }},
};

constexpr std::string_view kActionKinds[] = {"edit", "hold", "release", "vacate", "remove", "drain"};

constexpr KeyDefinition<CompiledAction> kActionKeys[] = {
    {"at", "", "When, on the clock of `submit_s`.",
     [](const YamlNode& s, CompiledAction& t) { t.value.time = s.as_duration(); }},
    {"do", "edit", "`edit`, `hold`, `release`, `vacate`, `remove` or `drain`.",
     [](const YamlNode& s, CompiledAction& t) {
       t.value.kind = static_cast<condor::UserAction::Kind>(s.as_enum_index(kActionKinds));
     }},
    {"jobs", "", "A job id, or a list of them.",
     [](const YamlNode& s, CompiledAction& t) {
       for (const YamlNode& id : s.get_items()) t.value.job_ids.push_back(id.as_string());
     }},
    {"where", "", "An expression that selects jobs or, for `drain`, slots.",
     [](const YamlNode& s, CompiledAction& t) { t.value.constraint = compile_expression(s, t.arena); }},
    {"set", "", "Job attributes to edit first, as a map of names to expressions.",
     [](const YamlNode& s, CompiledAction& t) {
       for (const YamlNode& edit : s.get_entries())
         t.value.edits.set(classad::hash_name(edit.key),
                           classad::to_attribute_value(compile_expression(edit, t.arena)));
     }},
};

void read_hold_response(const YamlNode& setting, CompiledUserConfig& user_config) {
  if (setting.is_off()) return;
  CompiledHoldResponse hold_response{{}, user_config.arena};
  read_keys(setting, get_hold_response_keys(), hold_response);
  user_config.value.on_hold = hold_response.value;
}

void read_actions(const YamlNode& list, CompiledUserConfig& user_config) {
  for (const YamlNode& item : list.get_items()) {
    CompiledAction action{{}, user_config.arena};
    read_keys(item, get_action_keys(), action);
    if (!item.find("at") || (!item.find("jobs") && !item.find("where")))
      item.throw_error("needs `at`, and `jobs` or `where`, in each action");
    if (action.value.kind == condor::UserAction::Kind::kEdit && action.value.edits.empty())
      item.throw_error("needs `do` or `set` in each action");
    if (action.value.kind == condor::UserAction::Kind::kDrain && (item.find("jobs") || item.find("set")))
      item.throw_error("drains nodes by `where` alone");
    action.value.location = item.origin;
    std::ranges::sort(action.value.job_ids);
    user_config.value.actions.push_back(std::move(action.value));
  }
}

constexpr KeyDefinition<CompiledUserConfig> kUserKeys[] = {
    {"priority_factors", "", "A map of owners, or `group.owner`, to priority factors. Larger is worse.",
     [](const YamlNode& s, CompiledUserConfig& t) {
       for (const YamlNode& entry : s.get_entries())
         t.value.priority_factors[entry.key] = entry.as_number(1e-3, 1e15);
     }},
    {"on_hold", "", "What owners do about held jobs. By default nobody reacts.", read_hold_response},
    {"actions", "", "A list of commands that someone runs at set times.", read_actions},
};

}  // namespace

std::span<const KeyDefinition<CompiledUserConfig>> get_user_keys() { return kUserKeys; }
std::span<const KeyDefinition<CompiledHoldResponse>> get_hold_response_keys() { return kHoldResponseKeys; }
std::span<const KeyDefinition<CompiledAction>> get_action_keys() { return kActionKeys; }

condor::UserConfig read_user_config(const YamlNode& map, classad::Arena& arena) {
  CompiledUserConfig user_config{{}, arena};
  read_keys(map, get_user_keys(), user_config);
  return std::move(user_config.value);
}

}  // namespace headroom::io
