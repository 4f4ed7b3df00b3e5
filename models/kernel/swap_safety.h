#pragma once

#include "models/kernel/node.h"

namespace headroom::kernel {

// Proves that a node can swap out its cgroups' excess without a kill, throttling or a stall. A proof for the
// maximum usage also holds for any lower usage. Page cache is ignored.
class SwapSafetyCheck {
 public:
  explicit SwapSafetyCheck(const Machine& machine) : machine_(machine) {}

  void add_cgroup(const Limits& limits, Kib max_touched, Kib max_working_set);
  bool is_safe() const;

 private:
  const Machine& machine_;
  Kib resident_{}, swapped_by_limits_{}, required_ram_{};
  bool violates_own_limit_ = false, exceeds_soft_limit_ = false;
};

}  // namespace headroom::kernel
