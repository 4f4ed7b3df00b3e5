// A property: on any site, installing requests.config changes only its own knobs and gives the prediction.
#include <fmt/format.h>

#include <algorithm>

#include "tests/analysis/sizing/sizing_fixture.h"
#include "tests/support/catch.h"
#include "tests/support/test_rng.h"

namespace headroom::test {
namespace {

std::string make_random_site_config(TestRng& random) {
  std::string config = "NEGOTIATOR_INTERVAL = 60\n";
  if (random.draw_one_in(2))
    config += "JOB_TRANSFORM_NAMES = Site\nJOB_TRANSFORM_Site = " +
              random.draw_string({"SET SiteTag 1", "EVALSET RequestMemory max({RequestMemory, 10000})"}) +
              "\n";
  if (random.draw_one_in(2)) config += "SYSTEM_PERIODIC_RELEASE = HoldReasonCode == 13\n";
  if (random.draw_one_in(3))
    config +=
        "CGROUP_MEMORY_LIMIT_POLICY = none\nSYSTEM_PERIODIC_HOLD = JobStatus == 2 && MemoryUsage > "
        "RequestMemory\n";
  if (random.draw_one_in(4)) config += "SYSTEM_MAX_RELEASES = 8\n";
  return config;
}

std::string make_random_site_jobs(TestRng& random) {
  std::string jobs =
      "job_id,owner,submit_s,request_memory_mib,runtime_s,peak_memory_mib,Cmd,Task,Input,submit\n";
  const int base_mib = random.draw_between(200, 1500);
  for (int index = 0; index < 60; ++index) {
    const std::string program = random.draw_string({"scan", "merge", "a$(b)"});
    const int input = random.draw_between(0, 1000);
    const int peak_mib = program == "merge" ? 3000 + 4 * input : base_mib * (random.draw_one_in(8) ? 3 : 1);
    jobs +=
        fmt::format("{}.0,{},{},{},{},{},/bin/{},{},{},{}\n", index + 1, random.draw_string({"ann", "bob"}),
                    60 * index, random.draw_choice<int>({8192, 12288}), random.draw_between(1800, 3600),
                    peak_mib, program, program, input, random.draw_one_in(10) ? "+IsPilot = true" : "");
  }
  return jobs;
}

nlohmann::json list_knobs(std::vector<std::string> files) {
  files.insert(files.begin(), {"check", "--json"});
  return nlohmann::json::parse(run_headroom(files).out)["knobs"];
}

TEST_CASE("Installing requests.config changes only the knobs it names, and gives the predicted metrics") {
  int installed_count = 0;
  for (uint64_t seed = 1; seed <= 10; ++seed) {
    TestRng random(seed);
    SizingFixture fixture;
    const std::string site_config = make_random_site_config(random);
    const std::string site_path = fixture.sandbox.write_file("site.config", site_config);
    const std::string yaml = fmt::format(
        "pool: [{{count: 2, cpus: 16, memory: {}GiB, htcondor: '{}'}}]\npolicy.config_files: [site.config]\n",
        random.draw_choice<int>({32, 64}), random.draw_string({"25", "25.0", "24.0", "23.0", "10.0"}));
    INFO("seed " << seed << "\n" << yaml << site_config);
    const std::string scenario = fixture.sandbox.write_scenario(yaml, make_random_site_jobs(random));
    const auto sizing = fixture.run_size(scenario);
    if (sizing["verdict"] != "change") {
      CHECK(has_only_comments(fixture.read_result("requests.config")));
      continue;
    }
    ++installed_count;

    const std::string installed_path =
        fixture.sandbox.write_file("installed.config", site_config + fixture.read_result("requests.config"));
    const nlohmann::json before = list_knobs({site_path}), after = list_knobs({installed_path});
    for (const auto& [name, value] : after.items()) {
      INFO(name);
      if (name == "JOB_TRANSFORM_NAMES" || name == "SYSTEM_PERIODIC_RELEASE") {
        if (!before.at(name).is_null())
          CHECK_THAT(value.get<std::string>(), Has(before.at(name).get<std::string>()));
      } else if (!name.starts_with("JOB_TRANSFORM_SIZE")) {
        CHECK(value == before.value(name, nlohmann::json()));
      }
    }

    const Results results =
        fixture.sandbox.run_file(scenario, {"--set", "policy.config_files=" + installed_path});
    for (const auto& [column, predicted] : sizing["as_sized"].items()) {
      INFO(column);
      CHECK(results.get_summary()[column] == Approx(predicted.get<double>()).epsilon(1e-4).margin(1e-3));
    }
    const LaddersByJob ladders = fixture.read_ladders();
    for (const auto& [job_id, requests] : collect_requests(results)) {
      const std::vector<double>& ladder = ladders.at(job_id);
      INFO("job " << job_id);
      if (ladder.size() > 1) CHECK(std::ranges::starts_with(ladder, requests));
    }
  }
  CHECK(installed_count >= 5);
}

}  // namespace
}  // namespace headroom::test
