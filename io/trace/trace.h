#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include <deque>
#include <filesystem>
#include <map>
#include <set>

#include "io/file/input_tracker.h"
#include "io/trace/record.h"
#include "io/workload/curve_file.h"
#include "models/classad/expression.h"
#include "sim/input_error.h"

namespace headroom::io::trace {

// JOB_DEFAULT_REQUESTMEMORY before HTCondor 25.2.
constexpr std::string_view kOldDefaultRequest =
    "ifThenElse(MemoryUsage =!= undefined, MemoryUsage, (ImageSize + 1023) / 1024)";

// Rounds `cpus` up. kUnknown gives 1.
int round_up_cpus(double cpus);

// The note for jobs with a `command` that cannot be stored in the `submit` column.
std::string format_dropped_command_note(std::string_view command);

struct ConfigFile {
  std::filesystem::path path;
  std::string text;
};

// The jobs, curves, nodes and configuration read from a site's files. Duplicate jobs are merged.
class Trace {
 public:
  struct SkipSummary {
    int64_t count = 0;
    std::string first;  // Location and detail of the first skipped record.
  };

  // Add records with the Unix clock before those with a local clock. A `record` with an out-of-range field is
  // skipped and counted.
  void add_job(JobRecord record, const sim::SourceLocation& origin);
  void skip_record(const std::string& reason, const sim::SourceLocation& origin,
                   const std::string& detail = "");
  void skip_invalid_value(const sim::InputError& error) {
    skip_record("a value cannot be read", error.location, error.cause);
  }
  void skip_truncated_record(const sim::SourceLocation& origin);

  // Call after the last add_job(). Drops jobs that never used the pool, shifts all times to start at zero,
  // sorts by submit time, and makes ids unique.
  void finalize_jobs();

  // Returns a copy of `text` that the trace owns.
  std::string_view intern_string(std::string_view text) { return strings_.intern_string(text).get_text(); }

  std::shared_ptr<InputTracker> inputs = std::make_shared<InputTracker>();  // Opened the files of this trace.
  std::deque<JobRecord> jobs;
  std::vector<NamedCurve> curves;
  std::map<std::string, NodeRecord> nodes;
  std::vector<ConfigFile> configs;
  std::map<std::string, int64_t> formats;   // Files read, by kind.
  std::map<std::string, int64_t> releases;  // Job ads, by HTCondor's release.
  std::string old_default_request;          // The pre-25.2 default expression, if any job has it.

  std::map<std::string, SkipSummary> skipped;
  std::map<std::string, int64_t> notes;  // Job count for each assumption.
  std::vector<std::string> warnings;
  std::set<std::string> dropped_commands;  // Each has a note from format_dropped_command_note().
  bool has_event_log = false;
  int64_t merged_count = 0;
  int64_t larger_image_count = 0;  // Jobs whose ImageSize may be a more accurate peak than ResidentSetSize.
  double latest_unix_s = kUnknown;
  double zero_unix_s = kUnknown;

 private:
  void align_clocks();
  void deduplicate_ids();
  void drop_invalid_commands();

  classad::Arena strings_;
  absl::flat_hash_map<std::string, absl::InlinedVector<uint32_t, 2>> by_id_;
  std::map<double, int64_t> clock_offsets_;  // Job count for each offset of local from Unix time.
};

}  // namespace headroom::io::trace
