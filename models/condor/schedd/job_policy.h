#pragma once

#include "models/condor/daemon_core/daemon.h"

namespace headroom::condor {

// A rule that fired or, over an interval, may fire.
struct FiredRule {
  PolicyAction action;
  std::string_view cause;      // The knob or submit command.
  std::string_view attribute;  // Its name in the default HoldReason.
  int hold_code = 0;
  classad::Value expr{}, reason{}, subcode{};
  bool is_periodic = true;
};

// Evaluates the periodic and exit expressions of jobs and of the site, for the schedd and the shadow.
class JobPolicy : Daemon {
 public:
  explicit JobPolicy(const Daemon& base);

  static bool has_own_rules(const JobAd& ad);
  bool has_rules(const QueuedJob& job) const {
    return job.has_own_policy || !get_system_rules(job.status).empty();
  }

  std::optional<FiredRule> check_periodic_rules(const QueuedJob& job, const TimeInterval& interval);

  // With nullopt the job leaves the queue. With kVacate it runs again.
  std::optional<FiredRule> check_exit_rules(const QueuedJob& job);

  // Traces the rule. Returns the hold that it causes, which is empty unless its action is kHold.
  Hold apply_rule(const QueuedJob& job, const FiredRule& rule);

  // When the shadow's timer for allowed_job_duration evaluates the rules.
  Time get_duration_check_time(const QueuedJob& job) const;

 private:
  const std::vector<const PolicyRule*>& get_system_rules(JobStatus status) const {
    return system_rules_[static_cast<size_t>(status)];
  }
  bool is_applicable(PolicyAction action, const QueuedJob& job) const;
  classad::Value get_default_reason(const FiredRule& rule);

  std::array<std::vector<const PolicyRule*>, 6>
      system_rules_;  // By JobStatus, the rules that can fire in it.
  absl::flat_hash_map<std::tuple<classad::Value, std::string_view, int>, classad::Value> default_reasons_;
};

}  // namespace headroom::condor
