#pragma once

#include <array>

#include "models/classad/transform.h"
#include "models/condor/config/node_group.h"

namespace headroom::condor {

enum class JobStatus : uint8_t { kIdle = 1, kRunning = 2, kHeld = 5 };

// In HTCondor's order of evaluation.
enum class PolicyAction : uint8_t { kVacate, kHold, kRelease, kRemove };

// A SYSTEM_PERIODIC_* expression, or a submit requirement.
struct PolicyRule {
  std::string knob;
  Expr expr = nullptr;
  Expr reason = nullptr;
  Expr subcode = nullptr;
  PolicyAction action = PolicyAction::kRemove;
};

// SCHEDD_ROUND_ATTR_<name>.
struct Rounding {
  double percent = 0;
  int digits = 0;

  Kib round_up(Kib raw) const;
};

struct ScheddPolicy {
  const Release* release = nullptr;
  classad::Attributes job_defaults;  // Default requests and SUBMIT_ATTRS.
  std::vector<Expr> added_requirements;
  Expr image_size_clause = nullptr, request_covers_image_clause = nullptr;
  std::vector<classad::Transform> transforms;
  std::vector<PolicyRule> submit_requirements;
  std::vector<PolicyRule> rules;
  std::vector<std::string> match_attributes;    // Job attributes that contain `$$(...)`.
  std::vector<std::string> machine_attributes;  // Recorded as MachineAttr<name>0.
  Expr memory_usage = nullptr;
  bool has_custom_metric = false;
  Rounding resident_rounding, image_rounding;
  Duration periodic_interval{};  // 0 disables the timers.
  Duration min_scan_interval{};
  int max_releases = -1;
  bool claims_leftovers = true;
};

// Group 0 is the root, which contains the submitters without a group. Parents precede their children.
struct AccountingGroup {
  std::string name;
  size_t parent = 0;
  double quota = 0;
  bool is_quota_dynamic = false;
  bool accepts_surplus = true;
  bool regroups = false;
  std::optional<double> priority_factor{};
};

struct NegotiatorPolicy {
  Duration interval{}, min_cycle_interval{}, half_life{};
  double default_factor = 1000, nice_factor = 0;
  Expr pre_job_rank = nullptr, post_job_rank = nullptr;
  Expr preemption_requirements = nullptr;  // Null if priority preemption is disabled.
  Expr preemption_rank = nullptr;
  bool considers_preemption = true, considers_early_preemption = false;
  std::vector<AccountingGroup> groups;
  int allocation_rounds = 3;
  bool allows_oversubscription = true;
};

enum class DrainSpeed : uint8_t { kGraceful, kQuick, kFast };

struct DefragPolicy {
  Duration interval{};
  double machines_per_hour = 0;  // 0 if condor_defrag is disabled.
  int max_draining_count = -1, max_whole_machine_count = -1;
  Expr whole_machine = nullptr, cancel = nullptr, requirements = nullptr, rank = nullptr;
  Expr start = nullptr;  // Null if draining nodes accept no jobs.
  DrainSpeed speed = DrainSpeed::kGraceful;
};

ScheddPolicy read_schedd_policy(const Knobs& knobs, const Release& release, classad::Arena& arena,
                                std::vector<Warning>& warnings);
NegotiatorPolicy read_negotiator_policy(const KnobReader& knobs);
DefragPolicy read_defrag_policy(const KnobReader& knobs, std::vector<Warning>& warnings);

}  // namespace headroom::condor
