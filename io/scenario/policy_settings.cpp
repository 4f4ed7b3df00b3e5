#include "io/scenario/policy_settings.h"

#include <cmath>

#include "io/text/quantities.h"
#include "io/text/text.h"

namespace headroom::io {
namespace {

constexpr std::string_view kEnforcements[] = {"none", "soft", "hard"};

constexpr KeyDefinition<Retry> kRetryKeys[] = {
    {"factor", "", "Multiply the request by this at each retry; 2 if `add` is not given either.",
     [](const YamlNode& s, Retry& t) { t.factor = s.as_number(1.01, 100); }},
    {"add", "", "Add this at each retry.",
     [](const YamlNode& s, Retry& t) { t.add = std::max(sim::ceil_mib(s.as_memory()), sim::Mib{1}); }},
    {"max", "",
     "The largest request; by default the pool's largest slot. A job that fails with it stays held.",
     [](const YamlNode& s, Retry& t) { t.max = sim::ceil_mib(s.as_memory()); }},
};

constexpr KeyDefinition<WholeMachine> kWholeMachineKeys[] = {
    {"max_suspension", "2h", "After this long suspended, the job goes back to the queue.",
     [](const YamlNode& s, WholeMachine& t) { t.max_suspension = s.as_duration(); }},
};

// `true` takes the defaults.
template <class T>
OptionalLocated<T> read_section(const YamlNode& setting, std::span<const KeyDefinition<T>> keys) {
  if (setting.is_off() || (setting.kind == YamlNode::Kind::kScalar && !setting.as_bool()))
    return std::nullopt;
  T section;
  read_keys(setting.kind == YamlNode::Kind::kScalar ? YamlNode{} : setting, keys, section);
  return {{section, setting.origin}};
}

void read_retry(const YamlNode& setting, PolicySettings& target) {
  target.retry = read_section(setting, get_retry_keys());
  if (target.retry && target.retry->value.factor && target.retry->value.add)
    setting.throw_error("takes `factor` or `add`, not both");
}

constexpr KeyDefinition<PolicySettings> kPolicyKeys[] = {
    {"default_request_memory", "", "The request of jobs that give none: an amount, or an expression in MiB.",
     [](const YamlNode& s, PolicySettings& t) { t.default_request_memory = {read_request(s), s.origin}; }},
    {"enforcement", "", "The kernel's limit on each job: `none`, `soft` or `hard`. By default the release's.",
     [](const YamlNode& s, PolicySettings& t) { t.enforcement = {read_enforcement(s), s.origin}; }},
    {"hold_above", "", "Hold a running job whose MemoryUsage exceeds this multiple of its request.",
     [](const YamlNode& s, PolicySettings& t) {
       if (!s.is_off()) t.hold_above = {s.as_number(0.01, 1e6), s.origin};
     }},
    {"overcommit", "", "Advertise this multiple of the RAM that jobs can use.",
     [](const YamlNode& s, PolicySettings& t) { t.overcommit = {s.as_number(0.01, 100), s.origin}; }},
    {"reserved_memory", "", "Advertise this much less.",
     [](const YamlNode& s, PolicySettings& t) {
       t.reserved_memory = {sim::ceil_mib(s.as_memory()), s.origin};
     }},
    {"retry", "", "Release a job after a memory hold, with a larger request.", read_retry},
    {"whole_machine", "", "Give jobs with `+RequiresWholeMachine = True` a node to themselves.",
     [](const YamlNode& s, PolicySettings& t) {
       t.whole_machine = read_section(s, get_whole_machine_keys());
     }},
    {"ulimit", "", "Options of a `ulimit` in the job wrapper, in KiB, such as `-d 1000000`.",
     [](const YamlNode& s, PolicySettings& t) {
       if (!s.is_off()) t.ulimit = {s.as_string(), s.origin};
     }},
    {"config_files", "", "HTCondor configuration files or directories, read in order.",
     [](const YamlNode& s, PolicySettings& t) { t.config_files = s.as_paths(); }},
    {"config", "", "More configuration, read after the files.",
     [](const YamlNode& s, PolicySettings& t) { t.config = (s.as_string(), s); }},
    {"ignore", "", "Knobs and submit commands that are not simulated, and that the run may go ahead without.",
     [](const YamlNode& s, PolicySettings& t) {
       for (const YamlNode& item : s.get_items()) t.ignored_knobs.push_back(to_upper(item.as_string()));
     }},
};

}  // namespace

// The value is inserted into configuration, where a line break or a macro could define other knobs.
std::string read_request(const YamlNode& setting) {
  if (parse_mib(setting.as_string())) return std::to_string(sim::ceil_mib(setting.as_memory()).count);
  const bool is_expression = setting.scalar.find_first_of("(*+/?") != std::string::npos &&
                             setting.scalar.find_first_of("\n\r$\\") == std::string::npos;
  if (!is_expression)
    setting.throw_error(
        "must be an amount of memory such as 2000MiB, or a one-line expression in MiB such as `2000 * "
        "RequestCpus`");
  return setting.scalar;
}

std::string read_enforcement(const YamlNode& setting) {
  return std::string(kEnforcements[setting.as_enum_index(kEnforcements)]);
}

std::span<const KeyDefinition<PolicySettings>> get_policy_keys() { return kPolicyKeys; }
std::span<const KeyDefinition<Retry>> get_retry_keys() { return kRetryKeys; }
std::span<const KeyDefinition<WholeMachine>> get_whole_machine_keys() { return kWholeMachineKeys; }

}  // namespace headroom::io
