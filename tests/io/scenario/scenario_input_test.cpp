#include <fmt/format.h>

#include "io/file/line_reader.h"
#include "io/scenario/scenario.h"
#include "io/scenario/user_settings.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {
namespace {

const char* const kPool = "pool: [{name: worker, cpus: 4, memory: 8GiB}]\n";
const char* const kJobs =
    "job_id,request_memory_mib,runtime_s,peak_memory_mib\n1,2000,600.5,1500\n2,1000,60,1200\n";

}  // namespace

TEST_CASE("a job file gives the same result however it was saved") {
  const std::string expected = run_scenario(kPool, kJobs).bytes;
  for (const char* saved : {"\xEF\xBB\xBFjob_id;request_memory_mib;runtime_s;peak_memory_mib\r\n1;2000;600,5;"
                            "1500\r\n2;1000;60;1200\r\n",
                            "Jobs of March\n\nJob ID\tRequest Memory (MiB)\tRUNTIME_S\tPeak Memory "
                            "MiB\n1\t2000\t600.5\t1500\n\t\t\t\n2\t1000\t60\t1200",
                            "peak_memory_mib, runtime_s, request_memory, job_id,\n\"1,500\", 600.5, 2000 MB, "
                            "\"1\",\n1200, 6e1, 1000, 2,\n"})
    CHECK(run_scenario(kPool, saved).bytes == expected);
}

TEST_CASE("invalid rows are rejected with their line and cause") {
  const std::string header = "job_id,runtime_s,peak_memory_mib,request_memory,submit\n1,60,100,,\n";
  CHECK_THAT(get_run_error(kPool, header + "2,soon,100,,\n"), Has("jobs.csv:3") && Has("runtime_s"));
  CHECK_THAT(get_run_error(kPool, header + "2,60,-1,,\n"), Has("jobs.csv:3") && Has("peak_memory_mib"));
  CHECK_THAT(get_run_error(kPool, header + "1,60,100,,\n"), Has("jobs.csv:3") && Has("twice"));
  CHECK_THAT(get_run_error(kPool, header + "Total,60,100,,\n"), Has("jobs.csv:3") && Has("sum"));
  CHECK_THAT(get_run_error(kPool, header + "2,60,100,2 * 500,retry_request_memory = 4GB\n"), Has("ignores"));
  CHECK_THAT(get_run_error(kPool, header + "2,60,100,N/A,\n"), Has("jobs.csv:3") && Has("leave it empty"));
  CHECK_THAT(get_run_error(kPool, header + "2,60\n"), Has("jobs.csv:3") && Has("cells"));
  CHECK_THAT(get_run_error(kPool, header + "2,60,100,2 * (3,\n"), Has("jobs.csv:3") && Has("request_memory"));
  CHECK_THAT(get_run_error(kPool, header + "2,60,100,,periodic_hodl = true\n"),
             Has("jobs.csv:3") && Has("periodic_hold"));
  CHECK_THAT(get_run_error(kPool, header + "2,60,100,,request_gpus = 1\n"),
             Has("jobs.csv:3") && Has("not simulated"));
  CHECK_THAT(get_run_error(kPool, "runtime_s;peak_memory_mib\n60;1.500\n"),
             Has("jobs.csv:2") && Has("thousands"));
  CHECK_THAT(get_run_error(kPool, "runtime_s,peak_memory_mib,request_memory_mb\n60,100,5\n"),
             Has("request_memory_mib"));
  CHECK_THAT(get_run_error(kPool, "curve\nb\n", "curve,t_s,rss_mib\na,0,1\n"),
             Has("jobs.csv:2") && Has("`b`"));
}

TEST_CASE("invalid scenarios are rejected with their line and cause") {
  const auto refused = [](const std::string& rest) { return get_run_error(kPool + rest, kJobs); };
  CHECK_THAT(refused("policy:\n  hold_abve: 2"), Has("scenario.yaml:3") && Has("did you mean `hold_above`"));
  CHECK_THAT(refused("policy:\n  config: |\n    START = true\n    PREEMPT = Memory >\n"),
             Has("scenario.yaml:5") && Has("PREEMPT"));
  CHECK_THAT(refused("policy: {config: PREEMPT = isDefined(Memory)}"), Has("isDefined"));
  CHECK_THAT(refused("variants: {a: {}, b: {pool.wroker.count: 2}}"),
             Has("scenario.yaml:2") && Has("worker"));
  CHECK_THAT(refused("sweep: {policy.overcommit: {from: 1, to: 2, step: 1e-9}}"), Has("steps"));
  CHECK_THAT(refused("seed: 1\nseed: 2"), Has("scenario.yaml:3") && Has("twice"));
  CHECK_THAT(refused("policy: {config: \"START = $(A)\\nA = $(B)\\nB = $(A)\"}"), Has("circular"));
  CHECK_THAT(refused("policy: {config: \"include command : touch x\"}"), Has("never"));
}

TEST_CASE("a knob that is not simulated stops the run unless it is ignored") {
  const std::string policy =
      "policy:\n  config: |\n    MAX_STARTER_LOG = 20 Mb\n    ALLOW_PSLOT_PREEMPTION = True\n";
  CHECK_THAT(get_run_error(kPool + policy, kJobs), Has("scenario.yaml:5") && Has("ALLOW_PSLOT_PREEMPTION"));
  CHECK(run_scenario(kPool + policy + "  ignore: [allow_pslot_preemption]", kJobs).err.empty());
}

TEST_CASE("variants are crossed with the sweep, and --set takes precedence") {
  const Results results = run_scenario(std::string(kPool) +
                                           "variants: {one: {}, two: {pool.worker.count: 2}}\nsweep: "
                                           "{policy.hold_above: {from: 1, to: 1.5, step: 0.25}}",
                                       kJobs, "", {"--set", "pool.worker.cpus=3"});
  REQUIRE(results.summaries.size() == 6);
  CHECK(results.summaries[4].get_text("variant") == "two");
  CHECK(results.summaries[4].get_text("policy.hold_above") == "1.25");
  CHECK(results.summaries[4]["capacity_core_hours"] == Approx(2 * 3 * 600.5 / 3600));
}

TEST_CASE("an owner's name never becomes a formula") {
  CHECK(run_scenario(kPool, "owner,runtime_s,peak_memory_mib\n=1+1,60,10\n").attempts[0].get_text("owner") ==
        "'=1+1");
}

TEST_CASE("the manual lists every key as it is declared") {
  const std::string manual = io::read_text(io::LineReader(get_source_path("docs/scenarios.md")));
  const auto check = [&](const auto& keys) {
    for (const auto& key : keys) {
      const std::string row = fmt::format("| `{}` | {} | {} |", key.name, key.default_text, key.help);
      if (!manual.contains(row)) FAIL_CHECK("docs/scenarios.md lacks this row:\n" << row);
    }
    CHECK_FALSE(keys.empty());
  };
  check(io::get_scenario_keys());
  check(io::get_group_keys());
  check(io::get_workload_keys());
  check(io::get_policy_keys());
  check(io::get_retry_keys());
  check(io::get_whole_machine_keys());
  check(io::get_user_keys());
  check(io::get_hold_response_keys());
  check(io::get_action_keys());
}

}  // namespace headroom::test
