#pragma once

#include <cstdint>
#include <string>

namespace headroom::test {

// A small pool with a random combination of policies, and jobs that trigger them.
struct RandomScenario {
  explicit RandomScenario(uint64_t seed);

  std::string yaml, jobs, curves;
  int nodes = 0, cpus = 0;
  double advertised_mib = 0;
};

// Returns HEADROOM_SEEDS if set, otherwise 200.
uint64_t get_seed_count();

}  // namespace headroom::test
