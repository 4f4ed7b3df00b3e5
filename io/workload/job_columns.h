#pragma once

#include <string_view>

#include "models/workload/workload.h"

// The columns of jobs.csv that are not job attributes.
namespace headroom::io::job_columns {

// clang-format off
enum Field : size_t {
  kId, kOwner, kSubmitTime, kCpus, kRequestMib, kRequest, kRuntime, kPeak, kCurve, kSubmit,
  kLowerBound, kRecordedWait, kRecordedStay, kRecordedBusy, kRecordedHeld, kRecordedNodeGroup,
  kSampleInterval, kSustained, kFieldCount,
};
constexpr std::string_view kHeaders[kFieldCount] = {
    "job_id", "owner", "submit_s", "request_cpus", "request_memory_mib", "request_memory", "runtime_s",
    "peak_memory_mib", "curve", "submit",
    "lower_bound", "recorded_wait_s", "recorded_stay_s", "recorded_busy_s", "recorded_held",
    "recorded_node_group", "sample_interval_s", "sustained_memory_mib"};
// clang-format on

// The values of `lower_bound`, in the order of workload::Censoring.
constexpr std::string_view kLowerBoundNames[] = {"", "unmeasured", "unfinished", "killed"};

}  // namespace headroom::io::job_columns
