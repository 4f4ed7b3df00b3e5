#include "io/import/anonymize_knobs.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/anonymize/public_words.h"
#include "io/text/text.h"

namespace headroom::io::trace {
namespace {

using KnobSyntax = SimulatedKnob::Syntax;

// A knob that lists names, and the knobs that each name has.
struct KnobFamily {
  std::string_view list, prefixes, suffixes;
};

constexpr KnobFamily kKnobFamilies[] = {
    {"GROUP_NAMES",
     "GROUP_QUOTA_ GROUP_QUOTA_DYNAMIC_ GROUP_ACCEPT_SURPLUS_ GROUP_AUTOREGROUP_ GROUP_PRIO_FACTOR_", ""},
    {"JOB_TRANSFORM_NAMES", "JOB_TRANSFORM_", ""},
    {"SUBMIT_REQUIREMENT_NAMES", "SUBMIT_REQUIREMENT_", "_REASON _IS_WARNING"},
    {"SYSTEM_PERIODIC_HOLD_NAMES", "SYSTEM_PERIODIC_HOLD_", "_REASON _SUBCODE"},
    {"SYSTEM_PERIODIC_RELEASE_NAMES", "SYSTEM_PERIODIC_RELEASE_", "_REASON _SUBCODE"},
    {"SYSTEM_PERIODIC_REMOVE_NAMES", "SYSTEM_PERIODIC_REMOVE_", "_REASON _SUBCODE"},
    {"SYSTEM_PERIODIC_VACATE_NAMES", "SYSTEM_PERIODIC_VACATE_", "_REASON _SUBCODE"}};

constexpr std::string_view kAttributeLists = "STARTD_ATTRS STARTD_EXPRS SUBMIT_ATTRS SUBMIT_EXPRS";
constexpr std::string_view kDaemonNames = "STARTD STARTER SCHEDD SUBMIT NEGOTIATOR DEFRAG";

bool is_simulated_knob(const Config& config, const std::string& name) {
  if (is_generated_name(name)) return true;
  const auto entry = config.get_defaults().find(name);
  return entry != config.get_defaults().end() && entry->second.role <= condor::KnobRole::kCentral &&
         name != "USER_JOB_WRAPPER";
}

bool is_name_list(std::string_view name) {
  return name == "BASE_CGROUP" || std::ranges::contains(kKnobFamilies, name, &KnobFamily::list);
}

// The rest of `name` after `prefix` and a number, if it starts so.
std::optional<std::string_view> strip_numbered_prefix(std::string_view name, std::string_view prefix) {
  const size_t end = std::min(name.find_first_not_of("0123456789", prefix.size()), name.size());
  return name.starts_with(prefix) && end > prefix.size() ? std::optional(name.substr(end)) : std::nullopt;
}

// `NAME` of `SLOT2_NAME` or `SLOT_TYPE_1_NAME`.
std::string strip_slot_prefix(const std::string& name) {
  for (const char* prefix : {"SLOT", "SLOT_TYPE_"})
    if (const auto rest = strip_numbered_prefix(name, prefix); rest && rest->starts_with('_'))
      return std::string(rest->substr(1));
  return name;
}

bool is_slot_layout_knob(const std::string& name) {
  const auto rest = strip_numbered_prefix(name, "SLOT_TYPE_");
  return rest == "" || rest == "_PARTITIONABLE" || strip_numbered_prefix(name, "NUM_SLOTS_TYPE_") == "";
}

// Expands macros as one daemon does, but keeps the references that a scenario can change.
class PartialExpander {
 public:
  PartialExpander(const Config& config, std::string daemon) : config_(config), daemon_(std::move(daemon)) {}

  std::string expand_knob(const std::string& name, KnobSyntax syntax) const {
    // Expanding in full first rejects cycles and oversized values.
    const std::optional<condor::Knob> knob = config_.find(name, daemon_);
    if (!knob) return "";
    return std::string(trim(
        syntax == KnobSyntax::kNames ? knob->text : expand(config_.get_macros().find(name, daemon_)->text)));
  }

 private:
  std::string expand_fully(std::string_view text) const {
    return config_.get_macros().expand(text, {}, daemon_);
  }

  std::string expand(std::string_view text) const {
    std::string result;
    bool is_quoted = false;
    while (!text.empty()) {
      const size_t open =
          text[0] != '$' ? 0 : std::ranges::find_if_not(text.substr(1), is_function_character) - text.begin();
      const size_t close = open > 0 && text.substr(open).starts_with('(')
                               ? find_closing_parenthesis(text, open)
                               : std::string_view::npos;
      const bool is_escape = text.starts_with("$$") || text.starts_with("\\\"");
      const size_t length = close != std::string_view::npos ? close + 1 : is_escape ? 2 : 1;
      const std::string_view token = text.substr(0, length);
      is_quoted ^= token == "\"";
      if (close == std::string_view::npos) {
        result += token;
      } else {
        const std::optional<std::string> partial =
            is_quoted
                ? std::nullopt
                : expand_call(to_upper(text.substr(1, open - 1)), text.substr(open + 1, close - open - 1));
        result += partial ? *partial : expand_fully(token);
      }
      text.remove_prefix(length);
    }
    return result;
  }

