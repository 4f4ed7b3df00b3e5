#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

namespace headroom::io::record {

// All that is kept of a job ad. An attribute that is missing or not a literal is empty.
struct JobIdentity {
  std::string global_id;  // GlobalJobId: `schedd#cluster.proc#submit_time`.
  std::string owner, request_cpus, request_memory_mib;
  pid_t process_id = 0;  // The process that led to the ad.
};

// Finds the job ad of the oldest processes in the cgroup with the descriptor `directory`.
std::optional<JobIdentity> find_job_identity(int directory);

bool is_process_alive(pid_t process_id);

}  // namespace headroom::io::record
