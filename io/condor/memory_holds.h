#pragma once

#include <span>
#include <string>
#include <string_view>

#include "models/condor/config/central_config.h"

namespace headroom::io {

// ClassAd text that recognizes and counts a job's holds for memory in one pool. It uses no macro, and
// only attributes that the pool's release has.
class MemoryHolds {
 public:
  MemoryHolds(const condor::ScheddPolicy& schedd, std::span<const condor::NodeGroup> groups);

  // Whether a cgroup limit or a hold rule stops any job for exceeding its request.
  bool is_limit_enforced() const;

  // Whether any job can be held for memory, which includes the victims of a node's OOM killer.
  bool is_possible() const { return holds_oom_victims_ || is_limit_enforced(); }

  // True of a held job whose last attempt, with a request of `request_mib`, was stopped for its memory.
  std::string format_hold_test(std::string_view request_mib) const;

  // The number of memory holds so far, which includes the present one. It is exact for the kernel's kills
  // from release 10.0. Otherwise it is an upper bound, which evictions can raise: HTCondor counts one
  // periodic hold several times, and older releases count none. So limit the next request to one step above
  // MemoryProvisioned too.
  std::string format_hold_count(std::string_view first_request_mib) const;

 private:
  // What the rules behind one hold code can hold a job for.
  struct HoldCauses {
    bool memory_with_subcode = false, memory_without_subcode = false, other = false;

    bool has_memory() const { return memory_with_subcode || memory_without_subcode; }
  };
  enum class HoldScope { kPresent, kLatest };

  static void classify_rule(classad::Expr condition, classad::Expr subcode, HoldCauses& causes);
  std::string format_test(HoldScope scope, std::string_view request_mib) const;

  bool counts_holds_;
  bool has_cgroup_limit_ = false, holds_oom_victims_ = false;
  HoldCauses startd_policy_, system_policy_;
};

}  // namespace headroom::io
