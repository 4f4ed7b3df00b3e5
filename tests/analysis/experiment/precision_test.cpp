#include "analysis/metrics/statistics.h"
#include "tests/analysis/support.h"

namespace headroom::test {
namespace {

TEST_CASE("Replications are added until the precision is reached") {
  // Completions are binomial(40, 0.5): ±4% of 20 needs (1.96 * 3.16 / 0.8)^2 = 60 replications.
  const std::string yaml =
      "pool: [{cpus: 40, memory: 200GiB}]\nusers: {on_hold: {give_up: 0.5}}\nprecision: {completed: 4%}\n";
  const Results results =
      run_scenario(yaml + "max_replications: 500\n", make_identical_jobs(40, 0, "1024,1500"));
  std::vector<double> completed;
  for (const Row& row : results.summaries) completed.push_back(row["completed"]);
  CHECK(analysis::compute_interval(completed).get_half_width() <=
        0.04 * analysis::compute_interval(completed).mean);
  CHECK(completed.size() > 30);
  CHECK(completed.size() < 130);
  CHECK_THAT(run_scenario(yaml + "max_replications: 12\n", make_identical_jobs(40, 0, "1024,1500")).err,
             Has("not reached"));
}

}  // namespace
}  // namespace headroom::test
