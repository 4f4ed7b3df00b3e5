#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "io/file/line_reader.h"

namespace headroom::io {

// A job's first request and each retry request, in MiB and in ascending order.
using RetrySchedule = std::vector<int32_t>;
constexpr int kMaxStepCount = 64;

// Reads `job_id,step,request_memory_mib`, in any order of rows.
absl::flat_hash_map<std::string, RetrySchedule> read_requests(LineReader lines);

}  // namespace headroom::io
