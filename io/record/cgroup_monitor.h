#pragma once

#include "io/record/cgroup_scan.h"
#include "io/record/recording_writer.h"

namespace headroom::io::record {

struct PollTime {
  int64_t index;  // 0 for the recorder's first poll.
  int64_t time_ms, previous_time_ms;
};

struct RecordedJobCounts {
  int64_t total = 0, identified = 0;
};

// Records the jobs that run in one cgroup, which HTCondor may reuse.
class CgroupMonitor {
 public:
  CgroupMonitor(const CgroupEntry& entry, FileDescriptor directory, RecordingWriter& writer,
                RecordedJobCounts& counts);

  void poll(const PollTime& time);

  // Ends the running job, if there is one.
  void end_job(int64_t time_ms);

 private:
  std::optional<JobIdentity> find_new_identity(int64_t poll_index);

  std::string name_;
  ino_t inode_;
  FileDescriptor directory_;  // While it is open, no new cgroup can get `inode_`.
  RecordingWriter& writer_;
  RecordedJobCounts& counts_;

  bool is_running_ = false;
  bool has_sample_ = false, predates_recorder_ = false;
  MemorySample previous_, written_;
  JobIdentity identity_;
  int64_t next_lookup_index_ = 0, failed_lookup_count_ = 0;
};

}  // namespace headroom::io::record
