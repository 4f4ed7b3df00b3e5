#pragma once

#include "analysis/experiment/experiment.h"

namespace headroom::analysis {

// The events of one job in replication 1, in time order.
struct JobTimeline {
  std::string header;
  std::vector<condor::JobEvent> events;
  std::string footer;
};

// Throws InputError if there is no such job.
JobTimeline trace_job(Experiment& experiment, const CompiledScenario& setup, const std::string& job_id);

}  // namespace headroom::analysis
