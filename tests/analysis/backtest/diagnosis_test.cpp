// Synthetic records with a schedule that is computed by hand, replayed on right and wrong pools.
#include <functional>

#include "analysis/backtest/busy_time_curve.h"
#include "tests/analysis/backtest/support.h"

namespace headroom::test {
namespace {

struct RecordedJob {
  std::string owner = "ann";
  int peak_mib = 500, wait_s = 0, busy_s = 3600, held = 0;
  std::string lower_bound{};
};
using EditJob = std::function<void(int index, RecordedJob& job)>;

const std::string kFourCorePool = "pool: [{name: w, cpus: 4, memory: 8GiB}]\n";

// 40 one-hour jobs that request 1 GiB, are submitted together, and ran 4 at a time.
nlohmann::json backtest_record(const std::string& yaml, const EditJob& edit_job = {}) {
  std::string rows =
      "owner,request_memory_mib,runtime_s,peak_memory_mib,lower_bound,recorded_wait_s,recorded_stay_s,"
      "recorded_busy_s,recorded_held\n";
  for (int index = 0; index < 40; ++index) {
    RecordedJob job{.wait_s = index / 4 * 3600};
    if (edit_job) edit_job(index, job);
    rows += fmt::format("{},1024,3600,{},{},{},{},{},{}\n", job.owner, job.peak_mib, job.lower_bound,
                        job.wait_s, job.wait_s + job.busy_s, job.busy_s, job.held);
  }
  const Sandbox sandbox;
  run_command(sandbox, "run", sandbox.write_scenario(yaml, rows), {"--no-report"});
  return read_json_file(sandbox, "out/backtest.json");
}

void check_failure(const nlohmann::json& backtest, const std::string& metric, const std::string& cause) {
  CAPTURE(backtest.dump(1));
  CHECK(backtest["agrees"] == false);
  CHECK(backtest["figures"][metric]["status"] == "disagrees");
  CHECK(backtest["causes"].at(0)["cause"] == cause);
}

void exceed_request(int index, RecordedJob& job) {
  if (index % 4 == 0) job.peak_mib = 1500;
}

TEST_CASE("The backtest agrees on the pool that produced the record") {
  const nlohmann::json backtest = backtest_record(kFourCorePool);
  const nlohmann::json& figures = backtest["figures"];
  CHECK(backtest["agrees"] == true);
  CHECK(backtest["causes"].empty());
  for (const auto& [name, expected] : std::map<std::string, double>{{"jobs_started", 40},
                                                                    {"jobs_completed", 40},
                                                                    {"jobs_held", 0},
                                                                    {"occupancy", 1},
                                                                    {"wait_mean_s", 4.5 * 3600},
                                                                    {"wait_p95_s", 9 * 3600},
                                                                    {"makespan_s", 10 * 3600}}) {
    CAPTURE(name);
    CHECK(figures[name]["recorded"].get<double>() == Approx(expected));
    CHECK(figures[name]["simulated"].get<double>() == Approx(expected).epsilon(0.02));
  }
  CHECK(backtest["wait_mean_s_by_node_group"].at(0)["name"] == "w");
}

TEST_CASE("The backtest names why jobs do not start") {
  check_failure(backtest_record("pool: [{cpus: 4, memory: 512MiB}]\n"), "jobs_started",
                "request_exceeds_nodes");
  check_failure(backtest_record(kFourCorePool + "policy: {config: 'START = TARGET.Owner == \"bob\"'}\n"),
                "jobs_started", "no_slot_matches");
  check_failure(backtest_record(kFourCorePool + "policy:\n  config: |\n    SUBMIT_REQUIREMENT_NAMES = Small\n"
                                                "    SUBMIT_REQUIREMENT_Small = RequestMemory < 512\n"),
                "jobs_started", "submit_requirement");
}

TEST_CASE("The backtest names why holds differ") {
  check_failure(backtest_record(kFourCorePool, exceed_request), "jobs_held", "limits_too_strict");
  check_failure(
      backtest_record(kFourCorePool, [](int index, RecordedJob& job) { job.held = index % 4 == 0; }),
      "jobs_held", "limits_too_loose");
  check_failure(backtest_record(kFourCorePool + "policy: {enforcement: none}\n",
                                [](int, RecordedJob& job) { job.peak_mib = 3000; }),
                "jobs_completed", "node_out_of_memory");
}

TEST_CASE("The backtest names why completions differ when holds agree") {
  const auto hold_and_release = [](int index, RecordedJob& job) {
    exceed_request(index, job);
    job.held = index % 4 == 0;
  };
  check_failure(backtest_record(kFourCorePool, hold_and_release), "jobs_completed", "held_jobs_not_released");
  check_failure(
      backtest_record(kFourCorePool + "policy: {config: SYSTEM_PERIODIC_RELEASE = true}\n", hold_and_release),
      "jobs_completed", "retry_loop");
  check_failure(backtest_record(kFourCorePool + "policy: {retry: {factor: 2, max: 8GiB}}\n",
                                [&](int index, RecordedJob& job) {
                                  hold_and_release(index, job);
                                  if (job.held == 1) job.lower_bound = "killed";
                                }),
                "jobs_completed", "held_jobs_released");
  check_failure(
      backtest_record(kFourCorePool + "policy:\n  config: SYSTEM_PERIODIC_REMOVE = JobStatus == 2 && "
                                      "time() - EnteredCurrentStatus > 600\n"),
      "jobs_completed", "stopped_by_policy");
}

TEST_CASE("A time limit that also stopped the recorded jobs is no disagreement") {
  CHECK(backtest_record(kFourCorePool + "policy:\n  config: SYSTEM_PERIODIC_HOLD = JobStatus == 2 && "
                                        "time() - EnteredCurrentStatus > 3450\n")["agrees"] == true);
}

TEST_CASE("The backtest names why occupancy and waits differ") {
  check_failure(backtest_record("pool: [{cpus: 2, memory: 8GiB}]\n"), "occupancy", "pool_too_small");
  check_failure(backtest_record("pool: [{cpus: 8, memory: 16GiB}]\n"), "occupancy", "pool_too_large");
  check_failure(backtest_record("pool: [{cpus: 4, memory: 8GiB, speed: 2}]\n"), "occupancy",
                "busy_time_differs");
}

TEST_CASE("Waits fail the backtest only when they are far off") {
  // One 10-minute job an hour on an idle pool, so the replay starts each within a negotiation cycle.
  const auto backtest_wait = [](int wait_s) {
    std::string rows = "submit_s,runtime_s,peak_memory_mib,recorded_wait_s,recorded_busy_s\n";
    for (int index = 0; index < 40; ++index) rows += fmt::format("{},600,100,{},600\n", index * 3600, wait_s);
    const Sandbox sandbox;
    run_command(sandbox, "run", sandbox.write_scenario(kFourCorePool, rows), {"--no-report"});
    return read_json_file(sandbox, "out/backtest.json");
  };
  const nlohmann::json near = backtest_wait(60), far = backtest_wait(1800);
  CHECK(near["agrees"] == true);
  // There is no `recorded_held`, but each job has a single attempt.
  CHECK(near["figures"]["jobs_held"]["recorded"] == 0);
  CHECK(far["figures"]["occupancy"]["agrees"] == true);
  check_failure(far, "wait_mean_s", "pool_too_large");
}

TEST_CASE("Waits by owner reveal priorities that the scenario lacks") {
  // In the record all of bob's jobs ran before ann's. With the factors, ann's run first.
  const nlohmann::json backtest =
      backtest_record(kFourCorePool + "users: {priority_factors: {ann: 1, bob: 1000000}}\n",
                      [](int index, RecordedJob& job) { job.owner = index < 20 ? "bob" : "ann"; });
  CAPTURE(backtest.dump(1));
  CHECK(backtest["agrees"] == true);
  CHECK(backtest["causes"].at(0)["cause"] == "owner_priorities");
  const nlohmann::json ann = backtest["wait_mean_s_by_owner"].at(0);
  CHECK(ann["name"] == "ann");
  CHECK(ann["recorded"] == 7 * 3600);
  CHECK(ann["simulated"].get<double>() == Approx(2 * 3600).epsilon(0.05));
}

TEST_CASE("Waits by node group compare the jobs that each side ran there") {
  // The replay has the same capacity, but runs nothing on `old`.
  std::string rows = "runtime_s,peak_memory_mib,recorded_wait_s,recorded_busy_s,recorded_node_group\n";
  for (int index = 0; index < 8; ++index)
    rows += fmt::format("3600,100,{},3600,{}\n", index / 4 * 3600, index < 6 ? "w" : "old");
  const Sandbox sandbox;
  run_command(sandbox, "run", sandbox.write_scenario(kFourCorePool, rows), {"--no-report"});
  const nlohmann::json groups = read_json_file(sandbox, "out/backtest.json")["wait_mean_s_by_node_group"];
  CHECK(groups.at(0)["recorded"] == 1200);
  CHECK(groups.at(0)["simulated"].get<double>() == Approx(1800).margin(60));
  CHECK(groups.at(1)["name"] == "old");
  CHECK(groups.at(1)["recorded"] == 3600);
  CHECK(groups.at(1)["simulated"].is_null());
}

TEST_CASE("BusyTimeCurve integrates overlapping intervals") {
  analysis::BusyTimeCurve curve(1000);
  curve.add_interval(100, 300, 2);
  curve.add_interval(200, 2000, 1);
  curve.accumulate();
  CHECK(curve.get_core_seconds(50) == 0);
  CHECK(curve.get_core_seconds(250) == Approx(350));
  CHECK(curve.get_core_seconds(5000) == Approx(1200));
  CHECK(curve.find_time_s(500) == Approx(300).margin(0.5));
  CHECK(curve.get_total_core_seconds() == 2200);
}

}  // namespace
}  // namespace headroom::test
