#pragma once

#include <span>
#include <string_view>

#include "models/classad/parser.h"
#include "models/kernel/node.h"

namespace headroom::condor {

// The clause that condor_submit adds to Requirements.
enum class MemoryClause { kImageSize, kImageSizeAndRequest, kRequest };

// How CGROUP_MEMORY_LIMIT_POLICY maps to cgroup limits.
enum class LimitStyle { kNoCgroups, kByVirtualMemory, kSoftAndHard, kHardOnly };

// The starter's response to an OOM kill in a job's cgroup.
enum class OomResponse {
  kHoldIfOwnLimit,  // A node-wide kill is not detected, and the job exits by signal.
  kHoldIfNearSlot,  // A job below 90% of its slot memory is evicted instead of held.
  kHoldByDefault,   // STARTER_ALWAYS_HOLD_ON_OOM chooses between always and the 90% test.
};

struct Release {
  std::string_view name;
  int version;  // 24.0.12 is 240012.
  MemoryClause memory_clause;
  LimitStyle limits;
  OomResponse oom_response;
  int oom_subcode;
  bool counts_cache;  // Under cgroup v2.
  bool polls_cgroup;
  std::string_view default_request, default_enforcement, default_disable_swap;

  classad::Dialect get_dialect() const {
    return version >= 240000 ? classad::Dialect::kTightDefault : classad::Dialect::kLooseDefault;
  }
  bool has_units_in_default_request() const { return version >= 90000; }
  bool has_named_policies() const { return version >= 100000; }
  bool counts_holds() const { return version >= 100000; }
  bool holds_on_undefined_policy() const { return version < 100000; }
  bool releases_user_holds() const { return version < 100000; }
  bool has_duration_limits() const { return version >= 100000; }
  bool has_cgroup_v2() const { return version >= 230000; }
  bool partitions_slots_by_default() const { return version >= 230000; }
  bool keeps_claim_after_oom() const { return version < 240000; }
  bool has_low_limit() const { return version >= 231000; }
  bool has_periodic_vacate() const { return version >= 231000; }
  bool checks_policy_before_launch() const { return version >= 240000; }
  bool has_max_releases() const { return version >= 250000; }
  bool counts_vacates() const { return version >= 250000; }
  bool recounts_periodic_holds() const { return version >= 250000; }
  bool has_retry_request_memory() const { return version >= 250200; }
};

enum class Cgroups { kNone, kV1, kV2 };

struct Platform {
  std::string_view name;
  std::string_view release;
  kernel::Version kernel;
  Cgroups cgroups;
  std::string_view os_and_version, os_name;
  int os_major_version;
};

std::span<const Release> get_releases();
std::span<const Platform> get_platforms();

// Both return null if `name` is unknown.
const Release* find_release(std::string_view name);
const Platform* find_platform(std::string_view name);

// The release that models a `version` such as `25.0.13`. Null if that is not a version number.
const Release* find_release_of_version(std::string_view version);

}  // namespace headroom::condor
