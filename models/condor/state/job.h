#pragma once

#include "models/condor/config/central_config.h"
#include "models/condor/state/owned_by.h"
#include "models/condor/state/sampler.h"

namespace headroom::condor {

class IdleJobQueue;
struct Claim;
struct RequestQueue;
struct Submitter;

namespace hold_code {
constexpr int kUnspecified = 0, kUserRequest = 1, kJobPolicy = 3, kJobPolicyUndefined = 5,
              kStartdHeldJob = 21, kSystemPolicy = 26, kOutOfResources = 34, kJobDuration = 46,
              kExecuteDuration = 47;
constexpr int kMemorySubcode = 102;

// The attribute names in NumHoldsByReason.
constexpr std::pair<int, const char*> kNames[] = {{kUserRequest, "UserRequest"},
                                                  {kJobPolicy, "JobPolicy"},
                                                  {kJobPolicyUndefined, "JobPolicyUndefined"},
                                                  {kStartdHeldJob, "StartdHeldJob"},
                                                  {kSystemPolicy, "SystemPolicy"},
                                                  {kOutOfResources, "JobOutOfResources"},
                                                  {kJobDuration, "JobDurationExceeded"},
                                                  {kExecuteDuration, "JobExecuteExceeded"}};
}  // namespace hold_code

struct Hold {
  int code = 0;
  int subcode = 0;
  const std::string* reason = nullptr;
  int16_t extra_count = 0;  // NumHolds increases by 1 + extra_count.

  // Inputs of a starter's HoldReason, which is formatted only when an expression reads it.
  int32_t slot_id = -1, limit_mib = 0, usage_mib = 0;
};

enum class ExitStatus : uint8_t { kNone, kSuccess, kFailure, kKilled };

// The queue attributes that holds and unsuccessful attempts set.
struct alignas(64) JobRetryState {
  int num_holds = 0;  // NumHolds, which includes Hold::extra_count.
  int vacate_count = 0, vacate_code = 0, vacate_subcode = 0;
  std::array<uint16_t, std::size(hold_code::kNames)> holds_by_reason{};
  bool has_usage = false;  // Whether `raw_usage` and `rounded_usage` come from a starter report.
  Hold hold, last_hold;
  MemoryUsageSample raw_usage, rounded_usage;
  Time first_match = sim::kNever, hold_response_due = sim::kNever;
  Resources provisioned;
  Duration wall_clock_time{}, suspension_time{};
};

// Counters and timestamps of a job that has left the Idle state at least once.
struct alignas(64) JobHistory {
  int shadow_start_count = 0, start_count = 0, completion_count = 0, hold_count = 0;
  int32_t first_request_mib = 0;
  ExitStatus exit_status = ExitStatus::kNone;
  JobStatus last_status{};  // LastJobStatus. Zero until the first change.
  Time submit_time{}, first_start = sim::kNever, last_start = sim::kNever, last_match = sim::kNever;
  JobRetryState* retry_state = nullptr;  // Jobs that were never interrupted share one default instance.
};

struct JobLink {
  uint32_t id = 0, workload_index = 0;
};

// A job from its submission until it leaves the queue.
struct alignas(128) QueuedJob {
  uint32_t id = 0;  // Index in the object pool; a later job reuses it.
  uint32_t workload_index = 0;
  JobStatus status = JobStatus::kIdle;
  bool has_own_policy = false, has_requirements = false, matches_on_request = true;
  int32_t priority = 0;
  const workload::Job* spec = nullptr;              // Null after the job has left the queue.
  const classad::Attributes* attributes = nullptr;  // Shared with other jobs until the first edit.
  Submitter* submitter = nullptr;
  JobHistory* history = nullptr;  // Jobs that have only been idle share one default instance.

  // Both are null for an idle job that no slot of the pool can ever match.
  RequestQueue* queue = nullptr;
  Claim* claim = nullptr;  // The claim that the job runs on, or is preempting.

  Resources request;              // Evaluated when the job last became idle.
  workload::ResourceUsage usage;  // Copied, because `spec` is no longer in the CPU cache when the job starts.
  Time entered_status{};
  Time policy_due = sim::kNever;
  OwnedBy<IdleJobQueue, JobLink> next_in_list;
  std::unique_ptr<classad::Attributes> own_attributes;

  void set_attribute(classad::Name name, classad::Value value) {
    if (!own_attributes) own_attributes = std::make_unique<classad::Attributes>();
    if (attributes != own_attributes.get()) attributes = &(*own_attributes = *attributes);
    // Elements are evaluated lazily, so reference analysis must see a list or record as an expression.
    const bool has_elements = value.is(classad::Type::kList) || value.is(classad::Type::kRecord);
    own_attributes->set(name, has_elements ? classad::Value::from_expression(value.get_node()) : value);
  }

  const JobRetryState& get_retry_state() const { return *history->retry_state; }

  // Sorts by descending JobPrio, then by submission order.
  uint64_t get_queue_key() const {
    return static_cast<uint64_t>(int64_t{INT32_MAX} - priority) << 32 | workload_index;
  }

  // The minimum resources of a slot that matches the job.
  Resources get_demand() const {
    return {std::max(request.cpus, 1), matches_on_request ? std::max(request.memory, Mib{1}) : Mib{1}};
  }
};

}  // namespace headroom::condor
