#pragma once

#include "io/workload/workload_builder.h"

namespace headroom::io {

// Adds the jobs of a jobs.csv to `builder`.
void add_job_file(LineReader lines, WorkloadBuilder& builder);

}  // namespace headroom::io
