#pragma once

#include <span>
#include <string>
#include <string_view>

#include "io/condor/submit.h"
#include "models/condor/config/pool.h"

namespace headroom::io {

// The ClassAd text that moves a job through a list of requests on one pool. Submit files and transforms
// share it.
struct RetrySchedulePolicy {
  // `schedule_attribute` is the job attribute that holds the list, in MiB and in ascending order.
  RetrySchedulePolicy(const condor::Pool& pool, std::string_view schedule_attribute);

  auto operator<=>(const RetrySchedulePolicy&) const = default;

  std::string attribute;
  std::string request_expression;  // For RequestMemory. It advances one step after each memory hold.
  std::string release_expression;  // True after a memory hold, until the last step. Never undefined.
  bool uses_retry_command;         // retry_request_memory exists, and catches every memory hold.
};

// The attribute that submit files use for the list.
constexpr std::string_view kSubmitScheduleAttribute = "MemoryLadder";

// The submit commands for the requests `steps`, each a number or a ClassAd expression in MiB.
SubmitCommands make_retry_commands(std::span<const std::string> steps, const RetrySchedulePolicy& policy);

}  // namespace headroom::io
