#pragma once

#include "io/condor/config.h"
#include "io/scenario/scenario.h"

namespace headroom::io {

struct LayeredConfigs {
  std::vector<Config> configs;  // One for each group, then that of the central services.
  std::vector<condor::Warning> warnings;
};

// Reads, in order: the release's defaults, `replay`, `config_files`, `config`, the shorthands that set plain
// knobs, and the last three again from a group's own `policy`. Rules and installed files come later.
LayeredConfigs layer_configs(const Scenario& scenario);

}  // namespace headroom::io
