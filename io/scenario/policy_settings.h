#pragma once

#include <optional>

#include "io/scenario/yaml_node.h"

namespace headroom::io {

// A policy shorthand's value and its source location.
template <class T>
struct Located {
  T value;
  sim::SourceLocation origin;
};
template <class T>
using OptionalLocated = std::optional<Located<T>>;

struct Retry {
  std::optional<double> factor;
  std::optional<sim::Mib> add, max;
};

struct WholeMachine {
  sim::Duration max_suspension{};
};

struct PolicySettings {
  std::vector<std::filesystem::path> config_files;
  YamlNode config;
  std::vector<std::string> ignored_knobs;

  // For the access point.
  OptionalLocated<std::string> default_request_memory;
  OptionalLocated<double> hold_above;
  OptionalLocated<Retry> retry;

  // For execute points.
  OptionalLocated<std::string> enforcement;
  OptionalLocated<double> overcommit;
  OptionalLocated<sim::Mib> reserved_memory;
  OptionalLocated<std::string> ulimit;

  // For both.
  OptionalLocated<WholeMachine> whole_machine;
};

// The values of `default_request_memory` and `enforcement`, as their knobs take them.
std::string read_request(const YamlNode& setting);
std::string read_enforcement(const YamlNode& setting);

std::span<const KeyDefinition<PolicySettings>> get_policy_keys();
std::span<const KeyDefinition<Retry>> get_retry_keys();
std::span<const KeyDefinition<WholeMachine>> get_whole_machine_keys();

}  // namespace headroom::io