  // Returns nullopt if the call contains no reference to keep.
  std::optional<std::string> expand_call(const std::string& function, std::string_view argument_text) const {
    if (function.empty()) return expand_reference(argument_text);
    if (function != "INT" && function != "REAL" && function != "EVAL") return std::nullopt;
    const std::vector<std::string> arguments = split_outside_brackets(argument_text, ',');
    if (arguments.empty() || (arguments.size() > 1 && arguments[1] != "%d")) return std::nullopt;
    const std::string body =
        expand(config_.get_macros().find(arguments[0], daemon_) ? "$(" + arguments[0] + ")" : arguments[0]);
    return body.contains("$(") ? std::optional(fmt::format("${}({})", function, body)) : std::nullopt;
  }

  std::optional<std::string> expand_reference(std::string_view argument_text) const {
    const size_t colon = argument_text.starts_with('$') ? std::string_view::npos : argument_text.find(':');
    const std::string name = to_upper(expand_fully(argument_text.substr(0, colon)));
    const Macros::Definition* definition = config_.get_macros().find(name, daemon_);
    const bool is_set = definition && !definition->text.empty();
    const bool is_detected = name.starts_with("DETECTED_") && is_public_identifier(name);
    if (is_detected || (is_simulated_knob(config_, name) && !is_name_list(name)))
      return fmt::format("$({}{})", name,
                         colon == std::string_view::npos ? "" : expand(argument_text.substr(colon)));
    if (is_set) return expand(definition->text);
    return colon == std::string_view::npos ? std::nullopt
                                           : std::optional(expand(argument_text.substr(colon + 1)));
  }

  static bool is_function_character(char character) {
    return absl::ascii_isalpha(character) || character == '_';
  }

  const Config& config_;
  std::string daemon_;
};

// The names that any daemon finds in the knob `list`.
std::set<std::string> get_listed_names(const Config& config, const std::string& list) {
  std::set<std::string> names;
  for (const std::string& daemon : split(kDaemonNames, " "))
    for (const std::string& name : split(config.find(list, daemon).value_or(condor::Knob{}).text, ", \t\n"))
      names.insert(to_upper(name.substr(name.starts_with('+') ? 1 : 0)));
  return names;
}

// The allow-list, without values.
std::set<SimulatedKnob> list_allowed_knobs(const Config& config) {
  std::set<SimulatedKnob> knobs;
  for (const auto& [name, entry] : config.get_defaults())
    if (is_simulated_knob(config, name))
      knobs.insert({.daemon = "",
                    .prefix = name,
                    .syntax = is_name_list(name) ? KnobSyntax::kNames : KnobSyntax::kCode});
  for (const KnobFamily& family : kKnobFamilies) {
    std::vector<std::string> suffixes = split(family.suffixes, " ");
    suffixes.emplace_back();
    for (const std::string& name : get_listed_names(config, std::string(family.list)))
      for (const std::string& prefix : split(family.prefixes, " "))
        for (const std::string& suffix : suffixes) knobs.insert({"", prefix, name, suffix});
    for (const std::string& suffix : suffixes)
      if (family.list.starts_with("SYSTEM_") && !suffix.empty())
        knobs.insert({"", std::string(family.prefixes) + suffix.substr(1)});
  }
  std::vector<std::string> assigned = config.get_assigned_names();
  for (std::string& name : assigned) name.erase(0, name.find('.') + 1);
  std::set<std::string> attributes;
  for (const std::string& name : assigned)
    if (std::ranges::contains(split(kAttributeLists, " "), strip_slot_prefix(name)))
      attributes.insert_range(get_listed_names(config, name));
  for (const std::string& name : assigned)
    if (const std::string base = strip_slot_prefix(name);
        is_slot_layout_knob(name) || attributes.contains(base) || is_generated_name(name) ||
        (base != name && is_simulated_knob(config, base)))
      knobs.insert({"", name});
  return knobs;
}

}  // namespace

std::vector<SimulatedKnob> get_simulated_knobs(const Config& config, const condor::Release& release) {
  const Config unchanged(release, 1, sim::Mib{1});
  const std::vector<std::string> assigned = config.get_assigned_names(), daemons = split(kDaemonNames, " ");
  std::vector<SimulatedKnob> knobs;
  for (SimulatedKnob knob : list_allowed_knobs(config)) {
    const std::string name = knob.prefix + knob.site_name + knob.suffix;
    const std::string default_value = PartialExpander(unchanged, "").expand_knob(name, knob.syntax);
    knob.value = PartialExpander(config, "").expand_knob(name, knob.syntax);
    const bool is_assigned = std::ranges::binary_search(assigned, name);
    knob.is_indirect_default = is_assigned && !knob.value.empty() &&
                               to_lower(knob.value) == to_lower(default_value) &&
                               !config.find(name)->is_default;
    if (is_assigned || knob.value != default_value) knobs.push_back(knob);
    for (const std::string& daemon : daemons)
      if (std::string value = PartialExpander(config, daemon).expand_knob(name, knob.syntax);
          value != knob.value)
        knobs.push_back({daemon, knob.prefix, knob.site_name, knob.suffix, knob.syntax, std::move(value)});
  }
  return knobs;
}

}  // namespace headroom::io::trace
