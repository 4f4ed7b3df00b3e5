#include <cmath>
#include <set>

#include "models/workload/resample.h"
#include "models/workload/workload_generator.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {
namespace {

using namespace std::chrono_literals;
using workload::Job;

// Returns `count` bursts at intervals of `gap`, each with `size` jobs of one owner.
std::vector<Job> make_bursts(uint32_t count, uint32_t size, sim::Duration gap) {
  std::vector<Job> jobs;
  for (uint32_t row = 0; row < count * size; ++row)
    jobs.push_back({.submit = gap * (row / size), .runtime = 1s, .row = row, .owner = row / size % 3});
  return jobs;
}

void check_well_formed(const std::vector<Job>& jobs) {
  std::set<std::pair<uint32_t, uint32_t>> ids;
  for (const Job& job : jobs) ids.emplace(job.row, job.copy);
  CHECK(ids.size() == jobs.size());
  CHECK(std::ranges::is_sorted(jobs, {}, &Job::submit));
  CHECK(jobs.front().submit >= 0s);
}

TEST_CASE("resampling preserves bursts and the time of day") {
  const std::vector<Job> jobs = make_bursts(120, 5, 6h);
  const std::vector<Job> drawn = workload::resample_jobs(jobs, {GENERATE(range<uint64_t>(1, 6)), 2});
  check_well_formed(drawn);
  std::map<sim::Time, std::set<uint32_t>> rows;
  for (const Job& job : drawn) {
    rows[job.submit].insert(job.row);
    CHECK((job.submit - jobs[job.row].submit) % 24h == 0s);
  }
  for (const auto& [time, burst] : rows) CHECK((burst.size() == 5 && *burst.rbegin() == *burst.begin() + 4));
  CHECK(drawn.size() == jobs.size());
  CHECK(std::ranges::max(drawn, {}, &Job::copy).copy > 0);
}

TEST_CASE("a few large bursts keep their submit times and are resampled internally") {
  const std::vector<Job> jobs = make_bursts(GENERATE(1, 3), 100, 1h),
                         drawn = workload::resample_jobs(jobs, {1, 2});
  check_well_formed(drawn);
  REQUIRE(drawn.size() == jobs.size());
  for (const Job& job : drawn) CHECK(job.submit == jobs[job.row].submit);
  CHECK(std::ranges::max(drawn, {}, &Job::copy).copy > 0);
}

TEST_CASE("load scales the job count over the same period, and includes the jobs of lower loads") {
  const std::vector<Job> jobs =
      GENERATE(make_bursts(200, 5, 1h), make_bursts(1, 1000, 0s), make_bursts(1000, 1, 7s));
  std::set<std::tuple<uint32_t, sim::Time>> lower;
  for (const double load : {0.4, 1.0, 1.3, 2.75}) {
    const std::vector<Job> scaled = workload::scale_load(jobs, load, {});
    check_well_formed(scaled);
    CHECK(std::ssize(scaled) == std::lround(load * 1000));
    CHECK(scaled.back().submit <= jobs.back().submit);
    std::set<std::tuple<uint32_t, sim::Time>> present;
    for (const Job& job : scaled) present.emplace(job.row, job.submit);
    CHECK(std::ranges::includes(present, lower));
    lower = present;
  }
}

TEST_CASE("Kaplan-Meier redistributes a censored sample's probability to larger values") {
  // Samples 10, 20 (censored), 30 and 40: P(10) = 1/4, and P(30) = P(40) = 3/8.
  const workload::KaplanMeierEstimator estimator({{10, false}, {20, true}, {30, false}, {40, false}});
  CHECK(estimator.get_quantile_above(0, 0.76) == 10);
  CHECK(estimator.get_quantile_above(0, 0.74) == 30);
  CHECK(estimator.get_quantile_above(20, 0.51) == 30);
  CHECK(estimator.get_quantile_above(20, 0.49) == 40);
}

TEST_CASE("peaks censored by a limit predict the hold count at a higher limit") {
  // Log-normal peaks with a median of 1500 MiB and a sigma of 0.6, killed at 2048.
  // P(peak > 3072) = 1 - Phi(ln(3072 / 1500) / 0.6) = 11.6%, although no recorded peak exceeds 3072.
  std::string jobs = "runtime_s,peak_memory_mib,lower_bound\n";
  for (int i = 0; i < 1000; ++i) {
    const double peak = 1500 * std::exp(0.6 * workload::get_normal_deviate((i + 0.5) / 1000));
    jobs += peak > 2048 ? "50,2049,killed\n" : "100," + std::to_string(peak) + ",\n";
  }
  const Results results = run_scenario(
      "pool: {cpus: 1000, memory: 4000GiB}\nreplications: 20\nworkload.resample: false\n"
      "variants: {old: {policy.default_request_memory: 2048}, new: {policy.default_request_memory: 3072}}",
      jobs);
  std::vector<double> held;
  for (const Row& row : filter_rows(results.summaries, "variant", "new")) held.push_back(row["held"]);
  CHECK(held[0] == Approx(116).epsilon(0.2));
  CHECK(std::ranges::min(held) < 0.7 * 116);
  CHECK(std::ranges::max(held) > 1.3 * 116);
  // At the original limit, the same 30.2% of jobs are killed at about the recorded time.
  for (const Row& row : filter_rows(results.summaries, "variant", "old")) CHECK(row["held"] == 302);
  const Row killed = filter_rows(results.attempts, "outcome", "held").at(0);
  CHECK(killed["end_s"] - killed["start_s"] == Approx(50).margin(3));
}

const std::string kPool = "pool: {cpus: 100, memory: 400GiB}\npolicy.default_request_memory: 1280\n";
std::string make_periodic_jobs(int count) {
  std::string jobs = "submit_s,runtime_s,peak_memory_mib\n";
  for (int i = 0; i < count; ++i) jobs += std::to_string(i * 60) + ",3600,1024\n";
  return jobs;
}

TEST_CASE("a job with only a peak has a flat curve unless workload.shapes is borrowed") {
  CHECK(run_scenario(kPool, make_periodic_jobs(50)).get_summary()["used_gib_hours"] == Approx(50));
  const Results borrowed = run_scenario(kPool + "workload.shapes: borrowed", make_periodic_jobs(50));
  CHECK(borrowed.get_summary()["used_gib_hours"] < 45);
  for (const Row& attempt : borrowed.attempts) CHECK(attempt["true_peak_mib"] == 1024);
}

TEST_CASE("assumed spikes can be swept") {
  const Results results =
      run_scenario(kPool + "workload.spikes.share: 0.5\nsweep: {workload.spikes.factor: [1, 1.2, 1.3]}",
                   make_periodic_jobs(400));
  // The limit is 1.25 times the peak. Expect half of 400 jobs, within three standard deviations.
  CHECK(results.summaries[0]["held"] == 0);
  CHECK(results.summaries[1]["held"] == 0);
  CHECK(results.summaries[2]["held"] == Approx(200).margin(30));
  // 0.2 GiB more for 5 s, in half of the jobs.
  CHECK(results.summaries[1]["used_gib_hours"] - 400 == Approx(200 * 0.2 * 5 / 3600).epsilon(0.25));
}

TEST_CASE("warm-up jobs are excluded only from wait time metrics") {
  // One core, and a one-hour job every minute: job i waits 59 * i minutes.
  const Row summary =
      run_scenario(
          "pool: {cpus: 1, memory: 4GiB}\npolicy.default_request_memory: 2048\nworkload.warm_up: 5min",
          make_periodic_jobs(10))
          .get_summary();
  CHECK(summary["completed"] == 10);
  CHECK(summary["wait_mean_s"] == Approx(7 * 59 * 60).epsilon(0.02));
}

TEST_CASE("all policies get the same jobs in a replication, with any thread count") {
  const std::string yaml = kPool +
                           "workload: {load: 1.5, shapes: borrowed}\nreplications: 3\nvariants: {a: {}, b: "
                           "{policy.hold_above: 9}}";
  const Results results = run_scenario(yaml, make_periodic_jobs(100), "", {"--threads", "2"});
  CHECK(results.bytes == run_scenario(yaml, make_periodic_jobs(100), "", {"--threads", "1"}).bytes);
  const Rows a = filter_rows(results.summaries, "variant", "a"),
             b = filter_rows(results.summaries, "variant", "b");
  for (size_t i = 0; i < 3; ++i) CHECK(a[i]["used_gib_hours"] == b[i]["used_gib_hours"]);
  CHECK(a[0]["jobs"] == 150);
  CHECK(a[0]["used_gib_hours"] != a[1]["used_gib_hours"]);
}

TEST_CASE("job classes generate the configured arrivals, sizes and curves") {
  const Sandbox sandbox;
  const std::string scenario = sandbox.write_file("classes.yaml", R"(
pool: {cpus: 2000, memory: 8000GiB}
workload:
  classes:
    stream: {count: 2000, every: 10s, runtime: {mean: 100s}, memory: {median: 1GiB, sigma: 0.5}, request_memory: 1GiB}
    leaky: {count: 1, runtime: 3h, memory: 1000, ramp: 1h, leak: 100, final_spike: 700, request_memory: 1536}
)");
  const Results results = sandbox.run_file(scenario);
  // 1000 + 2 x 100 stays under the limit; the spike in the last 5 s does not.
  const Row leaky = results.get_attempts("leaky.1").at(0);
  CHECK(leaky.get_text("outcome") == "held");
  CHECK(leaky["end_s"] - leaky["start_s"] == 3 * 3600 - 5);
  CHECK(results.get_summary()["held"] == Approx(1000).margin(70));
  CHECK(results.get_summary()["makespan_s"] == Approx(20000).epsilon(0.08));
  const Row large_request = sandbox
                                .run_file(scenario, {"--set", "workload.classes.stream.request_memory=16GiB",
                                                     "--set", "workload.classes.leaky.count=0"})
                                .get_summary();
  CHECK(large_request["useful_core_hours"] == Approx(2000 * 100 / 3600.0).epsilon(0.08));
  CHECK_THAT(sandbox.run_file(scenario, {"--set", "workload.classes.stream.runtime={median: 1h}"}, true).err,
             Has("log-normal"));
}

}  // namespace
}  // namespace headroom::test
