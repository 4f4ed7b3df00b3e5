#include "models/kernel/swap_safety.h"

namespace headroom::kernel {

void SwapSafetyCheck::add_cgroup(const Limits& limits, Kib max_touched, Kib max_working_set) {
  const Kib resident = std::min(max_touched, limits.hard);
  const Kib unswappable =
      std::max(std::min(max_working_set, max_touched), sim::get_excess(max_touched, limits.swap));
  violates_own_limit_ |=
      unswappable > resident || max_touched > std::min(limits.high, limits.memory_and_swap);
  exceeds_soft_limit_ |= max_touched > limits.soft;
  resident_ += resident;
  swapped_by_limits_ += max_touched - resident;
  required_ram_ += std::min(resident, std::max(unswappable, limits.low));
}

// A cgroup above its soft limit loses its working set before other cgroups lose their cold pages.
bool SwapSafetyCheck::is_safe() const {
  const Kib deficit = sim::get_excess(resident_, machine_.ram);
  return !violates_own_limit_ && swapped_by_limits_ + deficit <= machine_.swap &&
         (deficit == Kib{} || (!exceeds_soft_limit_ && required_ram_ <= machine_.ram));
}

}  // namespace headroom::kernel
