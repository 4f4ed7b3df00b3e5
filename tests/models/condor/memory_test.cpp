#include <fmt/format.h>

#include "models/condor/config/central_config.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {
namespace {

const char* const kCurves =
    "curve,t_s,rss_mib,cache_mib,working_set_mib\n"
    "rise,0,500,,\nrise,1000,3000,,\nrise,4000,3000,,\n"
    "spike,0,500,,\nspike,100,3000,,\nspike,110,500,,\nspike,1000,500,,\n"
    "steady,0,2000,,\nsteady,4000,2000,,\n"
    "cached,0,500,3000,\ncached,1000,500,3000,\n"
    "hot,0,1224,,1224\nhot,1000,1224,,1224\n";

Results run_one_job(const std::string& node, const std::string& policy, const std::string& curve,
                    const std::string& submit = "") {
  return run_scenario(fmt::format("pool: [{{cpus: 4, memory: 16GiB, {}}}]\npolicy: {{{}}}", node, policy),
                      fmt::format("job_id,request_memory,curve,submit\nj,1024,{},{:?}\n", curve, submit),
                      kCurves);
}

// `steady` uses 2000 MiB, within its request, when `rise` takes the total above the node's 3500 MiB.
Results run_overcommitted_node(const std::string& node, const std::string& processes = "") {
  return run_scenario(
      fmt::format(
          "pool: [{{cpus: 4, memory: 3500, {}}}]\npolicy: {{enforcement: none, overcommit: 2}}\nuntil: 1010",
          node),
      fmt::format("job_id,request_memory,curve,Processes\nsteady,4096,steady,{}\nrise,1024,rise,\n",
                  processes),
      kCurves);
}

std::vector<double> get_slot_sizes(const Results& results) {
  std::vector<double> sizes;
  for (const Row& attempt : results.attempts) sizes.push_back(attempt["slot_memory_mib"]);
  return sizes;
}

}  // namespace

TEST_CASE("a hard limit kills at the instant of crossing") {
  const Row attempt = run_one_job("platform: alma9", "", "spike").get_attempts("j")[0];
  CHECK(attempt["end_s"] == 100);
  CHECK(attempt["hold_code"] == 34);
  CHECK(attempt["true_peak_mib"] == 3000);
  CHECK(attempt["reported_mib"] == 500);
}

TEST_CASE("a job exceeds its limit only by using more than it") {
  const Row summary =
      run_scenario("pool: [{cpus: 2, memory: 8GiB}]",
                   "request_memory,runtime_s,peak_memory_mib\n2000,60,2048\n2000,60,2048.001\n")
          .get_summary();
  CHECK(summary["completed"] == 1);
  CHECK(summary["held"] == 1);
}

TEST_CASE("policy sees only the starter's reports at 8 s and every 300 s after") {
  CHECK(run_one_job("", "enforcement: none, hold_above: 2", "spike").get_summary()["completed"] == 1);
  const Row attempt = run_one_job("", "enforcement: none, hold_above: 2", "rise").get_attempts("j")[0];
  CHECK(attempt["end_s"] == 1208);
  CHECK(attempt["hold_code"] == 26);
}

TEST_CASE("the queue rounds sizes up as the schedd does") {
  const condor::Rounding rounding{25};
  for (const auto& [raw, rounded] : {std::pair{499'999, 500'000},
                                     {500'001, 750'000},
                                     {2'000'001, 2'250'000},
                                     {5'000'001, 7'500'000},
                                     {8'388'608, 10'000'000}})
    CHECK(rounding.round_up({raw}).count == rounded);
}

TEST_CASE("retry schedules increase the request up to their maximum") {
  CHECK(get_slot_sizes(run_one_job("", "retry: {factor: 2}", "rise")) ==
        std::vector<double>{1024, 2048, 4096});
  CHECK(get_slot_sizes(run_one_job("", "retry: {add: 1GiB}", "rise")) ==
        std::vector<double>{1024, 2048, 3072});
  const Results capped = run_one_job("", "retry: {factor: 2, max: 2560}", "rise");
  CHECK(get_slot_sizes(capped) == std::vector<double>{1024, 2048, 2560});
  CHECK(capped.get_summary()["held"] == 1);

  const Results submitted = run_one_job("", "", "rise", "retry_request_memory = 2GB, 4GB");
  CHECK(get_slot_sizes(submitted) == std::vector<double>{1024, 2048, 4096});
  CHECK(submitted.get_summary()["holds"] == 0);
  CHECK(get_slot_sizes(run_one_job("", "", "rise", "retry_request_memory_increase = 1GB")) ==
        std::vector<double>{1024, 2048});
}

TEST_CASE("an owner reacts to a hold after a delay") {
  const Results results =
      run_scenario("pool: [{cpus: 4, memory: 16GiB}]\nusers: {on_hold: {after: 1h, multiply_request: 3}}",
                   "job_id,request_memory,curve\nj,1024,rise\n", kCurves);
  CHECK(get_slot_sizes(results) == std::vector<double>{1024, 3072});
  CHECK(results.get_attempts("j")[1]["start_s"] == Approx(4600).margin(20));
}

