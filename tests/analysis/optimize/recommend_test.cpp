#include "sim/random.h"
#include "tests/analysis/support.h"

namespace headroom::test {
namespace {

// Synthetic jobs without a request, one every `interval_s`. 90% peak at 1 to 1.5 times `min_peak_mib`, and
// the rest at 1 to 3 times.
std::string make_mixed_jobs(int count, double interval_s, double min_peak_mib, uint64_t seed) {
  const sim::RandomStreams random{seed};
  std::string text = "owner,submit_s,runtime_s,peak_memory_mib,curve\n";
  for (int job = 0; job < count; ++job) {
    const auto draw_uniform = [&](int index) {
      return random.draw_uniform(sim::RandomStreamId::kTest, job, index);
    };
    text += fmt::format("user{},{:.0f},{:.0f},{:.0f},ramp\n", job % 3, job * interval_s,
                        1800 + 3600 * draw_uniform(0),
                        min_peak_mib * (1 + draw_uniform(1) * (draw_uniform(2) < 0.9 ? 0.5 : 2)));
  }
  return text;
}
const std::string kRampCurve =
    "curve,t_s,rss_mib\nramp,0,40\nramp,25,60\nramp,50,80\nramp,75,100\nramp,100,100\n";

TEST_CASE("recommend finds the smallest default that causes no holds") {
  // The largest job needs 2450 MiB and is last, outside the training split. Slots are multiples of 128 MiB.
  const Sandbox sandbox;
  const std::string scenario =
      sandbox.write_scenario(R"(
pool: [{count: 2, cpus: 16, memory: 32GiB}]
policy: {default_request_memory: 2000MiB}
search: {policy.default_request_memory: {from: 1024MiB, to: 8192MiB, step: 128MiB}}
goal: {minimize: allocated_gib_hours}
limits: {holds: 0}
)",
                             make_identical_jobs(300, 100, ",2100") + "30000,3500,,2450\n");
  const nlohmann::json recommendation = run_optimizer(sandbox, "recommend", scenario);
  CHECK(recommendation["verdict"] == "change");
  CHECK(recommendation["settings"]["policy.default_request_memory"] == "2560MiB");
  CHECK(recommendation["checks"][1]["name"] == "20% more memory use");
  CHECK(recommendation["checks"][1]["passed"] == false);  // 2450 * 1.2 is over 2560.
  CHECK(recommendation["checks"][2]["passed"] == true);
}

TEST_CASE("recommend keeps an equivalent baseline, and never wins by abandoning jobs") {
  const Sandbox sandbox;
  const std::string scenario = sandbox.write_scenario(R"(
pool: [{count: 2, cpus: 16, memory: 32GiB}]
policy: {default_request_memory: 3072MiB}
goal: {minimize: wait_mean_s}
)",
                                                      make_mixed_jobs(300, 60, 1000, 1), kRampCurve);
  SECTION("the same policy") {
    CHECK(run_optimizer(sandbox, "recommend", scenario,
                        {"--set", "search.policy.default_request_memory=[3GiB]"})["verdict"] == "keep");
    CHECK_THAT(sandbox.read_file("advice/recommended.config"), !Has("="));
  }
  SECTION("small requests shorten waits, but leave jobs held") {
    const nlohmann::json recommendation =
        run_optimizer(sandbox, "recommend", scenario,
                      {"--set", "search.policy.default_request_memory=[256, 1024, 2048, 4096]"});
    CHECK(recommendation["verdict"] == "keep");
    CHECK(recommendation["settings"].empty());
  }
  SECTION("nothing meets the limit") {
    const nlohmann::json recommendation = run_optimizer(
        sandbox, "recommend", scenario,
        {"--set", "search.policy.default_request_memory=[256, 3072, 8192]", "--set", "limits.makespan_s=1h"});
    CHECK(recommendation["verdict"] == "infeasible");
    CHECK(recommendation["nearest_miss"]["settings"]["policy.default_request_memory"] == "3072");
    CHECK(recommendation["nearest_miss"]["broken"][0]["column"] == "makespan_s");
  }
  SECTION("invalid input") {
    for (const auto& [set, message] : {std::pair("limits.wait_p95=1h", "wait_p95_s"),
                                       {"goal=holds", "maximize"},
                                       {"search.policy.overcomit=[1]", "overcommit"},
                                       {"search.policy.enforcement=[hard, firm]", "firm"}}) {
      const Output output =
          run_headroom({"recommend", scenario, "-o", sandbox.get_path("advice"), "--set", set});
      CHECK(output.status == 2);
      CHECK_THAT(output.err, Has(message));
    }
  }
}

TEST_CASE("recommended.config gives the recommended result, on any number of threads") {
  const Sandbox sandbox;
  const std::string platform = GENERATE("alma9", "sl7");
  const std::string scenario = sandbox.write_scenario(
      "pool: [{count: 2, cpus: 16, memory: 24GiB, platform: " + platform +
          "}]\n"
          "policy: {default_request_memory: 4GiB, hold_above: 1, config: NEGOTIATOR_INTERVAL = 30}\n",
      make_mixed_jobs(300, 60, 1000, 2), kRampCurve);
  const nlohmann::json recommendation =
      run_optimizer(sandbox, "recommend", scenario, {"--simulations", "30"});
  REQUIRE(recommendation["verdict"] == "change");
  CHECK(run_optimizer(sandbox, "recommend", scenario, {"--simulations", "30", "--threads", "1"}) ==
        recommendation);

  const std::string install = "install=" + sandbox.get_path("advice/recommended.config");
  const Results installed = sandbox.run_file(scenario, {"--set", install});
  for (const auto& column : recommendation["recommended"].items())
    CHECK(installed.get_summary()[column.key()] ==
          Approx(column.value()["as_given"].get<double>()).epsilon(1e-12));

  const Output second_run =
      run_headroom({"recommend", scenario, "-o", sandbox.get_path("advice"), "--set", install});
  CHECK(second_run.status == 2);
  CHECK_THAT(second_run.err, Has("would replace"));
}

TEST_CASE("A group's own rules in recommended.config apply to that group alone") {
  // Jobs request 4 GiB and use 1 GiB, so each node runs 4 of them, or 8 with an overcommit of 2.
  const Sandbox sandbox;
  const std::string pool = "pool: [{name: a-1, cpus: 8, memory: 16GiB}, {name: b, cpus: 8, memory: 16GiB}]\n";
  const std::string jobs = make_identical_jobs(240, 0, "4096,1024");
  const nlohmann::json recommendation =
      run_optimizer(sandbox, "recommend",
                    sandbox.write_scenario(pool + "search: {pool.a-1.policy.overcommit: [1, 2]}", jobs));
  REQUIRE(recommendation["verdict"] == "change");
  const Results installed =
      sandbox.run_file(sandbox.write_scenario(pool + "policy.config_files: advice/recommended.config", jobs));
  CHECK(filter_rows(installed.attempts, "node", "a-1").size() == 160);
  CHECK(filter_rows(installed.attempts, "node", "b").size() == 80);
}

}  // namespace
}  // namespace headroom::test
