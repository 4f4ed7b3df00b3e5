#pragma once

#include "io/scenario/group_settings.h"
#include "io/scenario/workload_settings.h"

namespace headroom::io {

// One point of a scenario file, with its variant and sweep overrides applied.
struct Scenario {
  std::shared_ptr<InputTracker> inputs;  // Opens the files that the scenario names.
  std::string name;
  std::vector<GroupSettings> groups;
  const condor::Release* release = nullptr;  // Of the access point and the central manager.
  WorkloadSettings workload;
  PolicySettings policy;
  ReplaySettings replay;
  std::vector<std::filesystem::path> installed_files;  // Every machine reads these last,
  std::string installed_config;                        // and then this generated text, which no key sets.
  YamlNode users;
  int replications = 1;
  YamlNode precision;
  int max_replications = 100;
  std::filesystem::path requests;
  uint64_t seed = 1;
  OptionalLocated<sim::Time> until;
  std::optional<int> max_attempts;

  // For the commands that search.
  YamlNode search, goal, limits, growth;
};

std::span<const KeyDefinition<Scenario>> get_scenario_keys();

Scenario read_scenario(YamlNode root, std::shared_ptr<InputTracker> inputs);

}  // namespace headroom::io
