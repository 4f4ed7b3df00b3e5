#include <nlohmann/json.hpp>

#include "analysis/report/context/binned_time_series.h"
#include "analysis/report/document/number_format.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {
namespace {

using namespace std::chrono_literals;

struct Report {
  std::string html, markdown;

  bool contains(const std::string& text) const { return markdown.contains(text); }
  bool has_section(const std::string& id) const { return html.contains("<section id=\"" + id + "\""); }

  std::vector<nlohmann::json> get_charts(const std::string& kind) const {
    std::vector<nlohmann::json> found;
    for (size_t position = 0;
         (position = html.find("chart\" data-kind=\"" + kind + "\"", position)) != std::string::npos;) {
      position = html.find("application/json\">", position) + 18;
      found.push_back(
          nlohmann::json::parse(html.substr(position, html.find("</script>", position) - position)));
    }
    return found;
  }

  std::string get_first_code_block() const {
    const size_t start = markdown.find("```\n") + 4;
    return markdown.substr(start, markdown.find("```", start) - start);
  }
};

Report run_scenario_report(const Sandbox& sandbox, const std::string& scenario,
                           std::vector<std::string> options = {}) {
  options.insert(options.begin(), {"run", scenario, "-o", sandbox.get_path("report")});
  const Output output = run_headroom(options);
  INFO(output.err);
  REQUIRE(output.status == 0);
  return {sandbox.read_file("report/report.html"), sandbox.read_file("report/report.md")};
}

Report run_report(const std::string& yaml, const std::string& jobs, const std::string& curves = "",
                  std::vector<std::string> options = {}) {
  const Sandbox sandbox;
  return run_scenario_report(sandbox, sandbox.write_scenario(yaml, jobs, curves), std::move(options));
}

// Eight jobs of an hour that use 1000 MiB and have no memory request.
std::string make_small_jobs() {
  std::string jobs = "owner,runtime_s,peak_memory_mib\n";
  for (int job = 0; job < 8; ++job) jobs += job < 4 ? "alice,3598,1000\n" : "bob,3598,1000\n";
  return jobs;
}
const std::string kTwoNodes = "pool: [{name: rack, count: 2, cpus: 4, memory: 4GiB}]\n";

double get_series_max(const nlohmann::json& timeline, const std::string& series) {
  double max_mib = 0;
  for (const nlohmann::json& row : timeline["rows"])
    if (row["series"] == series) max_mib = std::max<double>(max_mib, row["mib"]);
  return max_mib;
}

}  // namespace

TEST_CASE("The report names the better policy, its gain in nodes and configuration that has that effect") {
  const Sandbox sandbox;
  const std::string baseline_yaml = kTwoNodes + "policy: {config: 'JOB_DEFAULT_REQUESTMEMORY = 2048'}\n";
  const Report actual = run_scenario_report(
      sandbox, sandbox.write_scenario(
                   baseline_yaml + "variants: {today: {}, lean: {policy.default_request_memory: 1024}}\n",
                   make_small_jobs()));
  CHECK(actual.contains("## Change to “lean”"));
  // In the baseline, four cores are stranded for the first of two hours: a quarter of the capacity of two
  // nodes.
  CHECK(actual.contains("Wasted core-hours fall from 25% to 0%"));
  CHECK(actual.contains("core-hours, the work of 0.5 nodes out of 2"));
  CHECK(actual.contains("**Who is hurt.** Nobody"));
  CHECK(actual.contains("Roll back if"));

  const std::string pasted = sandbox.write_file("pasted.config", actual.get_first_code_block());
  const Results results =
      run_scenario(kTwoNodes + "policy: {config_files: [" + pasted + "]}\n", make_small_jobs());
  CHECK(results.get_summary()["makespan_s"] == Approx(3600).margin(60));
}

TEST_CASE("A policy does not win by dropping jobs, nor by being given less work") {
  const std::string baseline_yaml = kTwoNodes + "policy: {default_request_memory: 2048}\n";
  const Report dropping_report =
      run_report(baseline_yaml + "variants: {today: {}, harsh: {policy.default_request_memory: 512}}\n",
                 make_small_jobs());
  CHECK(dropping_report.contains("## Change nothing"));
  CHECK(dropping_report.contains("Finished jobs fall from 8 to 0"));
  CHECK(dropping_report.contains("For 2 of 2 owners, fewer jobs finish"));
  CHECK(!dropping_report.has_section("trial"));
  CHECK(!run_report(baseline_yaml + "variants: {today: {}, quiet: {workload.load: 0.5}}\n", make_small_jobs())
             .contains("Change"));
}

