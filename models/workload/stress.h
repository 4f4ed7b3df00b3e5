#pragma once

#include "models/workload/workload.h"
#include "sim/random.h"

// The adverse workloads on which a recommendation must hold.
namespace headroom::workload {

// Gives each job that has only a peak the most demanding curve that its samples allow, and adds the curves to
// `catalog`.
void assign_unfavourable_curves(std::vector<Job>& jobs, Catalog& catalog);

// How a future period differs from the recorded one.
struct DriftOptions {
  double memory_factor = 1;
  double leak_fraction = 0;  // Of the jobs. Each grows linearly to `leak_peak_kib` in two hours.
  uint32_t leak_peak_kib = 0;

  bool is_enabled() const { return memory_factor != 1 || leak_fraction > 0; }
  auto operator<=>(const DriftOptions&) const = default;
};

void apply_drift(std::vector<Job>& jobs, const DriftOptions& drift, Catalog& catalog,
                 const sim::RandomStreams& random);

}  // namespace headroom::workload
