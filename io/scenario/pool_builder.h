#pragma once

#include "io/scenario/config_layers.h"
#include "models/condor/config/pool.h"

namespace headroom::io {

struct BuiltPool {
  condor::Pool pool;
  std::vector<Config> configs;  // One for each group, then that of the central services.
  std::vector<condor::Warning> warnings;
};

// Adds the scenario's rules and then what it installs to the layered configuration, and compiles the result.
BuiltPool build_pool(const Scenario& scenario);
BuiltPool build_pool(const Scenario& scenario, LayeredConfigs layered);

// The error message for the unsimulated knob or submit command `name`.
std::string format_unsimulated_error(const std::string& name);

}  // namespace headroom::io
