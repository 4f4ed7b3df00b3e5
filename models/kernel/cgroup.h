#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>

#include "sim/units.h"

namespace headroom::kernel {

using sim::Kib;

// The control files of both cgroup versions. Each version sets its own and leaves the rest unlimited.
struct Limits {
  Kib hard = Kib::unlimited();             // memory.max, memory.limit_in_bytes
  Kib high = Kib::unlimited();             // memory.high
  Kib low{};                               // memory.low
  Kib swap = Kib::unlimited();             // memory.swap.max
  Kib soft = Kib::unlimited();             // memory.soft_limit_in_bytes
  Kib memory_and_swap = Kib::unlimited();  // memory.memsw.limit_in_bytes
  bool oom_group = false;                  // memory.oom.group

  // Above this limit the kernel reclaims the cgroup's own pages.
  Kib get_resident_limit() const { return std::min(hard, high); }
  Kib get_lowest() const { return std::min(get_resident_limit(), memory_and_swap); }
};

constexpr int kExemptFromOom = -1000;

// `count` identical processes. The amounts are their totals; the limits apply to each.
struct Process {
  Kib touched{};
  Kib data{};           // Private writable mappings.
  Kib address_space{};  // All mappings.
  Kib data_limit = Kib::unlimited();
  Kib address_space_limit = Kib::unlimited();
  int count = 1;
  int oom_score_adj = 0;
  bool is_alive = true;
};

// One job's processes. A job outside any cgroup is modelled as a cgroup without limits.
struct Cgroup {
  Kib touched{};  // By all its processes, in RAM or in swap.
  Kib cache{};    // Page cache before reclaim.
  Kib working_set{};

  // Set by Node::rebalance_memory().
  Kib swapped{};
  Kib dropped_cache{};

  Limits limits{};
  absl::InlinedVector<Process, 1> processes{};

  Kib get_resident() const { return touched - swapped; }
  Kib get_missing_working_set() const {
    return sim::get_excess(std::min(working_set, touched), get_resident());
  }
  void set_touched(Process& process, Kib amount) {
    touched += amount - process.touched;
    process.touched = amount;
  }
  void end_process(Process& process) {
    set_touched(process, {});
    process.data = process.address_space = {};
    process.is_alive = false;
  }
};

}  // namespace headroom::kernel
