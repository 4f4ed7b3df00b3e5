#pragma once

#include <string_view>
#include <vector>

#include "models/condor/config/releases.h"

namespace headroom::condor {

enum class KnobRole {
  kExecute,      // Simulated per node group.
  kCentral,      // Simulated, for the access point or the central manager.
  kMacro,        // Only referenced by other knobs.
  kLatency,      // Delays a message between daemons; the model has no message latency.
  kUnsimulated,  // Affects results in HTCondor, but is not modelled.
};

struct KnobDefault {
  std::string_view name;
  std::string_view text;
  KnobRole role;
};

// Returns every relevant knob with its default in `release`. Other knobs do not affect the model.
std::vector<KnobDefault> get_knob_defaults(const Release& release);

// Returns the startd policy macros. They were built in before 23.0, and are now defined by a template.
std::span<const std::pair<std::string_view, std::string_view>> get_policy_fragments();

// Matches knob families without defaults, such as SYSTEM_ON_EXIT_*. `name` must be upper case.
bool is_in_unsimulated_family(std::string_view name);

}  // namespace headroom::condor
