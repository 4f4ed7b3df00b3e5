#pragma once

#include <cstdint>
#include <string_view>

// The CSV format that `record` writes and `import` reads; see docs/record.md.
namespace headroom::io::record {

// `event` is last, so that a truncated row is never valid.
enum Column : uint8_t {
  kTime,
  kInode,
  kAnon,
  kShmem,
  kSwap,
  kCache,
  kNode,
  kCgroup,
  kJob,
  kOwner,
  kCpus,
  kRequest,
  kEvent,
  kColumnCount
};
constexpr std::string_view kColumnNames[kColumnCount] = {
    "time_s", "inode",         "anon_kib", "shmem_kib",    "swap_kib",           "cache_kib", "node",
    "cgroup", "global_job_id", "owner",    "request_cpus", "request_memory_mib", "event"};

enum class Event : uint8_t {
  kStart,     // The first sample of a job that started since the previous poll.
  kAttach,    // The first sample of a job that was running when the recorder started.
  kIdentify,  // A sample that adds the job's identity.
  kSample,
  kSpike,      // Inferred from the peak counter.
  kEnd,        // Repeats the last sample.
  kHeartbeat,  // The jobs without an end are unchanged.
};
constexpr std::string_view kEventNames[] = {"start", "attach", "identify", "sample",
                                            "spike", "end",    "heartbeat"};

}  // namespace headroom::io::record
