#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {
namespace {

Results run_study(const std::string& file, std::vector<std::string> options = {}) {
  return Sandbox().run_file(get_source_path("scenarios/" + file), std::move(options));
}

Rows get_job_attempts(const Results& results, const std::string& variant, const std::string& job_id) {
  return filter_rows(results.get_attempts(job_id), "variant", variant);
}

Row get_point_summary(const Results& results, const std::string& variant, const std::string& request) {
  return filter_rows(filter_rows(results.summaries, "variant", variant), "policy.default_request_memory",
                     request)
      .at(0);
}

// Averages over the jobs that request 24 GiB, which are submitted 46 s apart in the order of their ids.
double compute_largest_jobs_mean_wait_h(const Results& results, const std::string& variant) {
  const Rows starts = filter_rows(
      filter_rows(filter_rows(results.attempts, "request_memory_mib", "24576"), "variant", variant),
      "attempt", "1");
  double total_s = 0;
  for (const Row& attempt : starts) total_s += attempt["start_s"] - 46 * (attempt["job_id"] - 1);
  return total_s / static_cast<double>(starts.size()) / 3600;
}

}  // namespace

TEST_CASE("the demo's low default holds jobs and its high one strands cores") {
  const Results results = run_study("demo/scenario.yaml");
  const Row low = get_point_summary(results, "hard limit", "1000MiB"),
            high = get_point_summary(results, "hard limit", "8000MiB");
  CHECK(low["held_share"] > 0.5);
  CHECK(high["holds"] == 0);
  CHECK(high["stranded_core_hours"] > 10 * low["stranded_core_hours"]);
}

TEST_CASE("alma9-migration holds all twelve only at 2000 MiB on Alma9 and reports miss the spike") {
  const Results results = run_study("alma9-migration/scenario.yaml");
  std::vector<double> held;
  for (const Row& summary : results.summaries) held.push_back(summary["held"]);
  CHECK(held == std::vector<double>{0, 0, 12, 0});
  for (const Row& attempt : results.attempts)
    CHECK(attempt["true_peak_mib"] - attempt["reported_mib"] == 700);

  // The largest job needs 1795 + 700 + 50 = 2545 MiB, and 39 slots of 2560 leave 25 of 64 cores free.
  const Results farm = run_study("alma9-migration/farm.yaml");
  CHECK(get_point_summary(farm, "sl7", "1536MiB")["node_oom_kills"] > 0);
  CHECK(get_point_summary(farm, "alma9", "2304MiB")["held"] > 0);
  const Row safe = get_point_summary(farm, "alma9", "2560MiB");
  CHECK(safe["holds"] == 0);
  CHECK(safe["stranded_core_hours"] / safe["capacity_core_hours"] == Approx(25.0 / 64).margin(0.08));
}

TEST_CASE("limit-recipes stop the leak each in its own way unless faulty as published") {
  const Results results = run_study("limit-recipes/scenario.yaml");
  for (const char* variant : {"no-limit", "want-hold-published", "periodic-hold-published", "ulimit-m"})
    CHECK(results.get_variant(variant)["completed"] == 4);
  CHECK(get_job_attempts(results, "preempt", "leak").size() > 10);
  CHECK(get_job_attempts(results, "preempt", "mapped")[0].get_text("outcome") == "evicted");
  CHECK(get_job_attempts(results, "preempt", "mapped-declared")[0].get_text("outcome") == "completed");
  CHECK(get_job_attempts(results, "want-hold", "leak")[0]["hold_code"] == 21);
  CHECK(get_job_attempts(results, "periodic-hold", "leak")[0]["hold_code"] == 26);
  CHECK(get_job_attempts(results, "periodic-hold", "leak")[0]["end_s"] >
        get_job_attempts(results, "preempt", "leak")[0]["end_s"]);
  CHECK(get_job_attempts(results, "ulimit-d", "leak")[0].get_text("cause") == "allocation_refused");
  CHECK_THAT(run_headroom({"check", get_source_path("scenarios/limit-recipes/scenario.yaml")}).out,
             Has("KiB against MiB") && Has("MATCH_EXP_MachineMemoryString"));
}

TEST_CASE("triple-grace lets nodes run out of memory and keeps large jobs waiting until nodes drain") {
  const Results results =
      run_study("triple-grace/scenario.yaml",
                {"--set", "policy.default_request_memory=2GiB", "--set", "policy.hold_above=3"});
  CHECK(results.get_variant("today")["node_oom_kills"] > 0);
  CHECK(results.get_variant("today")["removed"] > 0);
  CHECK(compute_largest_jobs_mean_wait_h(results, "today") > 12);
  CHECK(compute_largest_jobs_mean_wait_h(results, "draining") <
        compute_largest_jobs_mean_wait_h(results, "today"));
}

TEST_CASE("start-guard still fills an empty node and strands an evicted job until matching changes") {
  const Results results = run_study("start-guard/scenario.yaml");
  CHECK(results.get_variant("published")["unmatched"] == 16);
  CHECK(get_job_attempts(results, "guard", "burst8")[0]["start_s"] == 0);
  CHECK(results.get_variant("guard")["stalled_core_hours"] <
        results.get_variant("no-guard")["stalled_core_hours"]);
  CHECK(get_job_attempts(results, "guard", "steady1").size() == 1);
  for (const char* variant : {"free-memory", "estimate", "larger-of-both"})
    CHECK(results.get_variant(variant)["completed"] == 16);
  CHECK(results.get_variant("estimate")["stalled_core_hours"] == 0);
}

TEST_CASE("whole-machine jobs start on slot 1 and wait suspended and are evicted after two hours") {
  const Results results = run_study("whole-machine/scenario.yaml");
  for (const char* variant : {"evict-over-slot", "stop-gap-published"})
    CHECK(results.get_variant(variant)["unmatched"] == 30);
  for (const char* variant : {"stop-gap", "whole-machine", "partitionable-defrag"})
    CHECK(results.get_variant(variant)["completed"] == 600);
  CHECK(results.get_variant("whole-machine")["stalled_core_hours"] > 0);
  CHECK(results.get_variant("whole-machine")["blocked_core_hours"] >
        results.get_variant("stop-gap")["blocked_core_hours"]);
  for (const Row& attempt :
       filter_rows(filter_rows(results.attempts, "variant", "whole-machine"), "owner", "large")) {
    CHECK(attempt["slot"] == 1);
    if (attempt.get_text("outcome") == "evicted") CHECK(attempt["stalled_s"] == Approx(7200).margin(10));
  }
}

}  // namespace headroom::test
