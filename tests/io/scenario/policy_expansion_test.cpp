// The rules behind `retry` and `hold_above`, on synthetic jobs.
#include <fmt/format.h>

#include "io/scenario/pool_builder.h"
#include "io/scenario/scenario_file.h"
#include "models/classad/evaluator.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {
namespace {

using RequestList = std::vector<double>;

// 1,000 MiB, and 2,500 MiB from 3,000 s on.
const std::string kLateGrowthCurve = "curve,t_s,rss_mib\nlate,0,1000\nlate,3000,2500\nlate,3600,2500\n";

RequestList get_attempt_requests(const Results& results) {
  RequestList requests;
  for (const Row& attempt : results.attempts) requests.push_back(attempt["request_memory_mib"]);
  return requests;
}

std::string format_vacates(std::initializer_list<int> minutes) {
  std::string yaml = "users:\n  actions:\n";
  for (const int minute : minutes)
    yaml += fmt::format("    - {{at: {}min, do: vacate, jobs: '1'}}\n", minute);
  return yaml;
}

// Evaluates the release rule of `retry` on a job that is held after its first attempt of 1,024 MiB.
bool is_released(const std::string& hold_attributes) {
  const Sandbox sandbox;
  const io::ScenarioFile file(
      sandbox.write_scenario("pool: [{cpus: 1, memory: 8GiB}]\npolicy: {retry: true}", "runtime_s\n"), {});
  const std::string rule =
      io::build_pool(file.resolve_scenario()).configs.back().find("SYSTEM_PERIODIC_RELEASE")->text;
  classad::Evaluator evaluator;
  const classad::Expr record =
      evaluator.compile(fmt::format("[JobStatus = 5; LastJobStatus = 2; NumShadowStarts = 1; "
                                    "FirstRequestMemory = 1024; RequestMemory = 2048; "
                                    "MemoryProvisioned = 1024; {}; Rule = {}].Rule",
                                    hold_attributes, rule));
  REQUIRE(record);
  return evaluator.evaluates_to_true(record, {});
}

TEST_CASE("retry releases a memory hold, and no hold for disk") {
  CHECK(is_released("HoldReasonCode = 34; HoldReasonSubCode = 102"));
  CHECK(is_released(R"(HoldReasonCode = 34; HoldReasonSubCode = 0; HoldReason = "gone over memory limit")"));
  CHECK_FALSE(is_released("HoldReasonCode = 34; HoldReasonSubCode = 104"));
  CHECK_FALSE(
      is_released(R"(HoldReasonCode = 34; HoldReasonSubCode = 0; HoldReason = "raise request_disk.")"));
  CHECK_FALSE(is_released("HoldReasonCode = 13; HoldReasonSubCode = 102"));
}

TEST_CASE("retry leaves a job held by a time limit") {
  // The queue rounds 1,000 MiB up to 1,221, which exceeds the request. 1,500 MiB really does.
  const auto [memory_rule, peak_mib] = GENERATE(
      table<std::string, int>({{"false", 1000}, {"false", 1500}, {"MemoryUsage > 3 * RequestMemory", 1000}}));
  const Results results =
      run_scenario(fmt::format(R"(
pool: [{{cpus: 4, memory: 64GiB}}]
policy:
  enforcement: none
  hold_above: 4
  retry: {{factor: 2}}
  config: SYSTEM_PERIODIC_HOLD = JobStatus == 2 && (time() - JobCurrentStartDate > 24 * 3600 || {})
)",
                               memory_rule),
                   fmt::format("request_memory_mib,runtime_s,peak_memory_mib\n1024,200000,{}\n", peak_mib));
  CHECK(get_attempt_requests(results) == RequestList{1024});
  CHECK(results.get_summary()["held"] == 1);
}

TEST_CASE("retry releases the holds of a site's own memory rule") {
  const std::string other_rule = GENERATE("false", "time() - JobCurrentStartDate > 24 * 3600");
  const Results results = run_scenario(
      "pool: [{cpus: 4, memory: 64GiB}]\npolicy:\n  enforcement: none\n  retry: {factor: 4}\n"
      "  config: SYSTEM_PERIODIC_HOLD = JobStatus == 2 && (MemoryUsage > RequestMemory || " +
          other_rule + ")\n",
      "request_memory_mib,runtime_s,peak_memory_mib\n1024,3600,3000\n");
  CHECK(get_attempt_requests(results) == RequestList{1024, 4096});
  CHECK(results.get_summary()["completed"] == 1);
}

TEST_CASE("retry takes one step after evictions and one memory hold") {
  const std::string release = GENERATE("25", "25.0", "23.0.19", "9.0");
  const std::string limit = GENERATE("enforcement: hard", "enforcement: none, hold_above: 1");
  CAPTURE(release, limit);
  const Results results = run_scenario(
      fmt::format("pool: [{{cpus: 4, memory: 256GiB, htcondor: '{}'}}]\npolicy: {{retry: true, {}}}\n{}",
                  release, limit, format_vacates({10, 20, 30, 40})),
      "job_id,request_memory_mib,curve\n1,2048,late\n", kLateGrowthCurve);
  CHECK(get_attempt_requests(results) == RequestList{2048, 2048, 2048, 2048, 2048, 4096});
  CHECK(results.get_summary()["completed"] == 1);
}

