#pragma once

#include <fmt/format.h>

#include <string>

#include "tests/support/import.h"

namespace headroom::test {

// A synthetic site's files: one-hour jobs that were submitted together to one node of 8 cores.
struct SyntheticSite {
  std::string version = "25.7.2";
  int detected_mib = 16384, advertised_mib = 16384;
  int job_count = 32, request_mib = 4096, peak_mib = 1000;
  std::string config{};
  std::string last_job{};  // More attributes of the last job, which override the others.

  std::string format_history() const {
    std::string history;
    for (int job = 0; job < job_count; ++job) {
      const int start = 1'790'000'000 + job / (advertised_mib / request_mib) * 3600;
      history += fmt::format(
          "ClusterId = {0}\nProcId = 0\nOwner = \"ann\"\nCondorVersion = \"$CondorVersion: {1} $\"\n"
          "JobStatus = 4\nQDate = 1790000000\nJobStartDate = {2}\nJobCurrentStartDate = {2}\n"
          "CompletionDate = {3}\nRemoteWallClockTime = 3600\nNumJobStarts = 1\nRequestCpus = 1\n"
          "RequestMemory = {4}\n{5}{6}\n",
          100 + job, version, start, start + 3600, request_mib,
          peak_mib > 0 ? fmt::format("ResidentSetSize_RAW = {}\n", peak_mib * 1024) : "",
          job + 1 == job_count ? last_job : "");
    }
    return history;
  }

  std::string format_status() const {
    return fmt::format(
        "MyType = \"Machine\"\nName = \"slot1@w1\"\nMachine = \"w1\"\nCondorVersion = \"$CondorVersion: {} "
        "$\"\n"
        "SlotType = \"Partitionable\"\nDetectedMemory = {}\nTotalCpus = 8\nTotalMemory = {}\n\n",
        version, detected_mib, advertised_mib);
  }

  ImportResult import_files(const Sandbox& sandbox) const {
    std::vector<std::string> files = {sandbox.write_file("history.long", format_history()),
                                      sandbox.write_file("status.long", format_status())};
    if (!config.empty()) files.push_back(sandbox.write_file("site.config", config));
    return import_into(sandbox, files);
  }
};

}  // namespace headroom::test
