#pragma once

#include <string>
#include <vector>

#include "io/condor/config.h"

namespace headroom::io::trace {

// A knob that the simulator reads, before its names are replaced.
struct SimulatedKnob {
  enum class Syntax { kCode, kNames };

  // The knob's name is `prefix + site_name + suffix`, as in `GROUP_QUOTA_` and `group_physics`.
  std::string daemon, prefix, site_name{}, suffix{};
  Syntax syntax = Syntax::kCode;
  std::string value{};

  // The value equals the default only once macros are expanded, so the site did choose it.
  bool is_indirect_default = false;

  auto operator<=>(const SimulatedKnob&) const = default;
};

// The simulated knobs that `config` changes. Each macro that they need is substituted into them, except other
// simulated knobs and the node's detected size, which a scenario can change.
std::vector<SimulatedKnob> get_simulated_knobs(const Config& config, const condor::Release& release);

}  // namespace headroom::io::trace