TEST_CASE("retry keeps its step through later evictions") {
  const Results results =
      run_scenario("pool: [{cpus: 4, memory: 256GiB}]\npolicy: {retry: true}\n" + format_vacates({60, 70}),
                   "job_id,request_memory_mib,curve\n1,2048,late\n", kLateGrowthCurve);
  CHECK(get_attempt_requests(results) == RequestList{2048, 4096, 4096, 4096});
}

TEST_CASE("retry leaves alone a job that manages its own request") {
  const std::string commands = GENERATE(
      "request_memory = ifThenElse(MemoryUsage =!= undefined, MemoryUsage * 3 / 2, 1024)\n"
      "periodic_hold = JobStatus == 2 && MemoryUsage > MemoryProvisioned\nperiodic_release = HoldReasonCode "
      "== 3",
      "request_memory = TARGET.Memory / 2", "request_memory = 1024M\nretry_request_memory = 5000M");
  const Sandbox sandbox;
  sandbox.write_file("job.sub", commands + "\nqueue\n");
  const std::string scenario = sandbox.write_scenario(
      fmt::format("pool: [{{cpus: 4, memory: 64GiB}}]\nworkload.submit_file: job.sub\npolicy.enforcement: {}",
                  commands.contains("periodic_hold") ? "none" : "hard"),
      "runtime_s,peak_memory_mib\n3600,3000\n");
  const Results with_retry = sandbox.run_file(scenario, {"--set", "policy.retry=true"});
  CHECK(with_retry.bytes == sandbox.run_file(scenario).bytes);
  CHECK(with_retry.attempts.size() <= 2);
}

TEST_CASE("retry applies to a request per core, and to a default that follows MemoryUsage") {
  const std::string request =
      GENERATE("512 * RequestCpus", "ifThenElse(MemoryUsage isnt undefined, MemoryUsage, 1024)");
  const Results results = run_scenario(
      fmt::format("pool: [{{cpus: 4, memory: 64GiB}}]\npolicy: {{retry: true, default_request_memory: '{}'}}",
                  request),
      "request_cpus,runtime_s,peak_memory_mib\n2,3600,1500\n");
  CHECK(get_attempt_requests(results) == RequestList{1024, 2048});
}

TEST_CASE("retry always stops") {
  const std::string pool = "pool: [{cpus: 4, memory: 64GiB}]\n";
  const std::string job = "job_id,request_memory_mib,runtime_s,peak_memory_mib\n1,1024,3600,9000\n";
  SECTION("at the maximum") {
    const Results results = run_scenario(pool + "policy: {retry: {factor: 2, max: 3000MiB}}", job);
    CHECK(get_attempt_requests(results) == RequestList{1024, 2048, 3000});
    CHECK(results.get_summary()["held"] == 1);
  }
  SECTION("when the site's rule holds the idle job too") {
    // The second job takes the only core, so the first is idle after its release.
    const Results results = run_scenario(
        "pool: [{cpus: 1, memory: 64GiB}]\npolicy: {retry: true, enforcement: none, "
        "config: SYSTEM_PERIODIC_HOLD = MemoryUsage > RequestMemory}",
        job + "2,1024,100000,100\n");
    CHECK(results.get_summary()["held"] == 1);
    CHECK(results.get_summary()["holds"] == 2);
  }
  SECTION("when the owner has replaced the request") {
    const Results results = run_scenario(
        pool + "policy: {retry: true}\nusers: {actions: [{at: 0s, jobs: '1', set: {RequestMemory: 1024}}]}",
        job);
    CHECK(results.attempts.size() == 1);
    CHECK(results.get_summary()["held"] == 1);
  }
}

TEST_CASE("The retry transform has the same effect when it is applied twice") {
  // Late materialization transforms the factory's ad, and then each job's.
  const Results results = run_scenario(
      "pool: [{cpus: 4, memory: 64GiB}]\npolicy: {retry: true, config: JOB_TRANSFORM_NAMES = RetryMemory "
      "RetryMemory}",
      "request_memory_mib,runtime_s,peak_memory_mib\n1024,3600,3000\n");
  CHECK(get_attempt_requests(results) == RequestList{1024, 2048, 4096});
}

TEST_CASE("hold_above and retry leave alone pilots and universes that take no slot") {
  const std::string jobs =
      "job_id,request_memory_mib,runtime_s,peak_memory_mib,GlideinName,JobUniverse\n"
      "plain,1024,3600,1500,,5\npilot,1024,3600,1500,v3,5\nlocal,1024,3600,1500,,12\n";
  const std::string pool = "pool: [{cpus: 4, memory: 64GiB}]\n";
  const Results held = run_scenario(pool + "policy: {enforcement: none, hold_above: 1}", jobs);
  const Results retried = run_scenario(pool + "policy: {retry: true}", jobs);
  CHECK(held.get_attempts("plain").at(0).get_text("outcome") == "held");
  CHECK(retried.get_attempts("plain").size() == 2);
  for (const char* id : {"pilot", "local"}) {
    CHECK(held.get_attempts(id).at(0).get_text("outcome") == "completed");
    CHECK(retried.get_attempts(id).size() == 1);
  }
}

}  // namespace
}  // namespace headroom::test
