#pragma once

#include "models/workload/workload.h"
#include "sim/random.h"

namespace headroom::workload {

// `jobs` and the results are sorted by submit time. `Job::copy` numbers the repetitions of a row.

// Block bootstrap: draws time blocks with replacement, each with the bursts that start in it. A workload of a
// few large bursts instead keeps its submit times, and each burst is resampled from its own jobs.
std::vector<Job> resample_jobs(const std::vector<Job>& jobs, const sim::RandomStreams& random);

// Scales the job count by `load` over the same period. The result includes the jobs of any lower `load`.
std::vector<Job> scale_load(const std::vector<Job>& jobs, double load, const sim::RandomStreams& random);

// Returns the 95th percentile of turnaround time. Returns 0 if that covers more than a quarter of the period
// or of the jobs, as in a batch without a steady state.
sim::Duration estimate_warm_up(const Workload& workload);

// Returns the number of jobs submitted within `warm_up` of the first.
size_t count_warm_up_jobs(const std::vector<Job>& jobs, sim::Duration warm_up);

}  // namespace headroom::workload
