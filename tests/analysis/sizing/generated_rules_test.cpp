// What requests.config and requests.sub do to jobs with the attributes of real job ads.
#include <fmt/format.h>

#include <regex>

#include "tests/analysis/sizing/sizing_fixture.h"
#include "tests/support/catch.h"

namespace headroom::test {
namespace {

constexpr const char* kFitProgram = R"(Cmd = "/home/ann/fit")";
constexpr const char* kSkimProgram = R"(Cmd = "/home/ann/skim")";
constexpr const char* kProbeHeader = "job_id,owner,Cmd,request_memory,runtime_s,peak_memory_mib,submit\n";

// A job file as release 1.0.0 imported it: with Task, and without Cmd.
std::string make_old_import() {
  std::string jobs =
      "job_id,owner,submit_s,request_memory_mib,runtime_s,peak_memory_mib,lower_bound,recorded_wait_s,Task\n";
  for (int index = 0; index < 40; ++index)
    jobs += fmt::format("{}.0,ann,{},16384,3600,{},,0,{}\n", 100 + index, 1200 * index,
                        index % 4 == 0 ? 11000 + 10 * index : 900 + index, index % 4 == 0 ? "fit" : "skim");
  return jobs;
}

TEST_CASE_METHOD(SizingFixture, "Sizing rules test Cmd, from which import derives Task") {
  const std::string history = make_two_class_history(kFitProgram, kSkimProgram);
  const std::string pool = "pool: [{cpus: 8, memory: 64GiB}]\n";
  SECTION("in an imported site") { run_size(import_site(history)); }
  SECTION("in a site that release 1.0.0 imported") {
    run_size(sandbox.write_scenario(pool, make_old_import()));
  }
  SECTION("in a history that workload.jobs names") {
    run_size(sandbox.write_file("direct.yaml",
                                pool + "workload.jobs: " + sandbox.write_file("history.long", history)));
  }
  CHECK_THAT(read_result("requests.config"), !Has("Task"));
  const LaddersByJob requests =
      collect_requests(run_with_rules(std::string(kProbeHeader) + "fit,ann,/scratch/fit,16384,60,11000,\n"
                                                                  "skim,ann,skim,16384,60,900,\n"));
  CHECK(requests.at("fit").size() == 1);
  CHECK(requests.at("fit")[0] < 13000);
  CHECK(requests.at("skim") == std::vector<double>{1024});
}

TEST_CASE_METHOD(SizingFixture, "Sizing rules test the accounting user, not the portal's Owner") {
  const std::string attribute = GENERATE("AcctGroupUser = \"", "AccountingGroup = \"physics.");
  const auto make_attributes = [&](const char* user) {
    return fmt::format("Owner = \"portal\"\nCmd = \"reco\"\n{}{}\"", attribute, user);
  };
  const std::string scenario =
      import_site(make_two_class_history(make_attributes("eve"), make_attributes("bob")));
  run_size(scenario);
  std::string jobs = kProbeHeader;
  for (const char* user : {"eve", "bob", "new"})
    jobs += fmt::format("{0},portal,reco,16384,60,900,+{1}{0}\"\n", user, attribute);
  const LaddersByJob requests = collect_requests(run_with_rules(jobs));
  CHECK(requests.at("eve")[0] == Approx(12000).margin(1000));
  CHECK(requests.at("bob")[0] == 1024);
  CHECK(requests.at("new")[0] == 16384);

  // The site's own rules see the real Owner, while results are by accounting user.
  const Results replay = sandbox.run_file(
      scenario, {"--set", R"(policy.config=SYSTEM_PERIODIC_REMOVE = JobStatus == 2 && Owner == "portal")"});
  CHECK(replay.get_summary()["removed"] == 40);
  CHECK(filter_rows(replay.attempts, "owner", "eve").size() == 10);
}

TEST_CASE_METHOD(SizingFixture, "Jobs unlike those learnt from keep their request") {
  run_size(import_site(make_two_class_history(kFitProgram, kSkimProgram)));
  const auto [row, expected_mib] = GENERATE(table<std::string, double>({
      {"ann,skim,16000,60,100,", 1024},  // The control: it is sized.
      {"zoe,skim,16384,60,100,", 16384},
      {"Ann,skim,16384,60,100,", 16384},
      {"ann,other,16384,60,100,", 16384},
      {"ann,,16384,60,100,", 16384},
      {"ann,skim,60000,60,100,", 60000},
      {"ann,skim,2048,60,100,", 2048},
      {"ann,skim,16384,60,100,request_cpus = 16", 16384},
      {"ann,skim,16384,60,100,+IsPilot = true", 16384},
      {"ann,skim,16384,60,100,+JobUniverse = 9", 16384},
      {"ann,skim,16384,60,100,+JobFactoryId = 7", 16384},
      {"ann,skim,16384,60,100,retry_request_memory = 32GB", 16384},
      {"ann,skim,16384 * (1 + NumJobStarts),60,100,", 16384},
      {"ann,skim,16384,60,100,periodic_hold = MemoryUsage > RequestMemory", 16384},
      {"ann,skim,16384,60,100,periodic_remove = JobStatus == 5", 16384},
  }));
  INFO(row);
  CHECK(run_with_rules(fmt::format("{}1,{}\n", kProbeHeader, row)).attempts.at(0)["request_memory_mib"] ==
        expected_mib);
}

TEST_CASE_METHOD(SizingFixture, "Pilots in a history are neither learnt from nor sized") {
  const auto sizing = run_size(
      import_site(make_two_class_history(std::string(kFitProgram) + "\nGlideinName = \"a\"", kSkimProgram)));
  CHECK(sizing["learnt_from"] == 30);
  CHECK(sizing["sized_jobs"] == 30);
  CHECK(read_ladders().at("100.0") == std::vector<double>{16384});
}

TEST_CASE_METHOD(SizingFixture, "A second pass of the transforms sizes a job by its own attributes") {
  run_size(import_site(make_two_class_history(kFitProgram, kSkimProgram)));
  const auto [edit, min_mib, max_mib] = GENERATE(table<std::string, double, double>({
      {"SET Cmd \"fit\"", 11000, 13000},
      {"SET Cmd \"other\"", 16384, 16384},
      {"SET RequestMemory 100000", 100000, 100000},
      {"SET Unrelated 1", 1024, 1024},
  }));
  // The schedd transforms a factory and then its job. A renamed copy of the rules stands for the second pass.
  const std::string second_pass = std::regex_replace(
      read_result("requests.config"), std::regex(R"(([_ ])Size(Re|Select|Apply|\d))"), "$1Again$2");
  const std::string path = sandbox.write_file(
      "twice.config", fmt::format("{}JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) Materialize\n"
                                  "JOB_TRANSFORM_Materialize = {}\n{}",
                                  read_result("requests.config"), edit, second_pass));
  const Results results =
      run_scenario("pool: [{cpus: 1, memory: 1TiB}]\npolicy.config_files: [" + path + "]\n",
                   std::string(kProbeHeader) + "1,ann,skim,16384,60,100,\n");
  INFO(edit);
  CHECK(results.attempts.at(0)["request_memory_mib"] >= min_mib);
  CHECK(results.attempts.at(0)["request_memory_mib"] <= max_mib);
}

TEST_CASE_METHOD(SizingFixture,
                 "A job without a custom attribute keeps its request, and the output says so") {
  std::string jobs = "owner,request_memory_mib,runtime_s,peak_memory_mib,Step\n";
  for (int index = 0; index < 40; ++index)
    jobs += index % 4 == 0 ? "ann,16384,3600,11000,merge\n" : "ann,16384,3600,900,scan\n";
  const auto sizing = run_size(sandbox.write_scenario("pool: [{cpus: 8, memory: 64GiB}]\n", jobs));
  CHECK(sizing["required_attributes"] == nlohmann::json{"Step"});
  for (const std::string& text : {output.out, read_result("requests.config"), read_result("requests.sub")})
    CHECK_THAT(text, Has("`MY.Step"));
  const LaddersByJob requests = collect_requests(run_with_rules(
      "job_id,owner,request_memory_mib,runtime_s,peak_memory_mib,Step\n"
      "known,ann,16384,60,100,scan\nunseen,ann,16384,60,100,plot\nmissing,ann,16384,60,100,\n"));
  CHECK(requests == LaddersByJob{{"known", {1024}}, {"unseen", {16384}}, {"missing", {16384}}});
}

TEST_CASE_METHOD(SizingFixture, "A newline or a macro in Cmd stays out of the configuration") {
  const std::vector<std::string> programs = {"small$(HOME)\"x.sh",
                                             "large\n@end\nINJECTED_KNOB = 1\nREST @=end\n.sh"};
  std::string history;
  for (int index = 0; index < 30; ++index) {
    const bool is_large = index % 3 == 0;
    const int submit_s = 1'790'000'000 + 1200 * index;
    history += nlohmann::json{{"ClusterId", index + 1},
                              {"ProcId", 0},
                              {"Owner", "ann"},
                              {"Cmd", programs[is_large ? 1 : 0]},
                              {"JobStatus", 4},
                              {"QDate", submit_s},
                              {"JobStartDate", submit_s},
                              {"CompletionDate", submit_s + 3600},
                              {"RemoteWallClockTime", 3600},
                              {"RequestMemory", 16000},
                              {"ResidentSetSize_RAW", is_large ? 9'000'000 : 300'000}}
                   .dump() +
               "\n";
  }
  CHECK(run_size(import_site(history))["sized_jobs"] == 20);
  CHECK(read_ladders().at("1.0") == std::vector<double>{16000});
  CHECK_THAT(read_result("requests.config") + read_result("requests.sub"),
             !Has("INJECTED") && !Has("$(HOME)"));
  CHECK(run_headroom({"check", sandbox.get_path("sized/requests.config")}).status == 0);
}

TEST_CASE_METHOD(SizingFixture, "Submit lines use only the release's commands, with units") {
  const std::string version = GENERATE("25.0.13", "25.7.2");
  const bool has_retry_command = version == "25.7.2";
  // Nothing at submission tells the five large jobs apart, so they need the ladder.
  std::string history;
  for (int index = 0; index < 40; ++index)
    history += make_history_ad(index, index % 8 ? 900 : 6000, kFitProgram);
  const std::string scenario = import_site(history, version);
  run_size(scenario);
  const std::string commands = read_result("requests.sub");
  CHECK(commands.contains("retry_request_memory") == has_retry_command);
  CHECK(commands.contains("\nrequest_memory = 1024M\n") == has_retry_command);
  CHECK_FALSE(std::regex_search(commands, std::regex(R"(request_memory = (\d+M, )*\d+[,\n])")));
  CHECK_THAT(commands, Has("To undo"));
  CHECK_THAT(read_result("requests.config"), Has("To undo"));

  sandbox.write_file("job.sub", commands + "queue\n");
  const Results results = sandbox.run_file(sandbox.write_scenario(
      fmt::format("pool: [{{cpus: 1, memory: 64GiB, htcondor: '{}'}}]\nworkload.submit_file: job.sub\n",
                  has_retry_command ? "25" : "25.0"),
      "runtime_s,peak_memory_mib\n3600,6000\n"));
  CHECK(results.attempts.at(0)["request_memory_mib"] == 1024);
  CHECK(results.get_summary()["completed"] == 1);
}

TEST_CASE_METHOD(SizingFixture, "The release rule releases only memory holds, and stops at the last step") {
  run_size(import_site(make_two_class_history(kFitProgram, kSkimProgram)));
  const std::vector<double> ladder = read_ladders().at("101.0");
  const Results too_large = run_with_rules(std::string(kProbeHeader) + "1,ann,skim,16384,600,100000,\n");
  CHECK(collect_requests(too_large).at("1") == ladder);
  CHECK(ladder.back() == 65536);
  CHECK(too_large.get_summary()["held"] == 1);
  CHECK(too_large.get_summary()["looping"] == 0);

  const Results too_long =
      run_with_rules(std::string(kProbeHeader) + "1,ann,skim,16384,7200,100,allowed_job_duration = 600\n");
  CHECK(collect_requests(too_long).at("1") == std::vector<double>{1024});
  CHECK(too_long.get_summary()["held"] == 1);
}

}  // namespace
}  // namespace headroom::test
