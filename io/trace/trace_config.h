#pragma once

#include "io/condor/config.h"
#include "io/trace/trace.h"

namespace headroom::io::trace {

// A node's detected memory where any plausible value will do.
constexpr sim::Mib kPlaceholderMemory{1 << 20};

// The HTCondor version that most job ads give, or an empty string.
std::string find_most_common_version(const Trace& trace);

// The modelled release that is nearest to the version of most jobs or, without jobs, of the nodes.
const condor::Release& infer_release(const Trace& trace);

// Reads `trace.configs` as a node with `memory` would.
Config read_config(const Trace& trace, sim::Mib memory);

}  // namespace headroom::io::trace
