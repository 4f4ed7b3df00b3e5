#pragma once

#include <string>
#include <vector>

#include "models/condor/config/central_config.h"
#include "models/workload/workload.h"

namespace headroom::analysis {

// Whether the site has the transform of `policy.retry`, which sizing rules replace for the jobs they match.
bool has_retry_transform(const condor::ScheddPolicy& schedd);

// A ClassAd test for the jobs whose request a sizing rule may replace.
std::string format_eligibility_test(const condor::ScheddPolicy& schedd, int max_request_mib);

// Evaluates that test on each job as submitted, before the site's transforms.
std::vector<bool> find_eligible_jobs(const workload::Workload& workload, const condor::ScheddPolicy& schedd,
                                     int max_request_mib);

// Whether the job's request is a number in the job file, with no submit command that replaces or raises it.
bool has_plain_request(const workload::Catalog& catalog, const workload::Job& job);

// Whether each job's peak comes from a measurement. `recorded` is the workload before imputation.
std::vector<bool> find_measured_jobs(const workload::Workload& workload, const workload::Workload& recorded);

}  // namespace headroom::analysis