TEST_CASE("the OOM killer selects the largest process and the outcome depends on the release") {
  const Results alma9 = run_overcommitted_node("platform: alma9");
  CHECK(alma9.get_attempts("steady")[0]["end_s"] == 1000);
  CHECK(alma9.get_attempts("steady")[0]["hold_code"] == 34);
  CHECK(alma9.get_summary()["bystander_kills"] == 1);
  CHECK(run_overcommitted_node("platform: sl7").get_attempts("steady")[0].get_text("outcome") == "failed");
  CHECK(run_overcommitted_node("htcondor: 23.0").get_attempts("steady")[0].get_text("outcome") == "evicted");

  // As four processes of 500 MiB it is no longer the largest.
  const Results split = run_overcommitted_node("platform: alma9", "4");
  CHECK(split.get_attempts("rise")[0].get_text("cause") == "node_oom");
  CHECK(split.get_summary()["bystander_kills"] == 0);
}

TEST_CASE("paging costs time only when part of the working set is swapped out") {
  CHECK(run_one_job("swap: 8GiB, platform: alma9", "", "hot").get_summary()["cgroup_kills"] == 1);
  // 200 MiB of the working set is swapped out, and is read at 100 MiB/s once per 10 s of work.
  const Row paged = run_one_job("swap: 8GiB, platform: sl7", "enforcement: hard", "hot").get_attempts("j")[0];
  CHECK(paged["end_s"] == 1200);
  CHECK(paged["stalled_s"] == 200);
  CHECK(paged["reported_mib"] == 1024);
  // 70% of 1224 MiB fits.
  CHECK(run_scenario("pool: [{cpus: 1, memory: 8GiB, swap: 8GiB, htcondor: 24.0}]",
                     "request_memory,runtime_s,peak_memory_mib\n1024,1000,1224\n")
            .get_summary()["makespan_s"] == 1000);
}

TEST_CASE("page cache causes no kill but HTCondor 23.0 reports it") {
  CHECK(run_one_job("", "", "cached").get_attempts("j")[0]["reported_mib"] == 500);
  CHECK(run_one_job("htcondor: 23.0", "", "cached").get_attempts("j")[0]["reported_mib"] == 1024);
  CHECK(run_one_job("htcondor: 23.0", "enforcement: none", "cached").get_attempts("j")[0]["reported_mib"] ==
        3500);
}

TEST_CASE("soft enforcement on Alma9 sets no limit and prints a warning") {
  const Results results = run_one_job("", "enforcement: soft", "rise");
  CHECK(results.get_summary()["completed"] == 1);
  CHECK_THAT(results.err, Has("no memory limit at all"));
}

TEST_CASE("a custom limit is an expression over the slot") {
  const std::string custom =
      "config: \"CGROUP_MEMORY_LIMIT_POLICY = custom\\nCGROUP_HARD_MEMORY_LIMIT_EXPR = Memory * ";
  CHECK(run_one_job("", custom + "3\"", "rise").get_summary()["completed"] == 1);
  CHECK(run_one_job("", custom + "2\"", "rise").get_summary()["cgroup_kills"] == 1);
}

TEST_CASE("failed allocations end a job without a hold") {
  for (const auto& [node, policy] : {std::pair{"", "ulimit: -v 2000000"},
                                     {"", "ulimit: -d 2000000"},
                                     {"", "config: STARTER_RLIMIT_AS = 2000"},
                                     {"overcommit_memory: 2, overcommit_ratio: 10", "hold_above: off"}}) {
    const Row attempt =
        run_one_job(node, std::string("enforcement: none, ") + policy, "rise").get_attempts("j")[0];
    CHECK(attempt.get_text("outcome") == "failed");
    CHECK(attempt.get_text("cause") == "allocation_refused");
    CHECK(attempt["end_s"] == 1000);
  }
  CHECK(run_one_job("", "enforcement: none, ulimit: -m 1000", "rise").get_summary()["completed"] == 1);
}

TEST_CASE("explain prints the rule that ended a job and the values of its attributes") {
  const Sandbox sandbox;
  const std::string scenario = sandbox.write_scenario(
      "pool: [{cpus: 4, memory: 2GiB, swap: 4GiB}]\npolicy: {enforcement: none, hold_above: 1}",
      "job_id,request_memory,curve\nfirst,2000,spike\nj,1024,rise\n", kCurves);
  const Output output = run_headroom({"explain", scenario, "j"});
  CHECK_THAT(output.out, Has("not the memory") && Has("SYSTEM_PERIODIC_HOLD") && Has("MemoryUsage = 2048") &&
                             Has("RequestMemory = 1024") && Has("true peak 3000 MiB"));
  CHECK(run_headroom({"explain", scenario, "nobody"}).status == 2);
}

}  // namespace headroom::test
