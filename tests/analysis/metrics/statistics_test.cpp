#include "analysis/metrics/statistics.h"

#include "tests/analysis/support.h"

namespace headroom::test {
namespace {

TEST_CASE("An interval matches a hand calculation") {
  // Mean 3 and variance 2.5; t(4) at 97.5% is 2.776445.
  const analysis::Interval interval = analysis::compute_interval(std::vector<double>{1, 2, 3, 4, 5});
  CHECK(interval.mean == 3);
  CHECK(interval.get_half_width() == Approx(2.776445 * std::sqrt(0.5)));
  CHECK_FALSE(analysis::compute_interval(std::vector<double>{7}).excludes_zero());
}

TEST_CASE("Paired intervals from the simulator cover the true mean about 95% of the time") {
  // Each of 40 jobs is held once. `abandon_probability` is 0.2 or 0.5, so on average 40 * 0.3 = 12 fewer
  // complete.
  constexpr int kIntervalCount = 200, kReplicationsPerInterval = 6;
  const Results results = run_scenario(fmt::format(R"(
pool: [{{cpus: 40, memory: 200GiB}}]
variants: {{a: {{users.on_hold: {{give_up: 0.2}}}}, b: {{users.on_hold: {{give_up: 0.5}}}}}}
replications: {}
)",
                                                   kIntervalCount * kReplicationsPerInterval),
                                       make_identical_jobs(40, 0, "1024,1500"));
  int covered_count = 0;
  for (int first = 0; first < kIntervalCount * kReplicationsPerInterval; first += kReplicationsPerInterval) {
    std::vector<analysis::Summary> a(kReplicationsPerInterval), b(kReplicationsPerInterval);
    for (int i = 0; i < kReplicationsPerInterval; ++i) {
      a[i].completed = results.summaries[first + i]["completed"];
      b[i].completed = results.summaries[kIntervalCount * kReplicationsPerInterval + first + i]["completed"];
    }
    const analysis::Interval difference = compute_paired_difference(b, a, &analysis::Summary::completed);
    covered_count += difference.low <= -12 && -12 <= difference.high ? 1 : 0;
  }
  // 190 is expected, with a standard deviation of 3.1.
  CHECK(covered_count >= 181);
  CHECK(covered_count <= 198);
  CHECK_THAT(results.out, Has("change from the baseline"));
}

}  // namespace
}  // namespace headroom::test
