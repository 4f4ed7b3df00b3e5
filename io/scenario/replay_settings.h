#pragma once

#include <map>

#include "io/scenario/policy_settings.h"

namespace headroom::io {

// Assumptions that only make a replay of the site's records work. They are never written as configuration.
struct ReplaySettings {
  // Read before the site's files, so whatever those set wins.
  OptionalLocated<std::string> default_request_memory, enforcement;
  YamlNode config;

  // Knobs of the site's files that the replay leaves out for as long as they have this unexpanded value.
  std::map<std::string, std::string> skipped_knobs;

  // Transforms of the site's files that the recorded jobs have already been through.
  std::vector<std::string> skipped_transforms;
};

std::span<const KeyDefinition<ReplaySettings>> get_replay_keys();

}  // namespace headroom::io
