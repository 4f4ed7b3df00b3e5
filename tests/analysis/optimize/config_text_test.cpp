// recommended.config, read as a real machine reads it: after the site's own files, with no scenario.

#include "io/condor/config.h"
#include "models/condor/config/node_group.h"
#include "tests/support/catch.h"
#include "tests/support/synthetic_site.h"

namespace headroom::test {
namespace {

std::string recommend_config(const Sandbox& sandbox, const std::string& scenario, const std::string& search) {
  const Output output = run_headroom(
      {"recommend", scenario, "--no-report", "-o", sandbox.get_path("advice"), "--set", "search." + search});
  INFO(output.err);
  REQUIRE(output.status == 0);
  return sandbox.read_file("advice/recommended.config");
}

io::Config read_on_node(const std::string& text, int64_t detected_mib = 16384) {
  io::Config config(*condor::find_release("25"), 8, sim::Mib{detected_mib});
  config.read(io::SourceLines(text, {"node", 1}, false));
  return config;
}

int64_t compute_advertised_mib(const std::string& text, int64_t detected_mib) {
  condor::Hardware hardware;
  hardware.machine.ram = sim::to_kib(sim::Mib{detected_mib});
  hardware.release = condor::find_release("25");
  const condor::MemorySettings memory =
      condor::read_memory_settings(read_on_node(text, detected_mib), hardware);
  return (memory.configured - memory.reserved).count;
}

std::string format_batch(int job_count) {
  std::string jobs = "runtime_s,request_memory_mib,peak_memory_mib\n";
  for (int job = 0; job < job_count; ++job) jobs += "3600,4096,1000\n";
  return jobs;
}

using KnobNames = std::vector<std::string>;

TEST_CASE("recommended.config contains nothing from the site's configuration or of the replay") {
  const Sandbox sandbox;
  SyntheticSite{.config =
                    "NUM_CPUS = 8\nJOB_TRANSFORM_NAMES = Project\n"
                    "JOB_TRANSFORM_Project @=end\n  SET ProjectName \"astro\"\n@end\n"}
      .import_files(sandbox);
  std::string scenario = sandbox.get_path("site/scenario.yaml");
  SECTION("as imported") {}
  SECTION("as release 1.0.0 imported it") {
    scenario = sandbox.write_file("site/old.yaml", R"(
pool: [{name: w1, cpus: 8, memory: 16384MiB}]
workload: {jobs: jobs.csv}
policy:
  config_files: [config/site.config]
  enforcement: none
  config: "NUM_CPUS =\nBASE_CGROUP =\nJOB_TRANSFORM_NAMES ="
)");
  }
  const std::string text = recommend_config(sandbox, scenario, "policy.overcommit=[1, 2]");
  CHECK(read_on_node(text).get_assigned_names() == KnobNames{"MEMORY"});
  CHECK_THAT(text, Has("To undo") && !Has("Unchanged"));
}

TEST_CASE("The MEMORY line gives the advertised memory that was simulated") {
  const auto [config, detected_mib] = GENERATE(table<std::string, int>(
      {{"MEMORY = 16384\n", 32768}, {"RESERVED_MEMORY = 8192\n", 24576}, {"CLAIM_WORKLIFE = 60\n", 20000}}));
  const Sandbox sandbox;
  SyntheticSite{.detected_mib = detected_mib, .peak_mib = 1900, .config = config}.import_files(sandbox);
  // With its own `goal`, the search has no limit on kills, and so proposes this risky change.
  sandbox.write_file("site/scenario.yaml",
                     sandbox.read_file("site/scenario.yaml") + "\ngoal: {minimize: wasted_core_hours}\n");
  const std::string text =
      recommend_config(sandbox, sandbox.get_path("site/scenario.yaml"), "policy.overcommit=[1, 2]");
  CHECK(compute_advertised_mib(config + text, detected_mib) == 32768);
  // 8 jobs of 1.2 * 1,900 MiB exceed 16,384 MiB.
  CHECK_THAT(text, Has("fails the test \"20% more memory use\""));
}

TEST_CASE("The MEMORY line is correct on nodes whose detected memory differs from the scenario") {
  const Sandbox sandbox;
  const std::string scenario = sandbox.write_scenario(
      "pool: [{name: small, cpus: 8, memory: 16000MiB}, {name: large, cpus: 16, memory: 32000MiB}]",
      format_batch(96));
  SECTION("for every group") {
    const std::string text = recommend_config(sandbox, scenario, "policy.overcommit=[1, 2]");
    CHECK(compute_advertised_mib(text, 18000) == 32000);
    CHECK(compute_advertised_mib(text, 36000) == 64000);
    CHECK(compute_advertised_mib(text, 31000) == 62000);
    CHECK(compute_advertised_mib("HEADROOM_GROUP_SMALL = true\n" + text, 36000) == 32000);
  }
  SECTION("for one group") {
    const std::string text = recommend_config(sandbox, scenario, "pool.large.policy.overcommit=[1, 2]");
    CHECK(compute_advertised_mib(text, 18000) == 18000);
    CHECK(compute_advertised_mib("MEMORY = 15000\n" + text, 18000) == 15000);
    CHECK(compute_advertised_mib(text, 36000) == 64000);
  }
}

TEST_CASE("recommend writes no rule when no job's memory was measured") {
  const Sandbox sandbox;
  SyntheticSite{.peak_mib = 0}.import_files(sandbox);
  const std::string text =
      recommend_config(sandbox, sandbox.get_path("site/scenario.yaml"), "policy.overcommit=[1, 2]");
  CHECK(read_on_node(text).get_assigned_names().empty());
  CHECK_THAT(text, Has("measured"));
}

TEST_CASE("recommend gains nothing from a limit on nodes that are assumed to lack cgroups") {
  // Only a hard limit would meet the goal: it stops the job at once.
  const Sandbox sandbox;
  const std::string assumption = GENERATE("replay.config", "policy.config");
  const std::string scenario = sandbox.write_scenario(
      "pool: [{cpus: 8, memory: 16GiB}]\ngoal: {maximize: cgroup_kills}\nusers: {on_hold: {after: 1s}}\n" +
          assumption + ": BASE_CGROUP =",
      "runtime_s,request_memory_mib,peak_memory_mib\n3600,1024,1500\n");
  CHECK(read_on_node(recommend_config(sandbox, scenario, "policy.enforcement=[hard]")).get_assigned_names() ==
        (assumption == "replay.config" ? KnobNames{} : KnobNames{"BASE_CGROUP"}));
}

TEST_CASE("A sweep's submit files give memory a unit") {
  const Sandbox sandbox;
  const std::string scenario = sandbox.write_scenario("pool: [{cpus: 4, memory: 16GiB}]", format_batch(1));
  REQUIRE(run_headroom({"submit", scenario, "--to", "htcondor", "--shards", "1", "--dry-run", "-o",
                        sandbox.get_path("out")})
              .status == 0);
  const io::Config commands = read_on_node([&] {
    const std::string text = sandbox.read_file("out/htcondor/shard.sub");
    return text.substr(0, text.rfind("queue"));
  }());
  for (const char* command : {"request_memory", "retry_request_memory", "request_disk"})
    CHECK_THAT(commands.get_unexpanded(command), Catch::Matchers::Matches("[0-9]+M(, [0-9]+M)?"));
}

}  // namespace
}  // namespace headroom::test
