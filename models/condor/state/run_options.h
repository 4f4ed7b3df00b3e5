#pragma once

#include "models/workload/workload.h"
#include "sim/random.h"

namespace headroom::condor {

struct RunOptions {
  sim::RandomStreams random;
  sim::Time until = sim::kNever;
  int max_attempts = 100;  // A job that is started or held this many times is reported as looping.
  bool every_tick = false;
  const workload::Job* traced_job = nullptr;  // The job whose events are sent to Observer::noted().
};

}  // namespace headroom::condor
