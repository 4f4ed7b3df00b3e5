#include "io/scenario/scenario.h"

namespace headroom::io {
namespace {

// ScenarioFile removes these keys before a point is read, so only an override can reach this.
void reject_override(const YamlNode& setting, Scenario&) {
  setting.throw_error("cannot be set by a variant or a sweep");
}

constexpr KeyDefinition<Scenario> kScenarioKeys[] = {
    {"name", "", "A title. By default the file's name.",
     [](const YamlNode& s, Scenario& t) { t.name = s.as_string(); }},
    {"pool", "", "A list of groups of like nodes.",
     [](const YamlNode& s, Scenario& t) { t.groups = read_groups(s); }},
    {"htcondor", "",
     "The release of the access point and central manager. By default the newest in the pool.",
     [](const YamlNode& s, Scenario& t) { t.release = &read_release(s); }},
    {"workload", "", "The jobs.",
     [](const YamlNode& s, Scenario& t) { t.workload = read_workload_settings(s); }},
    {"users", "", "Priorities, and what people do.", [](const YamlNode& s, Scenario& t) { t.users = s; }},
    {"policy", "", "HTCondor's configuration.",
     [](const YamlNode& s, Scenario& t) { read_keys(s, get_policy_keys(), t.policy); }},
    {"replay", "", "Assumptions that only make a replay of the site's records work; `import` writes them.",
     [](const YamlNode& s, Scenario& t) { read_keys(s, get_replay_keys(), t.replay); }},
    {"install", "", "Configuration files that every machine reads last, such as a recommended.config.",
     [](const YamlNode& s, Scenario& t) {
       if (!s.is_off()) t.installed_files = s.as_paths();
     }},
    {"variants", "", "Named sets of overrides. The first is the baseline.", reject_override},
    {"sweep", "", "Keys, each with a list of values or `{from, to, step}`. Crossed with the variants.",
     reject_override},
    {"sampling", "", "Takes only some `points` of the sweep, by the `method` `latin_hypercube` or `sobol`.",
     reject_override},
    {"requests", "", "A requests.csv from `size`, whose requests and retries replace the jobs' own.",
     [](const YamlNode& s, Scenario& t) {
       t.requests = s.is_off() ? "" : (s.as_string(), s.as_paths().front());
     }},
    {"growth", "", "The loads that `capacity` plans for, as `20%` more or as a multiple such as `1.2`.",
     [](const YamlNode& s, Scenario& t) { t.growth = s; }},
    {"search", "", "What `recommend` and `capacity` may change.",
     [](const YamlNode& s, Scenario& t) { t.search = s; }},
    {"goal", "", "The summary column to `maximize` or `minimize`.",
     [](const YamlNode& s, Scenario& t) { t.goal = s; }},
    {"limits", "", "Upper bounds on summary columns.", [](const YamlNode& s, Scenario& t) { t.limits = s; }},
    {"replications", "1", "Runs of each point.",
     [](const YamlNode& s, Scenario& t) { t.replications = static_cast<int>(s.as_integer(1, 100'000)); }},
    {"precision", "", "Add replications until each 95% interval is within this share of the baseline's mean.",
     [](const YamlNode& s, Scenario& t) { t.precision = s; }},
    {"max_replications", "100", "Where `precision` stops adding them.",
     [](const YamlNode& s, Scenario& t) { t.max_replications = static_cast<int>(s.as_integer(2, 100'000)); }},
    {"seed", "1", "Of every random draw.",
     [](const YamlNode& s, Scenario& t) {
       t.seed = static_cast<uint64_t>(s.as_integer(0, int64_t{1} << 53));
     }},
    {"until", "", "Stop at this time on the clock of `submit_s`. By default, when nothing more can happen.",
     [](const YamlNode& s, Scenario& t) {
       if (!s.is_off()) t.until = {s.as_duration(), s.origin};
     }},
    {"max_attempts", "",
     "A job started or held this often is given up as a loop: 100 by default, or 10,000 with `until`.",
     [](const YamlNode& s, Scenario& t) { t.max_attempts = static_cast<int>(s.as_integer(1, 60'000)); }},
};

void set_input_tracker(YamlNode& node, InputTracker& inputs) {
  node.inputs = &inputs;
  for (YamlNode& child : node.children) set_input_tracker(child, inputs);
}

}  // namespace

std::span<const KeyDefinition<Scenario>> get_scenario_keys() { return kScenarioKeys; }

Scenario read_scenario(YamlNode root, std::shared_ptr<InputTracker> inputs) {
  set_input_tracker(root, *inputs);
  Scenario scenario;
  scenario.inputs = std::move(inputs);
  read_keys(root, get_scenario_keys(), scenario);
  for (const char* required : {"pool", "workload"})
    if (!root.find(required)) root.throw_error(std::string("needs a `") + required + "`");
  // An empty group lets a sweep or a search add and remove a kind of node.
  std::erase_if(scenario.groups, [](const GroupSettings& group) { return group.hardware.count == 0; });
  if (!scenario.release)
    scenario.release = std::ranges::max(scenario.groups, {}, [](const GroupSettings& group) {
                         return group.hardware.release->version;
                       }).hardware.release;
  return scenario;
}

}  // namespace headroom::io
