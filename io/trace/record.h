#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/text/optional_number.h"

namespace headroom::io::trace {

// The recorded status of a job. When duplicate records merge, the later enumerator wins.
enum class RecordedJobStatus : uint8_t {
  kWaiting,     // Not started yet.
  kWithdrawn,   // Removed before it started.
  kUnfinished,  // Still running, or due to run again.
  kRemoved,     // Removed while it ran, as it would be under any memory policy.
  kKilled,      // Its last attempt was stopped for its memory.
  kFinished,
};

enum class ClockType : uint8_t {
  kUnix,
  kLocal,     // The wall clock of an unknown time zone.
  kRelative,  // Relative to a file-specific epoch.
};

// The recorded history of a job's `request_memory`.
struct MemoryRequest {
  double mib = kUnknown;
  int raise_count = 0;         // Memory stops that came before `mib` was seen, and may have raised it.
  bool is_default = false;     // The user gave no request.
  double last_mib = kUnknown;  // The last request,
  int last_raise_count = 0;    // and the memory stops before it.
  double stopped_slot_mib = kUnknown;     // The slot, and
  double stopped_request_mib = kUnknown;  // the request, of the last attempt before `mib` that was stopped.
};

// What a job ad shows of the job's memory, apart from the peak that is derived from it.
struct MemorySamples {
  double resident_mib = kUnknown, image_mib = kUnknown;    // ResidentSetSize_RAW and ImageSize_RAW.
  double slot_mib = kUnknown;                              // Of the last attempt.
  double interval_s = kUnknown, sustained_mib = kUnknown;  // As in workload::RecordedOutcome.
};

// One job from any input format. The views point into the owning Trace.
struct JobRecord {
  std::string id{};
  std::string_view schedd{}, owner{}, group{};
  std::string_view task{};        // The executable's base name, or a workflow step.
  std::string_view executable{};  // The job ad's Cmd, of which `task` is the base name.
  std::string_view node{};        // The last execute node, as a key of Trace::nodes.
  std::string_view commands{};    // As in the `submit` column.
  std::vector<std::pair<std::string_view, std::string_view>> attributes{};

  double submit_s = kUnknown, first_start_s = kUnknown, end_s = kUnknown;
  double runtime_s = kUnknown;  // Of one attempt.
  double busy_s = kUnknown;     // Of all attempts.
  double peak_mib = kUnknown;
  double release_delay_s = kUnknown;  // From a memory hold to its release.
  MemoryRequest request{};
  MemorySamples samples{};
  int cpus = 0;  // 0 when not given.
  int curve = -1;

  ClockType clock = ClockType::kUnix;
  RecordedJobStatus status = RecordedJobStatus::kFinished;
  bool from_htcondor = false;
  bool is_peak_rounded = false;  // By the schedd, upwards by as much as half.
  bool has_hold_data = false;
  bool held = false;  // For memory, at least once.
  bool has_cgroup_kill = false;
  bool has_slot_size = false;  // If false, `exceeded_slot` is unmeasured.
  bool exceeded_slot = false;  // The peak exceeded the slot without a cgroup kill.
  bool has_release_rule = false;

  bool has_started() const { return status > RecordedJobStatus::kWithdrawn; }
  bool is_runtime_lower_bound() const {
    return status != RecordedJobStatus::kFinished && status != RecordedJobStatus::kRemoved;
  }
};

// An execute node, as `condor_status` shows it.
struct NodeRecord {
  double cpus = kUnknown, advertised_mib = kUnknown, detected_mib = kUnknown, virtual_mib = kUnknown;
  double slots = kUnknown;
  double summed_cpus = 0, summed_mib = 0;  // Sums over slots, for ads without totals.
  int summed_slots = 0;
  bool partitionable = false, has_static_slots = false;
  double os_version = kUnknown;
  std::string_view release;
  std::string group;  // Its node group in the generated scenario.
};

}  // namespace headroom::io::trace
