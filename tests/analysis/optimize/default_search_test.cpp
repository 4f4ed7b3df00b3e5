// The default search on synthetic sites whose safe settings follow from arithmetic.
#include "tests/analysis/support.h"
#include "tests/support/synthetic_site.h"

namespace headroom::test {
namespace {

double get_overcommit(const nlohmann::json& recommendation) {
  return std::stod(recommendation["settings"].value("policy.overcommit", "1"));
}

// A backlog of jobs that request 6,000 MiB, in slots of 6,016, and whose rows end in `memory_cells`.
std::string make_backlog(const std::string& memory_columns, const std::string& memory_cells) {
  std::string text = fmt::format("runtime_s,request_memory_mib,{}\n", memory_columns);
  for (int job = 0; job < 150; ++job) text += fmt::format("{},6000,{}\n", 30'000 + 97 * job, memory_cells);
  return text;
}
const std::string kBacklogPool = "pool: [{cpus: 32, memory: 64GiB}]\n";

TEST_CASE("the overcommit holds if peak-only jobs stay at their peak and grow by 10%") {
  // 65,536 / (1.1 * 3,500) is 17.02 jobs, and 18 slots need an overcommit of 1.652.
  const Sandbox sandbox;
  const std::string scenario = sandbox.write_scenario(kBacklogPool, make_backlog("peak_memory_mib", "3500"));
  const nlohmann::json recommendation = run_optimizer(sandbox, "recommend", scenario);
  REQUIRE(recommendation["verdict"] == "change");
  CHECK(recommendation["settings"].size() == 1);
  CHECK(get_overcommit(recommendation) > 1.37);  // At least 15 jobs.
  CHECK(get_overcommit(recommendation) < 1.652);
  CHECK(recommendation["checks"].size() == 3);
  for (const nlohmann::json& check : recommendation["checks"]) CHECK(check["passed"] == true);
  CHECK_THAT(recommendation["caveats"].dump(), Has("With recorded curves"));
  const std::string install = "install=" + sandbox.get_path("advice/recommended.config");
  CHECK(sandbox.run_file(scenario, {"--set", install}).get_summary()["node_oom_kills"] == 0);

  SECTION("also in the scenario's own search") {
    const nlohmann::json custom =
        run_optimizer(sandbox, "recommend", scenario, {"--set", "search.policy.overcommit=[1, 1.4, 1.7, 2]"});
    CHECK(get_overcommit(custom) == 1.4);
  }
}

TEST_CASE("evidence that the peak is brief permits a higher overcommit") {
  // 21 jobs at 1.1 * 2,000 MiB leave room for 11 of them to be at their peak.
  const Sandbox sandbox;
  const std::string scenario =
      GENERATE(true, false)
          ? sandbox.write_scenario(kBacklogPool, make_backlog("peak_memory_mib,curve", "3500,surge"),
                                   "curve,t_s,rss_mib\nsurge,0,2000\nsurge,99,3500\nsurge,100,3500\n")
          : sandbox.write_scenario(kBacklogPool,
                                   make_backlog("peak_memory_mib,sustained_memory_mib", "3500,2000"));
  CHECK(get_overcommit(run_optimizer(sandbox, "recommend", scenario)) > 1.652);
}

TEST_CASE("a kill of a peak-only job loses work") {
  const Sandbox sandbox;
  const std::string scenario = sandbox.write_scenario(
      "pool: [{cpus: 8, memory: 16GiB}]\npolicy: {default_request_memory: 1GiB, retry: {factor: 2}}\n",
      make_identical_jobs(40, 600, ",1500"));
  CHECK(sandbox.run_file(scenario).get_summary()["lost_core_hours"] == Approx(0).margin(0.1));
  const nlohmann::json recommendation = run_optimizer(sandbox, "recommend", scenario);
  CHECK(recommendation["baseline"]["lost_core_hours"]["mean"] > 4);
  CHECK(recommendation["recommended"]["holds"]["mean"] == 0);
}

TEST_CASE("the default search keeps the limit, and leaves the default request room to grow") {
  // 8 jobs fit from a default of 2,048 MiB down, and need 1.1 * 1,300 MiB in the next period.
  const Sandbox sandbox;
  const nlohmann::json recommendation = run_optimizer(
      sandbox, "recommend",
      sandbox.write_scenario("pool: [{cpus: 8, memory: 16GiB}]\npolicy: {default_request_memory: 8GiB}\n",
                             make_identical_jobs(96, 0, ",1300")));
  REQUIRE(recommendation["settings"].size() == 1);
  const int default_mib = std::stoi(recommendation["settings"].value("policy.default_request_memory", "0"));
  CHECK(default_mib >= 1430);
  CHECK(default_mib <= 2048);
  CHECK_THAT(sandbox.read_file("advice/recommended.config"), !Has("CGROUP_MEMORY_LIMIT_POLICY"));
}

TEST_CASE("the default search keeps a pool that wastes nothing") {
  const Sandbox sandbox;
  SyntheticSite{.request_mib = 2048}.import_files(sandbox);
  CHECK(run_optimizer(sandbox, "recommend", sandbox.get_path("site/scenario.yaml"))["verdict"] == "keep");
}

}  // namespace
}  // namespace headroom::test
