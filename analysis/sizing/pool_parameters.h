#pragma once

#include "analysis/sizing/request_model.h"
#include "models/condor/config/pool.h"

namespace headroom::analysis {

// The pool's rounding of requests, its largest slot, and its limit on releases.
SizingParameters derive_parameters(const condor::Pool& pool);

}  // namespace headroom::analysis
