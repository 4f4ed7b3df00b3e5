#pragma once

#include "io/file/input_tracker.h"
#include "io/workload/workload_files.h"
#include "models/classad/parser.h"

namespace headroom::io {

// Reads job files, and traces in any format that `import` reads, into one workload.
LoadedWorkload read_workload(const WorkloadFiles& files, classad::Dialect dialect,
                             const std::shared_ptr<InputTracker>& inputs);

}  // namespace headroom::io
