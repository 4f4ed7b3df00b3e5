#pragma once

#include "io/trace/trace.h"

namespace headroom::io::trace {

// Infers the original request of each job whose request was recorded only after an increase.
void infer_first_requests(Trace& trace);

// Sets `is_default` on each job whose request equals `default_mib`.
void mark_default_requests(Trace& trace, double default_mib);

}  // namespace headroom::io::trace
