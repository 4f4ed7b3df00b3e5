#pragma once

#include <span>

#include "models/condor/config/pool.h"
#include "models/condor/state/records.h"
#include "models/condor/state/run_options.h"

namespace headroom::condor {

// Runs the workload on the pool, and sends its records to the observers.
void simulate_workload(const Pool& pool, const workload::Workload& workload, const RunOptions& options,
                       std::span<Observer* const> observers);

}  // namespace headroom::condor
