#include "io/scenario/group_settings.h"

#include <fmt/format.h>

#include "io/text/text.h"

namespace headroom::io {
namespace {

template <class Row>
const Row& read_row(const YamlNode& setting, std::span<const Row> rows) {
  std::vector<std::string_view> names;
  for (const Row& row : rows) names.push_back(row.name);
  return rows[setting.as_enum_index(names)];
}

constexpr std::string_view kCgroups[] = {"none", "v1", "v2"};

constexpr KeyDefinition<GroupSettings> kGroupKeys[] = {
    {"name", "",
     "Nodes are NAME1, NAME2 and so on, or just NAME if there is one. The first group defaults to `node`.",
     [](const YamlNode& s, GroupSettings& t) { t.hardware.name = s.as_string(); }},
    {"count", "1", "Nodes in the group.",
     [](const YamlNode& s, GroupSettings& t) {
       t.hardware.count = static_cast<int>(s.as_integer(0, limits::kMaxNodeCount));
     }},
    {"cpus", "", "Cores in each node.",
     [](const YamlNode& s, GroupSettings& t) {
       t.hardware.cpus = static_cast<int>(s.as_integer(1, limits::kMaxCpuCount));
     }},
    {"memory", "", "RAM that jobs can use.",
     [](const YamlNode& s, GroupSettings& t) { t.hardware.machine.ram = s.as_memory(); }},
    {"system_memory", "0", "RAM that the node detects beyond `memory`, and that jobs cannot use.",
     [](const YamlNode& s, GroupSettings& t) { t.hardware.system_memory = sim::floor_mib(s.as_memory()); }},
    {"swap", "0", "Swap space.",
     [](const YamlNode& s, GroupSettings& t) { t.hardware.machine.swap = s.as_memory(); }},
    {"swap_speed", "100MiB", "What the swap device reads back in a second.",
     [](const YamlNode& s, GroupSettings& t) {
       t.hardware.machine.swap_kib_per_s = std::max(1.0, s.as_memory().to_double());
     }},
    {"platform", "alma9", "`alma9` or `sl7`: a kernel, a cgroup version and an HTCondor release.",
     [](const YamlNode& s, GroupSettings& t) {
       t.hardware.platform = &read_row(s, condor::get_platforms());
     }},
    {"htcondor", "", "Another release than the platform's.",
     [](const YamlNode& s, GroupSettings& t) { t.hardware.release = &read_release(s); }},
    {"cgroups", "", "`v1`, `v2` or `none`, in place of the platform's.",
     [](const YamlNode& s, GroupSettings& t) {
       t.hardware.cgroups = static_cast<condor::Cgroups>(s.as_enum_index(kCgroups));
     }},
    {"slots", "",
     "`partitionable`, or a number of equal static slots. By default as configured, or else partitionable.",
     [](const YamlNode& s, GroupSettings& t) {
       t.static_slots = {
           to_lower(s.as_string()) == "partitionable" ? 0 : static_cast<int>(s.as_integer(1, 100'000)),
           s.origin};
     }},
    {"speed", "1", "Jobs run this many times as fast.",
     [](const YamlNode& s, GroupSettings& t) { t.hardware.speed = s.as_number(0.001, 1000); }},
    {"start_delay", "0s", "From taking a slot to the program's start.",
     [](const YamlNode& s, GroupSettings& t) { t.hardware.start_delay = s.as_duration(); }},
    {"job_overhead", "0", "Added to each job's memory, as a container does.",
     [](const YamlNode& s, GroupSettings& t) { t.hardware.job_overhead = s.as_memory(); }},
    {"overcommit_memory", "0", "The kernel's `vm.overcommit_memory`: 0, 1 or 2.",
     [](const YamlNode& s, GroupSettings& t) {
       t.hardware.machine.overcommit = static_cast<kernel::Overcommit>(s.as_integer(0, 2));
     }},
    {"overcommit_ratio", "50", "The kernel's `vm.overcommit_ratio`, for mode 2.",
     [](const YamlNode& s, GroupSettings& t) {
       t.hardware.machine.overcommit_ratio = static_cast<double>(s.as_integer(0, 10'000));
     }},
    {"memory_high", "0",
     "Sets each job's `memory.high` to this share of its slot, which HTCondor itself never does.",
     [](const YamlNode& s, GroupSettings& t) { t.hardware.memory_high = s.as_number(0, 100); }},
    {"cost", "1", "Of one node.",
     [](const YamlNode& s, GroupSettings& t) { t.hardware.cost = s.as_number(0, 1e12); }},
    {"policy", "", "This group's own execute-side policy, applied after the scenario's.",
     [](const YamlNode& s, GroupSettings& t) { read_keys(s, get_policy_keys(), t.policy); }},
    {"replay", "", "This group's own assumptions for the replay.",
     [](const YamlNode& s, GroupSettings& t) { read_keys(s, get_replay_keys(), t.replay); }},
};

void reject_access_point_keys(const YamlNode& group) {
  for (const std::string section : {"policy", "replay"}) {
    const YamlNode* keys = group.find(section);
    for (const char* key :
         {"default_request_memory", "hold_above", "retry", "whole_machine", "skip_transforms"})
      if (const YamlNode* found = keys ? keys->find(key) : nullptr)
        found->throw_error(fmt::format("applies to the whole pool; move it to the top-level `{}`", section));
  }
}

}  // namespace

std::span<const KeyDefinition<GroupSettings>> get_group_keys() { return kGroupKeys; }

const condor::Release& read_release(const YamlNode& setting) {
  // YAML users write 9 for 9.0.
  for (const std::string& name : {setting.as_string(), setting.as_string() + ".0"})
    if (const condor::Release* release = condor::find_release(name)) return *release;
  const bool is_version =
      std::ranges::count(setting.as_string(), '.') == 2 || setting.as_string().starts_with("25.");
  if (const condor::Release* release = condor::find_release_of_version(setting.as_string());
      release && is_version)
    return *release;
  return read_row(setting, condor::get_releases());
}

std::string get_group_name(const YamlNode& group, size_t index) {
  const YamlNode* name = group.find("name");
  return name ? name->as_string() : index == 0 ? "node" : fmt::format("group{}-", index + 1);
}

std::vector<GroupSettings> read_groups(const YamlNode& list) {
  if (list.get_items().size() > limits::kMaxGroupCount)
    list.throw_error(
        fmt::format("has more than {} groups; merge identical groups with `count`", limits::kMaxGroupCount));
  std::vector<GroupSettings> groups;
  for (const YamlNode& item : list.get_items()) {
    GroupSettings group;
    group.origin = item.origin;
    group.hardware.name = get_group_name(item, groups.size());
    read_keys(item, get_group_keys(), group);
    reject_access_point_keys(item);
    if (!item.find("cpus") || !item.find("memory"))
      item.throw_error("needs `cpus` and `memory` for each group of nodes");
    if (group.hardware.machine.ram < sim::to_kib(sim::Mib{1}))
      item.find("memory")->throw_error("must be at least 1MiB");
    if (std::ranges::contains(
            groups, group.hardware.name,
            [](const GroupSettings& other) -> const std::string& { return other.hardware.name; }))
      item.throw_error(fmt::format("has two groups named `{}`; rename one", group.hardware.name));
    if (!group.hardware.release)
      group.hardware.release = condor::find_release(group.hardware.platform->release);
    groups.push_back(std::move(group));
  }
  if (std::ranges::all_of(groups, [](const GroupSettings& group) { return group.hardware.count == 0; }))
    list.throw_error("has no nodes");
  return groups;
}

}  // namespace headroom::io
