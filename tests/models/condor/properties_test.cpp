#include <utility>

#include "tests/support/catch.h"
#include "tests/support/random_scenario.h"
#include "tests/support/sandbox.h"

namespace headroom::test {
namespace {

double sum_columns(const Row& row, const std::vector<std::string>& columns) {
  double total = 0;
  for (const std::string& column : columns) {
    CHECK(row[column] >= 0);
    total += row[column];
  }
  return total;
}

void check_totals(const Results& results, const RandomScenario& scenario) {
  const Row& summary = results.get_summary();
  CHECK(summary["jobs"] == std::ranges::count(scenario.jobs, '\n') - 1);
  CHECK(sum_columns(summary, {"completed", "failed", "held", "removed", "unmatched", "unfinished"}) ==
        summary["jobs"]);
  CHECK(summary["capacity_core_hours"] ==
        Approx(scenario.nodes * scenario.cpus * summary["makespan_s"] / 3600));
  CHECK(sum_columns(summary, {"useful_core_hours", "lost_core_hours", "stalled_core_hours",
                              "stranded_core_hours", "blocked_core_hours", "idle_core_hours"}) ==
        Approx(summary["capacity_core_hours"]));
  CHECK(summary["completed"] == filter_rows(results.attempts, "outcome", "completed").size());
  CHECK(summary["node_oom_kills"] == filter_rows(results.attempts, "cause", "node_oom").size());
  CHECK(summary["cgroup_kills"] == filter_rows(results.attempts, "cause", "cgroup_limit").size());
}

void check_no_oversubscription(const Results& results, const RandomScenario& scenario) {
  // At one instant, ends sort before starts.
  std::map<std::string, std::multimap<std::pair<double, int>, const Row*>> changes;
  for (const Row& attempt : results.attempts) {
    if (attempt["end_s"] == attempt["start_s"]) continue;
    changes[attempt.get_text("node")].emplace(std::pair(attempt["start_s"], 1), &attempt);
    changes[attempt.get_text("node")].emplace(std::pair(attempt["end_s"], -1), &attempt);
  }
  bool is_within_capacity = true;
  for (const auto& node : changes) {
    double cpus = 0, memory = 0;
    for (const auto& [time_and_sign, attempt] : node.second) {
      cpus += time_and_sign.second * (*attempt)["slot_cpus"];
      memory += time_and_sign.second * (*attempt)["slot_memory_mib"];
      is_within_capacity = is_within_capacity && cpus <= scenario.cpus && memory <= scenario.advertised_mib;
    }
  }
  CHECK(is_within_capacity);
}

void check_attempts_are_sequential(const Results& results) {
  std::map<std::string, const Row*> previous;
  bool is_sequential = true;
  for (const Row& attempt : results.attempts) {
    const Row* last = std::exchange(previous[attempt.get_text("job_id")], &attempt);
    is_sequential =
        is_sequential && attempt["start_s"] <= attempt["end_s"] &&
        attempt["attempt"] == (last ? (*last)["attempt"] : 0) + 1 &&
        (!last || ((*last)["end_s"] <= attempt["start_s"] && last->get_text("outcome") != "completed"));
  }
  CHECK(is_sequential);
}

void check_interruptions_have_causes(const Results& results) {
  CHECK(std::ranges::all_of(results.attempts, [](const Row& attempt) {
    const std::string& outcome = attempt.get_text("outcome");
    return attempt.get_text("cause").empty() == (outcome == "completed" || outcome == "unfinished");
  }));
}

}  // namespace

TEST_CASE("random scenarios satisfy the invariants and give the same bytes with --every-tick") {
  for (uint64_t seed = 1; seed <= get_seed_count(); ++seed) {
    const RandomScenario scenario(seed);
    INFO(scenario.yaml);
    const Results results = run_scenario(scenario.yaml, scenario.jobs, scenario.curves);
    check_totals(results, scenario);
    check_no_oversubscription(results, scenario);
    check_attempts_are_sequential(results);
    check_interruptions_have_causes(results);
    const std::string every_tick =
        run_scenario(scenario.yaml, scenario.jobs, scenario.curves, {"--every-tick"}).bytes;
    const size_t mismatch_index = std::ranges::mismatch(every_tick, results.bytes).in1 - every_tick.begin();
    CHECK(results.bytes.substr(mismatch_index, 200) == every_tick.substr(mismatch_index, 200));
  }
}

TEST_CASE("results do not depend on the number of threads") {
  for (uint64_t seed = 1; seed <= 5; ++seed) {
    const RandomScenario scenario(seed);
    const std::string yaml =
        scenario.yaml + "sweep: {policy.default_request_memory: {from: 500, to: 2000, step: 250}}\n";
    CHECK(run_scenario(yaml, scenario.jobs, scenario.curves, {"--threads", "1"}).bytes ==
          run_scenario(yaml, scenario.jobs, scenario.curves, {"--threads", "4"}).bytes);
  }
}

}  // namespace headroom::test
