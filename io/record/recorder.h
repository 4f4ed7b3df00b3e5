#pragma once

#include <map>

#include "io/record/cgroup_monitor.h"
#include "sim/clock.h"

namespace headroom::io::record {

// Records the memory usage of all jobs under a cgroup root. Times are Unix times.
class Recorder {
 public:
  Recorder(const std::filesystem::path& cgroup_root, const std::filesystem::path& output_directory,
           std::string node, int64_t start_ms);
  Recorder(const Recorder&) = delete;

  // Samples every job and writes the changes. `is_last` also records that the other jobs are still running.
  void poll(int64_t time_ms, bool is_last = false);

  // Polls every `interval` until `duration` has elapsed, or SIGINT or SIGTERM arrives.
  void poll_periodically(sim::Duration interval, sim::Duration duration);

  const RecordedJobCounts& get_job_counts() const { return counts_; }
  const std::filesystem::path& get_output_path() const { return writer_.get_path(); }

 private:
  void update_monitors(int64_t time_ms);

  CgroupScanner scanner_;
  RecordingWriter writer_;
  RecordedJobCounts counts_;
  std::map<ino_t, CgroupMonitor> monitors_;
  int64_t previous_time_ms_, poll_count_ = 0, last_write_index_ = 0;
};

}  // namespace headroom::io::record
