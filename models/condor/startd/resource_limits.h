#pragma once

#include "models/condor/ads/ad_evaluator.h"

namespace headroom::condor {

// The cgroup limits and rlimits under which a starter runs a job.
struct ResourceLimits {
  kernel::Limits cgroup;
  kernel::Process process;
  bool is_constant = false;  // No expression is involved, so computing them later gives the same result.
};

ResourceLimits compute_resource_limits(AdEvaluator& evaluator, const Claim& claim);

}  // namespace headroom::condor
