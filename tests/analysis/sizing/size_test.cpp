#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/random.h"
#include "tests/analysis/sizing/sizing_fixture.h"
#include "tests/support/catch.h"

namespace headroom::test {
namespace {

const std::string kRampCurve =
    "curve,t_s,rss_mib\nramp,0,40\nramp,25,60\nramp,50,80\nramp,75,100\nramp,100,100\n";

// Two kinds of job, which `Step` tells apart. Those of `merge` need more for larger inputs.
std::string make_two_step_jobs(double test_scale = 1) {
  const sim::RandomStreams random{3};
  std::string text =
      "job_id,submit_s,runtime_s,peak_memory_mib,request_memory_mib,curve,Step,InputMb,Colour,PeakSeen,"
      "Part\n";
  for (int job = 0; job < 400; ++job) {
    const auto draw_uniform = [&](int index) {
      return random.draw_uniform(sim::RandomStreamId::kTest, job, index);
    };
    const bool is_merge = draw_uniform(0) < 0.5;
    const double input = std::round(1000 * draw_uniform(1)),
                 peak = (is_merge ? 4000 + 3 * input : 1300) + 100 * draw_uniform(2);
    text += fmt::format("j{},{},3600,{:.0f},8192,ramp,{},{},{},{:.0f},{}\n", job, job * 10,
                        peak * (job < 300 ? 1 : test_scale), is_merge ? "merge" : "$(scan)", input,
                        draw_uniform(3) < 0.5 ? "red" : "blue", peak, job < 300 ? "train" : "test");
  }
  return text;
}

TEST_CASE_METHOD(SizingFixture,
                 "size finds the classes and what predicts them, and never reads a job's own outcome") {
  const std::string pool = "pool: [{count: 4, cpus: 16, memory: 64GiB}]\n";
  const std::vector<std::string> learn = {"--learn-from", "Part == \"train\""};
  const auto sizing = run_size(sandbox.write_scenario(pool, make_two_step_jobs(), kRampCurve), learn);
  CHECK(sizing["classes"].size() == 2);
  CHECK(sizing["predictors"]["Step"] == 1);
  CHECK(sizing["predictors"]["Colour"] < 0.6);
  CHECK(sizing["ignored_attributes"] == nlohmann::json{"PeakSeen"});
  CHECK_THAT(sandbox.read_file("sized/requests.sub"), Has("InputMb") && !Has("Colour"));
  // The noise is 100 MiB and slots round to 128, so 300 MiB for each of 100 hours is ample.
  CHECK(sizing["scores"]["learnt"]["waste_gib_hours"].get<double>() -
            sizing["scores"]["exact peaks"]["waste_gib_hours"].get<double>() <
        300.0 * 100 / 1024);

  const std::string requests = sandbox.read_file("sized/requests.csv");
  run_size(sandbox.write_scenario(pool, make_two_step_jobs(3), kRampCurve), learn);
  CHECK(sandbox.read_file("sized/requests.csv") == requests);
  CHECK(run_headroom({"size", sandbox.get_path("scenario.yaml"), "-o", sandbox.get_path("sized"),
                      "--learn-from", "Prat == 1"})
            .status == 2);
}

TEST_CASE_METHOD(SizingFixture, "requests.csv and the job transform take jobs up the same ladders") {
  const std::string release = GENERATE("25", "23.0");
  const std::string scenario =
      sandbox.write_scenario("pool: [{count: 4, cpus: 16, memory: 64GiB, htcondor: '" + release + "'}]\n",
                             make_two_step_jobs(2.1), kRampCurve);
  run_size(scenario, {"--learn-from", "Part == \"train\""});
  const LaddersByJob ladders = read_ladders();
  for (const std::string& set : {"requests=" + sandbox.get_path("sized/requests.csv"),
                                 "policy.config_files=" + sandbox.get_path("sized/requests.config")}) {
    const Results results = sandbox.run_file(scenario, {"--set", set});
    CHECK(results.get_summary()["completed"] == 400);
    CHECK(results.attempts.size() >= 600);  // The last 100 need over twice what was learnt.
    CHECK(std::ranges::all_of(results.attempts, [&](const Row& attempt) {
      return attempt["request_memory_mib"] ==
             ladders.at(attempt.get_text("job_id")).at(static_cast<size_t>(attempt["attempt"]) - 1);
    }));
  }
}

TEST_CASE_METHOD(SizingFixture, "Each block of requests.sub takes its jobs up their ladder") {
  const std::string scenario = sandbox.write_scenario("pool: [{count: 4, cpus: 16, memory: 64GiB}]\n",
                                                      make_two_step_jobs(2.1), kRampCurve);
  run_size(scenario, {"--learn-from", "Part == \"train\"", "--by", "Step,InputMb"});
  const std::string lines = sandbox.read_file("sized/requests.sub");
  const size_t start = lines.find("# Jobs with Step =?= \"merge\"");
  const std::string block = lines.substr(start, lines.find("\n\n", start) - start);
  sandbox.write_file("merge.sub", block + "\nqueue\n");
  // Over the line, 4000 + 3 * 500, by far more than the noise.
  const Results results = sandbox.run_file(
      sandbox.write_scenario("pool: [{cpus: 1, memory: 64GiB}]\nworkload.submit_file: merge.sub\n",
                             "runtime_s,peak_memory_mib,InputMb\n100,9000,500\n"));
  CHECK(results.attempts.front()["request_memory_mib"] == Approx(5700).margin(200));
  CHECK(results.get_summary()["completed"] == 1);
}

TEST_CASE_METHOD(SizingFixture, "An invalid requests file is rejected with its cause") {
  const std::string scenario = sandbox.write_scenario(
      "pool: [{cpus: 1, memory: 8GiB}]\n", "runtime_s,request_memory_mib,peak_memory_mib\n60,1024,1500\n");
  for (const auto& [rows, message] : {std::pair("1,1,1024\n1,1,2048\n", "twice"),
                                      {"1,2,1024\n", "steps 1, 2, 3"},
                                      {"1,1,2048\n1,2,1024\n", "larger"},
                                      {"9,1,1024\n", "none of these"}}) {
    const std::string file =
        sandbox.write_file("requests.csv", std::string("job_id,step,request_memory_mib\n") + rows);
    const Results results = sandbox.run_file(scenario, {"--set", "requests=" + file}, true);
    CHECK(results.status == 2);
    CHECK_THAT(results.err, Has(message));
  }
}

TEST_CASE_METHOD(SizingFixture, "size reproduces Tovar's first try on bioblast") {
  const auto data = find_reference_data();
  if (!data) return;
  std::string jobs = "runtime_s,peak_memory_mib\n";
  for (const Row& row : read_rows(*data / "accounting/tovar/bioblast.csv.gz", "wall_time"))
    jobs += row.get_text("wall_time") + "," + row.get_text("memory") + "\n";
  const auto sizing =
      run_size(sandbox.write_scenario("pool: [{cpus: 64, memory: 128GiB}]\n", jobs), {"--cost", "tovar"});
  CHECK(sizing["rules"][0]["ladder_mib"][0] == 300);
  CHECK(sizing["scores"]["learnt"]["retries"] == 185);
  CHECK(sizing["scores"]["learnt"]["waste_gib_hours"].get<double>() * 1024 * 3600 ==
        Approx(9'807'498).epsilon(1e-6));
}

TEST_CASE_METHOD(SizingFixture, "Evictions do not advance a ladder") {
  const std::string release = GENERATE("25", "24.0", "23.0", "9.0");
  const std::string requests = sandbox.write_file(
      "requests.csv", "job_id,step,request_memory_mib\n1,1,2048\n1,2,4096\n1,3,8192\n1,4,16384\n");
  // Four evictions, one memory kill 50 minutes into the fifth attempt, and one more eviction.
  std::string yaml = fmt::format(
      "pool: [{{cpus: 4, memory: 256GiB, htcondor: '{}', platform: {}}}]\npolicy.enforcement: "
      "hard\nrequests: {}\n"
      "users:\n  actions:\n",
      release, release == "9.0" ? "sl7" : "alma9", requests);
  for (const int minute : {10, 20, 30, 40, 120})
    yaml += fmt::format("    - {{at: {}min, do: vacate, jobs: '1'}}\n", minute);
  const Results results = run_scenario(yaml, "job_id,request_memory_mib,curve\n1,2048,late\n",
                                       "curve,t_s,rss_mib\nlate,0,1000\nlate,3000,2500\nlate,3600,2500\n");
  INFO(release);
  CHECK(collect_requests(results).at("1") == std::vector<double>{2048, 2048, 2048, 2048, 2048, 4096, 4096});
  CHECK(results.get_summary()["completed"] == 1);
}

}  // namespace
}  // namespace headroom::test
