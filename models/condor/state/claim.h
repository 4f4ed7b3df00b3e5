#pragma once

#include "models/condor/state/records.h"
#include "models/condor/state/slot.h"
#include "models/condor/state/submitter.h"

namespace headroom::condor {

class PreemptibleClaims;
struct ClaimGroup;

enum class Activity : uint8_t { kIdle, kBusy, kSuspended, kRetiring, kVacating };

// A running job in its node's kernel model.
struct JobCgroup : kernel::Cgroup {
  Claim* claim = nullptr;
  size_t next_step = 0;  // The first step of the curve that has not been applied.
  Time next_step_time{};
  bool may_violate_limit = false;
  double stall_ratio = 0;  // Seconds waiting for swap per second of work.
  Time throttled_until{};
  Time next_report_time{};  // Cached; stale once it has passed.

  bool is_constrained(Time now) const {
    return may_violate_limit && (touched + cache > limits.get_lowest() || throttled_until > now);
  }
};

inline JobCgroup& as_job_cgroup(kernel::Cgroup* cgroup) { return static_cast<JobCgroup&>(*cgroup); }

struct AttemptResult {
  Outcome outcome = Outcome::kCompleted;
  std::string_view cause{};
  Hold hold{};
  KillCause kill = KillCause::kNone;
  bool is_bystander = false;
};

struct PreemptionIndexEntry {
  ClaimGroup* group = nullptr;
  Time run_time_origin{}, deferred_until = sim::kNever;
};

// A submitter's right to a slot, and the attempt that runs on it.
struct alignas(64) Claim {
  uint32_t id = 0;
  int32_t process_count = 1;
  Slot* slot = nullptr;  // Null when the object is not in use.
  Submitter* submitter = nullptr;
  QueuedJob* job = nullptr;
  QueuedJob* preempting_job = nullptr;

  Activity activity = Activity::kIdle;
  // Page cache is reclaimed before it causes a kill, so it is simulated only where HTCondor reports it.
  Channel tracked_channel = Channel::kResident;
  bool is_poll_requested = false;  // By an event other than the periodic timer.
  bool is_launched = false, has_preempt_fired = false, was_accepted_while_draining = false;
  bool has_expansions = false;
  bool is_policy_false_until_exit = false;  // No periodic rule can fire up to and including a normal exit.
  bool has_sampler = false, has_cgroup = false, may_violate_limit = false;
  uint32_t index_in_node = 0;  // In Node::claims.
  uint32_t launch_index = 0;   // Node::launch_count after this launch.

  Resources resources;
  double weight = 0, rank = 0;
  Time start_time{}, entered_activity{};
  Duration suspension_time{};  // Excludes the current activity.
  Kib hard_limit{}, resident_limit{};
  Kib peak{};  // The job's maximum demand on the node's memory.

  // `launch_due` is also the timer that ends the Vacating activity.
  Time launch_due = sim::kNever, exit_due = sim::kNever, shadow_due = sim::kNever, poll_due = sim::kNever;
  Time violation_due = sim::kNever;  // When the job first exceeds one of its own limits.
  JobProcess process;

  // The remaining fields are initialized lazily, so that most claims occupy few cache lines.
  Sampler sampler;   // Valid if `has_sampler`.
  JobCgroup cgroup;  // Valid if `has_cgroup`.
  struct ColdFields {
    OwnedBy<PreemptibleClaims, PreemptionIndexEntry> index_entry;
    std::string_view preemption_cause;
    classad::Attributes expansions;  // Job attributes after `$$(...)` expansion.
    const std::string* expansion_error = nullptr;
    AttemptResult vacate_result;
  } cold;

  Sampler& get_sampler() {
    if (!has_sampler) sampler.start(process, slot->node->group->starter, resident_limit);
    has_sampler = true;
    return sampler;
  }
  const SlotPolicy& get_policy() const { return *slot->config->policy; }
  bool is_ending() const { return preempting_job || has_preempt_fired || activity == Activity::kVacating; }

  // The time from which TotalJobRunTime counts.
  Time get_run_time_origin() const { return job->history->last_match + suspension_time; }
};

constexpr size_t kClaimHotBytes =
    (sizeof(Claim) - sizeof(Sampler) - sizeof(JobCgroup) - sizeof(Claim::ColdFields)) / alignof(Claim) *
    alignof(Claim);
using ClaimPool = sim::ObjectPool<Claim, kClaimHotBytes>;

}  // namespace headroom::condor
