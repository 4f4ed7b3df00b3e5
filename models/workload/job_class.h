#pragma once

#include "models/workload/workload.h"
#include "sim/random.h"

namespace headroom::workload {

// A probability distribution of seconds or MiB.
struct Distribution {
  enum class Kind : uint8_t { kFixed, kUniform, kExponential, kLogNormal };

  Kind kind = Kind::kFixed;
  double first = 0;   // The constant, minimum, mean or median, depending on `kind`.
  double second = 0;  // The maximum, or the standard deviation of the logarithm.

  double get_quantile(double fraction) const;
  auto operator<=>(const Distribution&) const = default;
};

// A class of synthetic jobs. Usage rises to `plateau_mib` during `ramp`, then grows by `leak_mib_per_hour`,
// and increases by `final_spike_mib` just before the end.
struct JobClass {
  std::string name;
  std::string owner;
  int64_t count = 0;
  sim::Time start{};
  Distribution interarrival_s;  // Between bursts.
  int64_t burst_size = 1;
  int32_t cpus = 1;
  int32_t request_mib = kNoRequest;
  std::string commands;
  Distribution runtime_s, plateau_mib, final_spike_mib;
  sim::Duration ramp{}, final_spike_length = std::chrono::seconds(5);
  double leak_mib_per_hour = 0;

  auto operator<=>(const JobClass&) const = default;
};

// Appends the jobs of `job_class` to `jobs`, and their ids, curves and `Task` attribute to `catalog`. Random
// draws are keyed by the class name, so changing one class does not affect the others.
void generate_jobs(const JobClass& job_class, uint32_t submission, const sim::RandomStreams& random,
                   Catalog& catalog, std::vector<Job>& jobs);

}  // namespace headroom::workload
