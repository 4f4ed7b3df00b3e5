#include "analysis/backtest/replay_scenario.h"

#include "tests/analysis/backtest/support.h"

namespace headroom::test {
namespace {

namespace fs = std::filesystem;

std::string run_backtest(const Sandbox& sandbox, std::vector<std::string> options = {},
                         const std::string& scenario = "site/scenario.yaml") {
  options.emplace_back("--no-report");
  run_command(sandbox, "run", scenario, options);
  return sandbox.read_file("out/backtest.json");
}

bool is_baseline_reused(const Sandbox& sandbox, const std::vector<std::string>& sets = {}) {
  analysis::Experiment experiment(sandbox.get_path("site/scenario.yaml"), sets);
  return analysis::load_replay_scenario(experiment,
                                        experiment.get_point(experiment.get_baseline_index()).overrides)
      .value()
      .equals_baseline;
}

void append_text(const Sandbox& sandbox, const std::string& name, const std::string& text) {
  sandbox.write_file(name, sandbox.read_file(name) + text);
}

TEST_CASE("A replay in which no job starts disagrees") {
  const Sandbox sandbox;
  import_synthetic_site(sandbox, 2, "START = TARGET.Owner == \"nobody\"\n");
  CHECK_THAT(run_command(sandbox, "run", "site/scenario.yaml").out, Has("DISAGREES") && Has("jobs started"));
  const nlohmann::json backtest = read_json_file(sandbox, "out/backtest.json");
  CHECK(backtest["agrees"] == false);
  CHECK(backtest["figures"]["jobs_started"]["recorded"] == 40);
  CHECK(backtest["figures"]["jobs_started"]["simulated"] == 0);
  CHECK(backtest["figures"]["occupancy"]["simulated"] == 0);
  CHECK(backtest["figures"]["wait_mean_s"]["agrees"] == false);
  CHECK_THAT(sandbox.read_file("out/report.md"), Has("The backtest failed"));
}

TEST_CASE("The backtest replays the pool as imported after a what-if") {
  const Sandbox sandbox;
  import_synthetic_site(sandbox, 2, kDefaultRequestConfig);
  const std::string expected = run_backtest(sandbox);
  REQUIRE(nlohmann::json::parse(expected)["agrees"] == true);
  CHECK(is_baseline_reused(sandbox));
  CHECK(is_baseline_reused(sandbox, {"limits.holds=0", "replications=2"}));

  SECTION("on the command line") {
    const std::string set =
        GENERATE("pool.*.count=10", "workload.load=1.5", "until=2h", "variants={large: {pool.*.count: 10}}",
                 "sweep.policy.overcommit=[2, 3]");
    CAPTURE(set);
    CHECK(!is_baseline_reused(sandbox, {set}));
    CHECK(run_backtest(sandbox, {"--set", set}) == expected);
  }
  SECTION("in the scenario") {
    append_text(sandbox, "site/scenario.yaml", "pool.*.count: 10\n");
    CHECK(run_backtest(sandbox) == expected);
  }
  SECTION("in an installed file") {
    CHECK(run_backtest(sandbox, {"--set", "install=" + sandbox.write_file("change.config",
                                                                          "START = false\n")}) == expected);
  }
  SECTION("in the copied configuration") {
    append_text(sandbox, "site/config/site.config", "START = false\n");
    CHECK(!is_baseline_reused(sandbox));
    CHECK(run_backtest(sandbox) == expected);
  }
  SECTION("in another scenario that names the imported jobs") {
    sandbox.write_file("other.yaml", "pool: [{cpus: 64, memory: 256GiB}]\nworkload: {jobs: site/jobs.csv}\n");
    CHECK(run_backtest(sandbox, {}, "other.yaml") == expected);
  }
  SECTION("in shards that are merged after the site is deleted") {
    append_text(sandbox, "site/config/site.config", "START = false\n");
    for (const std::string number : {"1", "2"})
      REQUIRE(run_headroom({"run", sandbox.get_path("site/scenario.yaml"), "--set", "replications=2",
                            "--shard", number + "/2", "-o", sandbox.get_path("shard" + number)})
                  .status == 0);
    fs::remove_all(sandbox.get_path("site"));
    REQUIRE(run_headroom({"merge", sandbox.get_path("shard1"), sandbox.get_path("shard2"), "--no-report",
                          "-o", sandbox.get_path("merged")})
                .status == 0);
    CHECK(sandbox.read_file("merged/backtest.json") == expected);
  }
}

TEST_CASE("A correction reaches the backtest through the snapshot, and survives another import") {
  const Sandbox sandbox;
  import_synthetic_site(sandbox, 8, kDefaultRequestConfig);
  append_text(sandbox, "site/scenario.yaml", "pool.*.count: 4\n");
  CHECK_THAT(run_command(sandbox, "run", "site/scenario.yaml").out, Has("DISAGREES") && Has("as-imported/"));

  sandbox.write_file("site/as-imported/scenario.yaml", sandbox.read_file("site/scenario.yaml"));
  import_synthetic_site(sandbox, 8, kDefaultRequestConfig);
  CHECK(nlohmann::json::parse(run_backtest(sandbox))["agrees"] == true);
  CHECK(is_baseline_reused(sandbox));
}

TEST_CASE("A change to the replay section is a correction") {
  const Sandbox sandbox;
  import_synthetic_site(sandbox, 2, kDefaultRequestConfig);
  const std::string set = "replay.config=START = false";
  CHECK(nlohmann::json::parse(
            run_backtest(sandbox, {"--set", set}))["figures"]["jobs_started"]["simulated"] == 0);
  CHECK(is_baseline_reused(sandbox, {set}));
}

TEST_CASE("Without a snapshot the backtest replays the scenario file") {
  const Sandbox sandbox;
  import_synthetic_site(sandbox, 2, kDefaultRequestConfig);
  fs::remove_all(sandbox.get_path("site/as-imported"));
  const std::string expected = run_backtest(sandbox);
  CHECK(nlohmann::json::parse(expected)["agrees"] == true);
  CHECK(nlohmann::json::parse(expected)["pool"] == "as_written");
  CHECK(is_baseline_reused(sandbox));
  CHECK(run_backtest(sandbox, {"--set", "pool.*.count=10", "--set", "workload.load=2"}) == expected);
}

TEST_CASE("Jobs without a record have no backtest, and remove an earlier one") {
  const Sandbox sandbox;
  import_synthetic_site(sandbox, 2, kDefaultRequestConfig);
  run_backtest(sandbox);
  const std::string scenario =
      sandbox.write_scenario("pool: [{cpus: 1, memory: 1GiB}]\n", "runtime_s,peak_memory_mib\n60,10\n");
  CHECK_THAT(run_command(sandbox, "run", scenario, {"--no-report"}).out, !Has("Backtest"));
  CHECK(!fs::exists(sandbox.get_path("out/backtest.json")));
}

}  // namespace
}  // namespace headroom::test
