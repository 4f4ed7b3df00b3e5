#include <regex>

#include "tests/analysis/backtest/support.h"

namespace headroom::test {
namespace {

const std::vector<std::string> kSmallSearch = {
    "--set", "search.policy.default_request_memory=[4GiB, 1280MiB]", "--set", "goal={minimize: wait_mean_s}"};

bool has_active_line(const std::string& text) {
  return std::regex_search("\n" + text, std::regex("\n *[^#\\s]"));
}

TEST_CASE("A failed backtest makes the recommendation unverified in every output") {
  const Sandbox sandbox;
  import_synthetic_site(sandbox, 8, kDefaultRequestConfig);
  const Output output = run_command(sandbox, "recommend", "site/scenario.yaml", kSmallSearch);
  CHECK_THAT(output.out,
             Has("Verdict: unverified") && Has("Likely cause: Jobs start later") && !Has("Verdict: change"));
  const nlohmann::json recommendation = read_json_file(sandbox, "out/recommendation.json");
  CHECK(recommendation["verdict"] == "unverified");
  CHECK(recommendation["verdict_if_verified"] == "change");
  CHECK(recommendation["backtest"]["causes"].at(0)["cause"] == "pool_too_small");
  CHECK(read_json_file(sandbox, "out/backtest.json")["agrees"] == false);
  const std::string config = sandbox.read_file("out/recommended.config");
  CHECK_THAT(config, Has("unverified") && Has("DISAGREES") && Has("#> JOB_DEFAULT_REQUESTMEMORY"));
  CHECK(!has_active_line(config));
  for (const char* report : {"out/report.md", "out/report.html"}) {
    const std::string text = sandbox.read_file(report);
    CHECK((text.contains("Unverified.") && !text.contains("\nJOB_DEFAULT_REQUESTMEMORY")));
  }
}

TEST_CASE("The --ignore-backtest option keeps the verdict and the rules, and says so") {
  const Sandbox sandbox;
  import_synthetic_site(sandbox, 8, kDefaultRequestConfig);
  std::vector<std::string> options = kSmallSearch;
  options.emplace_back("--ignore-backtest");
  CHECK_THAT(run_command(sandbox, "recommend", "site/scenario.yaml", options).out,
             Has("Verdict: change") && Has("The backtest failed"));
  const nlohmann::json recommendation = read_json_file(sandbox, "out/recommendation.json");
  CHECK(recommendation["verdict"] == "change");
  CHECK(recommendation["backtest"]["ignored"] == true);
  CHECK_THAT(sandbox.read_file("out/recommended.config"),
             Has("The backtest failed") && Has("\nJOB_DEFAULT_REQUESTMEMORY"));
  CHECK_THAT(sandbox.read_file("out/report.md"), Has("--ignore-backtest was given"));
}

TEST_CASE("A backtest that agrees leaves the recommendation active") {
  const Sandbox sandbox;
  import_synthetic_site(sandbox, 2, kDefaultRequestConfig);
  CHECK_THAT(run_command(sandbox, "recommend", "site/scenario.yaml", kSmallSearch).out,
             Has("Verdict: change") && Has("The replay agrees"));
  CHECK(read_json_file(sandbox, "out/recommendation.json")["backtest"]["agrees"] == true);
  CHECK(has_active_line(sandbox.read_file("out/recommended.config")));
}

TEST_CASE("A failed backtest comments out the sizing rules") {
  const int concurrent_job_count = GENERATE(2, 8);
  const bool agrees = concurrent_job_count == 2;
  const Sandbox sandbox;
  import_synthetic_site(sandbox, concurrent_job_count, kDefaultRequestConfig);
  const std::string verdict = agrees ? "change" : "unverified";
  CHECK_THAT(run_command(sandbox, "size", "site/scenario.yaml").out, Has("Verdict: " + verdict));
  CHECK(read_json_file(sandbox, "out/sizing.json")["verdict"] == verdict);
  CHECK(read_json_file(sandbox, "out/backtest.json")["agrees"] == agrees);
  CHECK(has_active_line(sandbox.read_file("out/requests.config")) == agrees);
  CHECK(has_active_line(sandbox.read_file("out/requests.sub")) == agrees);
  CHECK(sandbox.read_file("out/report.md").contains("## Unverified.") == !agrees);
}

TEST_CASE("A failed backtest makes the capacity plan unverified") {
  const Sandbox sandbox;
  import_synthetic_site(sandbox, 8, kDefaultRequestConfig);
  CHECK_THAT(run_command(sandbox, "capacity", "site/scenario.yaml", {"--set", "growth=none"}).out,
             Has("Verdict: unverified"));
  CHECK(read_json_file(sandbox, "out/recommendation.json")["verdict"] == "unverified");
  CHECK_THAT(sandbox.read_file("out/report.md"), Has("## Unverified."));
}

}  // namespace
}  // namespace headroom::test
