#pragma once

#include "io/trace/trace.h"
#include "io/workload/workload_builder.h"

namespace headroom::io::trace {

// Adds the jobs of `site` to `builder`, with the same values as an import would write.
void add_site_jobs(const Trace& site, const sim::SourceLocation& origin, WorkloadBuilder& builder);

}  // namespace headroom::io::trace
