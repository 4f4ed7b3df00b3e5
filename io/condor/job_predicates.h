#pragma once

#include <span>
#include <string>
#include <string_view>

#include "models/condor/config/central_config.h"

// ClassAd tests for the jobs that generated rules may change. None uses a macro, and none is undefined.
namespace headroom::io {

// The attribute in which the `retry` transform keeps the request that the job was submitted with.
constexpr std::string_view kFirstRequestAttribute = "FirstRequestMemory";

// False for a pilot, which runs other jobs inside its slot, and for a universe that takes no slot.
std::string format_ordinary_job_test();

// The attributes by which that test recognizes a pilot, apart from Cmd.
std::span<const std::string_view> get_pilot_attributes();

// False for a job that manages its own request: it has retry_request_memory, or `attribute` reads anything
// but RequestCpus. The default request of `schedd` is not the job's own, unless it reads the slot.
std::string format_fixed_request_test(const condor::ScheddPolicy& schedd,
                                      std::string_view attribute = "RequestMemory");

}  // namespace headroom::io
