#include "tests/analysis/sizing/sizing_fixture.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/text/text.h"
#include "tests/support/catch.h"
#include "tests/support/import.h"

namespace headroom::test {

nlohmann::json SizingFixture::run_size(const std::string& scenario, std::vector<std::string> options) {
  if (!std::erase(options, "--report")) options.emplace_back("--no-report");
  options.insert(options.begin(), {"size", scenario, "-o", sandbox.get_path("sized")});
  output = run_headroom(options);
  INFO(output.err);
  REQUIRE(output.status == 0);
  return nlohmann::json::parse(read_result("sizing.json"));
}

std::string SizingFixture::import_site(const std::string& history, const std::string& version) const {
  const std::string status = fmt::format(
      "MyType = \"Machine\"\nName = \"slot1@w1\"\nMachine = \"w1\"\nCondorVersion = \"$CondorVersion: {} "
      "$\"\n"
      "OpSysMajorVer = 9\nSlotType = \"Partitionable\"\nDetectedMemory = 65536\nTotalCpus = 8\n"
      "TotalMemory = 65536\n",
      version);
  const ImportResult imported = import_into(
      sandbox, {sandbox.write_file("history", history), sandbox.write_file("status.long", status)});
  INFO(imported.err);
  REQUIRE(imported.status == 0);
  return sandbox.get_path("site/scenario.yaml");
}

LaddersByJob SizingFixture::read_ladders() const {
  LaddersByJob ladders;
  for (const Row& row : read_rows(sandbox.get_path("sized/requests.csv"), "job_id"))
    ladders[row.get_text("job_id")].push_back(row["request_memory_mib"]);
  return ladders;
}

Results SizingFixture::run_with_rules(const std::string& jobs, const std::string& curves,
                                      const std::string& more_yaml, const std::string& release) const {
  return run_scenario(
      fmt::format("pool: [{{cpus: 64, memory: 1TiB, htcondor: '{}'}}]\npolicy.config_files: [{}]\n{}",
                  release, sandbox.get_path("sized/requests.config"), more_yaml),
      jobs, curves);
}

std::string make_history_ad(int index, int peak_mib, const std::string& attributes) {
  const int submit_s = 1'790'000'000 + 1200 * index;
  return fmt::format(
      "ClusterId = {0}\nProcId = 0\nOwner = \"ann\"\nJobUniverse = 5\nJobStatus = 4\nQDate = {1}\n"
      "JobStartDate = {1}\nJobCurrentStartDate = {1}\nCompletionDate = {2}\nRemoteWallClockTime = 3600\n"
      "NumJobStarts = 1\nRequestCpus = 1\nRequestMemory = 16384\n{3}{4}\n\n",
      100 + index, submit_s, submit_s + 3600,
      peak_mib > 0 ? fmt::format("ResidentSetSize_RAW = {}\n", peak_mib * 1024) : "", attributes);
}

std::string make_two_class_history(const std::string& large_attributes, const std::string& small_attributes) {
  std::string history;
  for (int index = 0; index < 40; ++index)
    history += index % 4 == 0 ? make_history_ad(index, 11000 + 10 * index, large_attributes)
                              : make_history_ad(index, 900 + index, small_attributes);
  return history;
}

LaddersByJob collect_requests(const Results& results) {
  LaddersByJob requests;
  for (const Row& attempt : results.attempts)
    requests[attempt.get_text("job_id")].push_back(attempt["request_memory_mib"]);
  return requests;
}

bool has_only_comments(const std::string& text) {
  return std::ranges::all_of(io::split(text, "\n"),
                             [](const std::string& line) { return line.starts_with('#'); });
}

}  // namespace headroom::test