TEST_CASE("The generated configuration appends to a site's own lists and rules") {
  const Report actual = run_report(kTwoNodes + "variants: {today: {}, again: {policy.retry: {factor: 2}}}\n",
                                   make_small_jobs());
  CHECK(actual.contains("JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) RetryMemory\n"));
  CHECK(actual.contains("|| ($(SYSTEM_PERIODIC_RELEASE:false))\n"));
  const Sandbox sandbox;
  const std::string pasted = sandbox.write_file("pasted.config", actual.get_first_code_block());
  CHECK(run_scenario(kTwoNodes + "policy: {config_files: [" + pasted + "]}\n", make_small_jobs())
            .get_summary()["completed"] == 8);
}

TEST_CASE("A sweep's baseline is the scenario's own value") {
  const Report actual = run_report(kTwoNodes +
                                       "policy: {default_request_memory: 2GiB}\n"
                                       "sweep: {policy.default_request_memory: [512, 1024, 2048, 4096]}\n",
                                   make_small_jobs());
  CHECK(actual.contains("The baseline is “default request 2048”"));
  CHECK(actual.contains("## Change to “default request 1024”"));
}

TEST_CASE("A job's timeline shows the spike that HTCondor's samples missed") {
  const Report actual =
      run_report("pool: [{cpus: 1, memory: 8GiB}]\n", "request_memory_mib,curve\n2048,spike\n",
                 "curve,t_s,rss_mib\nspike,0,1400\nspike,3590,2100\nspike,3595,1400\nspike,3600,1400\n");
  const nlohmann::json timeline = actual.get_charts("story").at(0);
  CHECK(get_series_max(timeline, "true") == 2100);
  CHECK(get_series_max(timeline, "limit") == 2048);
  CHECK(get_series_max(timeline, "reported") == 1400);
  CHECK(timeline["ends"].at(0)["t"] == 3590);
  const nlohmann::json pool = actual.get_charts("pool_memory").at(0);
  CHECK(pool["rows"].at(50)["allocated"] == 2048);
  CHECK(pool["rows"].at(50)["used"] == 1400);
  CHECK(pool["kills"].at(0)["jobs"] == 1);
}

TEST_CASE("A replay that disagrees with the record is reported first") {
  // The real pool held 35 of these jobs, by rules that are not imported here.
  const Sandbox sandbox;
  REQUIRE(run_headroom({"import", get_source_path("tests/cases/import/history.long.gz").string(), "-o",
                        sandbox.get_path("site")})
              .status == 0);
  const Report actual = run_scenario_report(sandbox, sandbox.get_path("site/scenario.yaml"));
  CHECK(actual.contains("| jobs held | 35 |"));
  CHECK(actual.markdown.find("does not match what your pool recorded") <
        actual.markdown.find("| Jobs finished"));
}

TEST_CASE("Empty sections are omitted, and --no-report writes nothing") {
  const Sandbox sandbox;
  const std::string scenario =
      sandbox.write_scenario(kTwoNodes, "request_memory_mib,runtime_s,peak_memory_mib\n1024,60,10\n");
  REQUIRE(run_headroom({"run", scenario, "-o", sandbox.get_path("bare"), "--no-report"}).status == 0);
  CHECK(!std::filesystem::exists(sandbox.get_path("bare/report.html")));
  const Report actual = run_scenario_report(sandbox, scenario);
  CHECK(actual.contains("## Every job finishes"));
  for (const char* id : {"trial", "backtest", "stories", "sweep", "waits", "owners"})
    CHECK(!actual.has_section(id));
  CHECK(run_report(kTwoNodes, "request_memory_mib,runtime_s,peak_memory_mib\n99999,60,10\n")
            .contains("1 with no machine that fits"));
}

TEST_CASE("The report's command repeats the run, and its bytes do not depend on threads") {
  const Sandbox sandbox;
  // More points than kMaxObservedPointCount.
  const std::string scenario = sandbox.write_scenario(
      kTwoNodes + "sweep: {policy.default_request_memory: {from: 512, to: 2560, step: 32}}\n",
      make_small_jobs());
  const Report one = run_scenario_report(sandbox, scenario, {"--set", "name=It's a test", "--threads", "1"});
  CHECK(one.contains("headroom run " + scenario + " --set 'name=It'\\''s a test'\n"));
  CHECK((one.html ==
         run_scenario_report(sandbox, scenario, {"--set", "name=It's a test", "--threads", "2"}).html));
}

TEST_CASE("A variant that changes the submit file can win, however its key is written") {
  const std::string variant =
      GENERATE("{workload.submit_file: large.sub}", "{workload: {submit_file: large.sub}}");
  const Sandbox sandbox;
  sandbox.write_file("large.sub", "request_memory = 2048\n");
  const std::string scenario = sandbox.write_scenario(
      kTwoNodes + "variants: {today: {}, large: " + variant + "}\n", "runtime_s,peak_memory_mib\n60,1000\n");
  CHECK(run_scenario_report(sandbox, scenario).contains("## Change to “large”"));
}

