#pragma once

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/support/catch.h"
#include "tests/support/import.h"

namespace headroom::test {

inline nlohmann::json read_json_file(const Sandbox& sandbox, const std::string& name) {
  return nlohmann::json::parse(sandbox.read_file(name));
}

// Runs `headroom COMMAND SCENARIO -o out OPTIONS...`, which must succeed.
inline Output run_command(const Sandbox& sandbox, const std::string& command, const std::string& scenario,
                          std::vector<std::string> options = {}) {
  options.insert(options.begin(), {command, sandbox.get_path(scenario), "-o", sandbox.get_path("out")});
  Output output = run_headroom(options);
  CAPTURE(output.err);
  REQUIRE(output.status == 0);
  return output;
}

// A synthetic site with one node of 8 cores and 8 GiB. Its 40 jobs are submitted together, request 4 GiB, use
// 1,000 MiB and run for an hour, `concurrent_job_count` at a time. The node has room for 2.
inline void import_synthetic_site(const Sandbox& sandbox, int concurrent_job_count,
                                  const std::string& config) {
  std::string history;
  for (int index = 0; index < 40; ++index) {
    const int start_s = 1700000000 + index / concurrent_job_count * 3600;
    history += make_job_ad(
        100 + index, fmt::format("JobStartDate = {0}\nJobCurrentStartDate = {0}\nCompletionDate = {1}\n"
                                 "RemoteWallClockTime = 3600\nRequestMemory = 4096\nNumSystemHolds = 0\n"
                                 "Cmd = \"/home/ann/reco\"\nJobUniverse = 5\n",
                                 start_s, start_s + 3600));
  }
  const ImportResult imported = import_into(
      sandbox,
      {sandbox.write_file("history.long", history), sandbox.write_file("site.config", config),
       sandbox.write_file(
           "status.long",
           "MyType = \"Machine\"\nName = \"slot1@w1\"\nMachine = \"w1\"\n"
           "CondorVersion = \"$CondorVersion: 25.7.2 $\"\nOpSysMajorVer = 9\n"
           "SlotType = \"Partitionable\"\nDetectedMemory = 8192\nTotalCpus = 8\nTotalMemory = 8192\n")});
  REQUIRE(imported.status == 0);
}

constexpr const char* kDefaultRequestConfig = "JOB_DEFAULT_REQUESTMEMORY = 4096\n";

}  // namespace headroom::test
