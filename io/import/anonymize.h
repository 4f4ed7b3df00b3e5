#pragma once

#include "io/trace/trace.h"

namespace headroom::io::trace {

// Replaces every name, host, path and string in the trace, so that it simulates as before, and reduces its
// configuration to the simulated knobs. Whatever is generated from the trace afterwards holds nothing
// private. Adds a warning for each expression that may now evaluate differently. Returns the configuration
// files to write.
std::vector<ConfigFile> anonymize(Trace& trace);

}  // namespace headroom::io::trace
