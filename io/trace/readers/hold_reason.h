#pragma once

#include <string_view>

#include "io/trace/record.h"

namespace headroom::io::trace {

// The memory-related fields of a hold or eviction reason.
struct HoldReason {
  bool is_memory_related = false;
  bool is_unexplained = false;  // A policy hold with no reason text; assumed to be for memory.
  bool is_cgroup_kill = false;
  double limit_mib = kUnknown;
  double request_mib = kUnknown;
  double used_mib = kUnknown;
  double min_peak_mib = kUnknown;  // Lower bound on the job's true peak.
};

// `code` and `subcode` may be kUnknown, and `reason` may be empty.
HoldReason parse_hold_reason(double code, double subcode, std::string_view reason);

}  // namespace headroom::io::trace
