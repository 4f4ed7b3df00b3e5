#pragma once

#include <string_view>

#include "models/condor/config/node_group.h"
#include "models/workload/workload.h"

namespace headroom::condor {

enum class Outcome : uint8_t { kCompleted, kFailed, kHeld, kEvicted, kRemoved, kUnfinished };
enum class KillCause : uint8_t { kNone, kCgroupLimit, kNodeOom, kAllocationFailed };
enum class JobFinalState : uint8_t { kCompleted, kFailed, kHeld, kRemoved, kUnmatched, kUnfinished };

// One start of a job. If it was stopped before its process launched, `start` equals `end`.
struct AttemptRecord {
  const workload::Job* job = nullptr;
  int attempt = 1;
  const NodeGroup* group = nullptr;
  int node_index = 0;
  int slot_id = 1;
  Resources slot{}, request{};
  Time start{}, end{};
  Duration stall_time{};  // Suspended, or waiting for swap.
  Outcome outcome = Outcome::kCompleted;
  KillCause kill_cause = KillCause::kNone;
  bool is_bystander = false;  // Killed by the node's OOM killer while within its request.
  std::string_view cause{};
  int hold_code = 0;
  Kib true_peak{};
  Kib reported_usage{};  // Set only if an observer's needs_reported_memory() is true.
  double used_kib_ms = 0;
  Kib limit = Kib::unlimited();  // The cgroup's hard limit.
  Time match_time{};             // From when the attempt occupied its slot.
};

struct JobRecord {
  const workload::Job* job = nullptr;
  JobFinalState final_state = JobFinalState::kCompleted;
  Time submit_time{}, first_start_time = sim::kNever;
  Mib first_request{};
  int attempt_count = 0;
  int hold_count = 0;
  bool is_looping = false;   // Stopped by RunOptions::max_attempts.
  bool is_rejected = false;  // Rejected by a submit requirement.
};

// Free cores that idle jobs cannot use, from `time` until the next record.
struct FreeCoresRecord {
  Time time{};
  int64_t stranded_count = 0;
  int64_t blocked_count = 0;
};

// An event of the traced job, as text.
struct JobEvent {
  Time time{};
  std::string text;
};

// Receives the records of a run. Statistics are computed by implementations, not by the model.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_attempt_ended(const AttemptRecord&) {}
  virtual void on_job_ended(const JobRecord&) {}
  virtual void on_free_cores_changed(const FreeCoresRecord&) {}
  virtual void on_job_event(const JobEvent&) {}

  // Called once before on_run_ended(), with the time that cores spent outside any claim.
  virtual void on_unclaimed_time(int64_t /*core_ms*/) {}

  // `end` is the end of the last attempt, or the time limit if that truncated the run.
  virtual void on_run_ended(Time /*start*/, Time /*end*/) {}

  // The starter's reports are computed only if something reads them.
  virtual bool needs_reported_memory() const { return false; }
};

}  // namespace headroom::condor