TEST_CASE("The report of a search uses a --set path as the search resolved it") {
  // --set paths are relative to the working directory, and those of the file to the scenario's.
  const Sandbox sandbox;
  const auto write_config = [&](const std::string& mib) {
    return std::filesystem::relative(
               sandbox.write_file(mib + ".config", "JOB_DEFAULT_REQUESTMEMORY = " + mib + "\n"))
        .string();
  };
  sandbox.write_file("a/b/c/d/jobs.csv", "runtime_s,peak_memory_mib\n60,1000\n");
  const Output output = run_headroom(
      {"recommend", sandbox.write_file("a/b/c/d/scenario.yaml", kTwoNodes + "workload: {jobs: jobs.csv}\n"),
       "-o", sandbox.get_path("out"), "--set",
       "search.policy.config_files=[" + write_config("256") + ", " + write_config("2048") + "]"});
  CAPTURE(output.err);
  REQUIRE(output.status == 0);
  CHECK_THAT(sandbox.read_file("out/report.md"), Has("2048.config"));
}

TEST_CASE("Owners' names stay text in the Markdown") {
  const auto make_owner_report = [](const std::string& owner) {
    return run_report(kTwoNodes + "variants: {today: {policy.default_request_memory: 1024}, harsh: {}}\n",
                      "owner,runtime_s,peak_memory_mib\n" + owner + ",60,1000\n");
  };
  CHECK(make_owner_report("</script><b>").contains("“&lt;/script&gt;&lt;b&gt;”, fewer jobs finish"));
  CHECK(make_owner_report("=1+1").contains("“=1+1”, fewer jobs finish"));
  CHECK(make_owner_report("[a](b) _c_|d_e").contains(R"(“\[a\](b) \_c\_\|d_e”, fewer)"));
}

TEST_CASE("Anonymizing leaves no name in the report") {
  const Sandbox sandbox;
  sandbox.write_file("about.txt", "Recorded at Qsite.\n");
  const std::string scenario = sandbox.write_scenario(
      R"(
name: Qsite farm
pool: [{name: qrack, count: 2, cpus: 4, memory: 4GiB}]
users: {priority_factors: {qgone: 10}}
variants:
  today: {}
  spare-qalice: {pool.qrack.policy.config: 'START = Owner =!= "qeve"', policy.default_request_memory: 1024}
)",
      "job_id,owner,AcctGroup,curve\nqjob1,qalice,qphysics,grows\nqjob2,qbob,qbiology,grows\n",
      "curve,t_s,rss_mib\ngrows,0,100\ngrows,500,900\ngrows,600,900\n");
  const Report plain = run_scenario_report(sandbox, scenario, {"--set", "pool.qrack.swap=0"}),
               anonymized =
                   run_scenario_report(sandbox, scenario, {"--set", "pool.qrack.swap=0", "--anonymize"});
  for (const std::string& name : std::vector<std::string>{"Qsite", "qrack", "qgone", "qalice", "qbob", "qeve",
                                                          "qjob", "qphysics", sandbox.get_path("")}) {
    INFO(name);
    CHECK(plain.html.contains(name));
    CHECK((anonymized.html + anonymized.markdown).find(name) == std::string::npos);
  }
  CHECK(anonymized.contains("spare-owner1"));
}

TEST_CASE("A binned time series preserves its integral as its bins widen") {
  analysis::report::BinnedTimeSeries timeline;
  timeline.add_level(10ms, 30ms, 8);
  timeline.add_level(2ms, 1000ms, 1);
  const std::vector<double> means = timeline.compute_mean_levels(1000ms);
  REQUIRE(timeline.get_bin_width() == 4ms);
  REQUIRE(means.size() == 250);
  CHECK(std::vector(means.begin(), means.begin() + 4) == std::vector<double>{0.5, 1, 5, 9});
  CHECK(means.back() == 1);
}

TEST_CASE("Values are rounded for display, but never to 100% or 0%") {
  using namespace analysis::report;
  CHECK(format_value(1234567.4) == "1,234,567");
  CHECK(format_value(123456, Unit::kAmount) == "123,000");
  CHECK(format_value(-2.04, Unit::kAmount) == "−2");
  CHECK(format_value(3590, Unit::kSeconds) == "60 min");
  CHECK(format_percent(0.99999) == "over 99.9%");
  CHECK(format_percent(1e-7) == "under 0.001%");
  CHECK(format_percent(0.0123) == "1.2%");
}

}  // namespace headroom::test
