#include <set>

#include "tests/analysis/support.h"

namespace headroom::test {
namespace {

TEST_CASE("A sampled sweep puts one point in each stratum of each key") {
  for (const char* method : {"latin_hypercube", "sobol"}) {
    const Results results = run_scenario(fmt::format(R"(
pool: [{{cpus: 2, memory: 8GiB}}]
sweep: {{pool.node.count: {{from: 1, to: 160}}, pool.node.cpus: {{from: 1, to: 320}}}}
sampling: {{method: {}, points: 16}}
)",
                                                     method),
                                         make_identical_jobs(2, 0, "1024,500"));
    std::set<int> counts, cpus;
    for (const Row& row : results.summaries) {
      counts.insert(static_cast<int>(row["pool.node.count"] - 1) / 10);
      cpus.insert(static_cast<int>(row["pool.node.cpus"] - 1) / 20);
    }
    CHECK(results.summaries.size() == 16);
    CHECK(counts.size() == 16);
    CHECK(cpus.size() == 16);
  }
}

}  // namespace
}  // namespace headroom::test
