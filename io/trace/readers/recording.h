#pragma once

#include "io/trace/readers/table_reader.h"

namespace headroom::io::trace {

// One run of a job, as `headroom record` saw it. Times are Unix times.
struct RecordedAttempt {
  struct Step {
    double time_s;
    uint32_t usage_kib, cache_kib;
  };

  std::string node{}, cgroup{}, inode{};
  std::string global_id{}, owner{};  // Empty if the job ad was not readable.
  double request_cpus = kUnknown, request_mib = kUnknown;
  std::vector<Step> steps{};                // Never empty. The last one is at the end of the observation.
  bool has_start = false, has_end = false;  // Whether the recorder saw the job start, and end.
  double gap_s = 0;                         // The time between recorders.
  sim::SourceLocation origin{};

  double get_start_s() const { return steps.front().time_s; }
  double get_end_s() const { return steps.back().time_s; }
};

bool is_recording_header(const TableFormat& layout);

// Appends the attempts of one file to `attempts`.
void read_recording(TableReader& rows, Trace& trace, std::vector<RecordedAttempt>& attempts);

// Gives the jobs of `trace` their recorded curves. If it has no jobs, each attempt becomes one.
// Call before Trace::finalize_jobs().
void join_recordings(std::vector<RecordedAttempt> attempts, Trace& trace);

}  // namespace headroom::io::trace
