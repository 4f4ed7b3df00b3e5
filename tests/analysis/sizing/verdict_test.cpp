#include <fmt/format.h>

#include "tests/analysis/sizing/sizing_fixture.h"
#include "tests/support/catch.h"

namespace headroom::test {
namespace {

// Every eighth job needs 7500 MiB and the others under 1000; nothing at submission tells them apart.
std::string make_unpredictable_jobs(int request_mib = 8192) {
  std::string jobs = "owner,request_memory_mib,runtime_s,peak_memory_mib,curve\n";
  for (int index = 0; index < 64; ++index)
    jobs += fmt::format("ann,{},3600,{},up\n", request_mib, index % 8 == 0 ? 7500 : 900 + index);
  return jobs;
}
constexpr const char* kEarlyPeakCurve = "curve,t_s,rss_mib\nup,0,100\nup,60,1000\nup,3600,1000\n";

void check_nothing_to_install(const SizingFixture& fixture, const nlohmann::json& sizing,
                              const std::string& verdict, const std::string& cause) {
  CHECK(sizing["verdict"] == verdict);
  CHECK_THAT(sizing["reason"].get<std::string>(), Has(cause));
  CHECK_THAT(fixture.output.out, Has("Verdict: " + verdict) && Has(cause));
  CHECK_THAT(fixture.read_result("report.md"), Has(cause));
  for (const char* file_name : {"requests.config", "requests.sub"}) {
    CHECK(has_only_comments(fixture.read_result(file_name)));
    CHECK_THAT(fixture.read_result(file_name), Has("Verdict: " + verdict) && Has(cause));
  }
}

TEST_CASE_METHOD(SizingFixture, "size recommends rules that save memory under a hard limit") {
  const std::string policy = GENERATE("", "policy.retry: {factor: 2}\n");
  const auto sizing = run_size(sandbox.write_scenario("pool: [{cpus: 16, memory: 32GiB}]\n" + policy,
                                                      make_unpredictable_jobs(), kEarlyPeakCurve));
  CHECK(sizing["verdict"] == "change");
  CHECK(sizing["sized_jobs"] == 64);
  CHECK(sizing["as_sized"]["completed"] == 64);
  CHECK(sizing["as_sized"]["holds"] > 0);
  CHECK_FALSE(has_only_comments(read_result("requests.config")));
}

TEST_CASE_METHOD(SizingFixture, "size writes no rule that should not be used") {
  const auto [yaml, request_mib, cause] = GENERATE(table<std::string, int, std::string>({
      {"pool: [{cpus: 16, memory: 32GiB, platform: sl7}]", 8192, "no memory limit"},
      {"pool: [{name: a, cpus: 16, memory: 32GiB}, {name: b, cpus: 1, memory: 8GiB, platform: sl7}]", 8192,
       "no memory limit"},
      {"pool: [{cpus: 16, memory: 32GiB}]\npolicy.config: |\n  CLAIM_WORKLIFE = 0\n"
       "  SYSTEM_PERIODIC_REMOVE = NumShadowStarts > 1",
       8192, "56 jobs complete, against 64"},
      {"pool: [{cpus: 4, memory: 32GiB, slots: 4}]", 8192, "save no"},
      {"pool: [{cpus: 16, memory: 32GiB}]", 40000, "may change none"},
  }));
  INFO(yaml);
  const std::string scenario =
      sandbox.write_scenario(yaml + "\n", make_unpredictable_jobs(request_mib), kEarlyPeakCurve);
  check_nothing_to_install(*this, run_size(scenario, {"--report"}), "keep", cause);
}

TEST_CASE_METHOD(SizingFixture, "size learns nothing from jobs whose memory was not measured") {
  std::string history;
  for (int index = 0; index < 6; ++index) history += make_history_ad(index, 0, "Owner = \"bob\"");
  SECTION("if no job was") {
    check_nothing_to_install(*this, run_size(import_site(history), {"--report"}), "keep",
                             "nothing to learn from");
  }
  SECTION("if only another owner's jobs were") {
    for (int index = 6; index < 26; ++index) history += make_history_ad(index, 900, "Owner = \"ann\"");
    CHECK(run_size(import_site(history))["sized_jobs"] == 20);
  }
  CHECK(read_ladders().at("100.0") == std::vector<double>{16384});
}

TEST_CASE_METHOD(SizingFixture, "size comments out its rules when the backtest fails") {
  // The record has all 40 jobs running at once, which the node's 64 GiB do not allow.
  const std::string times =
      "QDate = 1790000000\nJobStartDate = 1790000000\nJobCurrentStartDate = 1790000000\n"
      "CompletionDate = 1790003600\n";
  const std::string scenario =
      import_site(make_two_class_history(times + "Cmd = \"fit\"", times + "Cmd = \"skim\""));
  check_nothing_to_install(*this, run_size(scenario, {"--report"}), "unverified", "backtest");
  CHECK(nlohmann::json::parse(read_result("backtest.json"))["agrees"] == false);
  CHECK(run_size(scenario, {"--ignore-backtest"})["verdict"] == "change");
  CHECK_FALSE(has_only_comments(read_result("requests.config")));
}

}  // namespace
}  // namespace headroom::test
