#pragma once

#include "io/import/site_config.h"

namespace headroom::io::trace {

// The scenario that replays a trace under the site's current policy, as far as the inputs record it.
struct GeneratedScenario {
  std::string text;
  std::vector<std::string> assumptions;  // Each is a comment in the text too.
};

// `files` are the configuration files that are written beside the scenario. Also marks the jobs whose request
// equals `default_request_mib` or, if that is kUnknown, the configured default.
GeneratedScenario generate_scenario(Trace& trace, const SiteConfig& config,
                                    const std::vector<ConfigFile>& files, const std::string& name,
                                    double default_request_mib);

}  // namespace headroom::io::trace
