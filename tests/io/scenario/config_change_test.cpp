// Properties of generated configuration, on random synthetic sites.
#include "io/scenario/config_change.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "io/condor/group_macro.h"
#include "io/scenario/scenario_file.h"
#include "io/text/text.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_rng.h"

namespace headroom::test {
namespace {

struct RandomSite {
  std::string config, scenario_path;
  std::vector<std::string> proposal;  // As `KEY=VALUE`.
};

std::string generate_site_config(TestRng& rng) {
  std::string config;
  for (const char* line :
       {"NUM_CPUS = 8", "RESERVED_MEMORY = 2048", "MEMORY = $(DETECTED_MEMORY) - 1024",
        "CLAIM_WORKLIFE = 600", "JOB_DEFAULT_REQUESTMEMORY = 3000", "CGROUP_MEMORY_LIMIT_POLICY = none",
        "START = TARGET.Owner =!= \"x\"",
        "JOB_TRANSFORM_NAMES = Project\nJOB_TRANSFORM_Project = SET ProjectName \"astro\"",
        "SYSTEM_PERIODIC_HOLD = JobStatus == 2 && time() - JobCurrentStartDate > 5000",
        "SYSTEM_PERIODIC_RELEASE = HoldReasonCode == 13", "use POLICY : HOLD_IF_MEMORY_EXCEEDED"})
    if (rng.draw_one_in(3)) config += fmt::format("{}\n", line);
  return config + "ALLOW_WRITE = *.example.org\n";
}

std::vector<std::string> generate_settings(TestRng& rng, bool may_remove) {
  const std::pair<const char*, std::vector<std::string>> choices[] = {
      {"policy.default_request_memory", {"1500MiB", "4GiB"}},
      {"policy.enforcement", {"hard", "none"}},
      {"policy.hold_above", {"1", "1.5", "3"}},
      {"policy.overcommit", {"1.25", "2"}},
      {"policy.reserved_memory", {"512MiB", "3GiB"}},
      {"policy.retry", {"{factor: 1.5}", "{add: 1GiB, max: 8GiB}"}},
      {"policy.whole_machine", {"true"}},
      {"policy.config",
       {"NEGOTIATOR_INTERVAL = 30", "SYSTEM_PERIODIC_HOLD = JobStatus == 2 && ImageSize < 0"}},
      {"pool.b.policy.overcommit", {"1.5"}},
      {"pool.b.policy.enforcement", {"hard", "none"}}};
  std::vector<std::string> settings;
  for (const auto& [key, values] : choices)
    if (rng.draw_one_in(3))
      settings.push_back(
          fmt::format("{}={}", key, may_remove && rng.draw_one_in(4) ? "null" : rng.draw_choice(values)));
  return settings;
}

RandomSite generate_site(const Sandbox& sandbox, TestRng& rng) {
  RandomSite site{generate_site_config(rng), "", {}};
  sandbox.write_file("site.config", site.config);
  std::string yaml = "policy: {config_files: site.config}\nreplay: {skip_transforms: [Project]}\npool:\n";
  const std::string release = rng.draw_string({"25", "25.0", "24.0", "9.0"});
  for (const char* group : {"a", "b"})
    yaml += fmt::format("  - {{name: {}, cpus: 8, memory: {}GiB, system_memory: {}GiB, htcondor: '{}'}}\n",
                        group, rng.draw_choice<int>({12, 16, 24}), rng.draw_choice<int>({0, 0, 2}), release);
  for (std::string setting : generate_settings(rng, false))
    yaml += setting.replace(setting.find('='), 1, ": ") + "\n";
  std::string jobs = "submit_s,runtime_s,request_memory_mib,peak_memory_mib\n";
  for (int job = 0; job < 30; ++job)
    jobs += fmt::format("{},{},{},{}\n", job * 20, rng.draw_between(600, 6000),
                        rng.draw_string({"", "1024", "4096"}), rng.draw_between(300, 2500));
  site.scenario_path = sandbox.write_scenario(yaml, jobs);
  site.proposal = generate_settings(rng, true);
  return site;
}

// Each knob's unexpanded value on a real node of group `b`, which has none of the scenario's policy.
std::map<std::string, std::string> read_real_knobs(const std::string& text) {
  io::Config config(*condor::find_release("25"), 8, sim::Mib{20000});
  config.define_macro(io::format_group_macro("b"));
  config.read(io::SourceLines(text, {"node", 1}, false));
  std::map<std::string, std::string> knobs;
  for (const auto& [name, definition] : config.get_macros().get_definitions()) knobs[name] = definition.text;
  return knobs;
}

// The file must name each knob that it changes, and keep the site's part of each list and rule.
void check_changed_knobs(const std::string& site_config, const std::string& file) {
  const size_t list_start = file.find("and no others:");
  const std::vector<std::string> named =
      io::split(list_start == std::string::npos
                    ? ""
                    : io::to_upper(file.substr(list_start, file.find('.', list_start) - list_start)),
                ",# \n");
  std::map<std::string, std::string> before = read_real_knobs(site_config);
  for (const auto& [name, value] : read_real_knobs(site_config + file)) {
    CAPTURE(name);
    if (!std::ranges::contains(named, name)) CHECK(value == before[name]);
    if (name == "JOB_TRANSFORM_NAMES" || name == "SYSTEM_PERIODIC_RELEASE" || name == "START")
      CHECK_THAT(value, Has(before[name]));
  }
}

TEST_CASE(
    "Installing a generated change gives the results of the proposed policy, also when installed twice") {
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    TestRng rng(seed);
    const Sandbox sandbox;
    const RandomSite site = generate_site(sandbox, rng);
    const io::ConfigChange change(io::ScenarioFile(site.scenario_path, {}).resolve_scenario(),
                                  io::ScenarioFile(site.scenario_path, site.proposal).resolve_scenario());
    const std::string file = sandbox.write_file("change.config", change.format_file().get_text());
    CAPTURE(seed, site.config, sandbox.read_file("scenario.yaml"), site.proposal,
            change.format_file().get_text());
    std::vector<std::string> options;
    for (const std::string& setting : site.proposal) options.insert(options.end(), {"--set", setting});
    const std::string expected = sandbox.run_file(site.scenario_path, options).bytes;
    CHECK(sandbox.run_file(site.scenario_path, {"--set", "install=" + file}).bytes == expected);
    CHECK(sandbox.run_file(site.scenario_path, {"--set", fmt::format("install=[{0}, {0}]", file)}).bytes ==
          expected);
  }
}

TEST_CASE("recommended.config changes only the knobs that it names, and reproduces the predicted metrics") {
  int change_count = 0;
  for (uint64_t seed = 101; seed <= 112; ++seed) {
    TestRng rng(seed);
    const Sandbox sandbox;
    const RandomSite site = generate_site(sandbox, rng);
    const Output output = run_headroom({"recommend", site.scenario_path, "--no-report", "--simulations", "8",
                                        "-o", sandbox.get_path("advice")});
    CAPTURE(seed, output.err);
    REQUIRE(output.status == 0);
    const auto advice = nlohmann::json::parse(sandbox.read_file("advice/recommendation.json"));
    check_changed_knobs(site.config, sandbox.read_file("advice/recommended.config"));
    if (advice["verdict"] != "change") continue;
    ++change_count;
    const Row installed =
        sandbox
            .run_file(site.scenario_path, {"--set", "workload.shapes=borrowed", "--set",
                                           "install=" + sandbox.get_path("advice/recommended.config")})
            .get_summary();
    for (const auto& [column, metrics] : advice["recommended"].items())
      CHECK(installed[column] == Approx(metrics["as_given"].get<double>()).epsilon(1e-12));
  }
  CHECK(change_count >= 6);
}

TEST_CASE("A later generated file replaces the rules of an earlier one") {
  const Sandbox sandbox;
  const std::string scenario = sandbox.write_scenario(
      "pool: [{cpus: 8, memory: 64GiB}]\npolicy: {enforcement: none}",
      "runtime_s,request_memory_mib,peak_memory_mib\n3600,1000,1200\n3600,1000,2500\n");
  const auto write_change = [&](const std::string& name, const std::vector<std::string>& baseline,
                                const std::vector<std::string>& proposal) {
    const io::ConfigChange change(io::ScenarioFile(scenario, baseline).resolve_scenario(),
                                  io::ScenarioFile(scenario, proposal).resolve_scenario());
    return sandbox.write_file(name, change.format_file().get_text());
  };
  const std::string first =
      write_change("first.config", {}, {"policy.hold_above=1", "policy.retry={factor: 2}"});
  const std::string site = "policy.config_files=" + first;
  const std::string second =
      write_change("second.config", {site}, {site, "policy.hold_above=2", "policy.retry={factor: 3}"});
  const Results results = sandbox.run_file(scenario, {"--set", site, "--set", "install=" + second});
  CHECK(results.get_attempts("1").size() == 1);
  CHECK(results.get_attempts("2").at(1)["request_memory_mib"] == 3000);
}

}  // namespace
}  // namespace headroom::test
