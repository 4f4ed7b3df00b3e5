#pragma once

#include <fmt/format.h>

#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {

using Arguments = std::vector<std::string>;
using FileContents = std::map<std::string, std::string>;

inline Arguments operator+(Arguments argv, const Arguments& suffix) {
  argv.insert(argv.end(), suffix.begin(), suffix.end());
  return argv;
}

// A sweep of 2 variants, 3 points and 2 replications, with a configuration that includes another file.
struct SweepSandbox : Sandbox {
  explicit SweepSandbox(int job_count = 60) {
    std::string jobs = "job_id,owner,submit_s,runtime_s,peak_memory_mib,curve\n";
    for (int job = 0; job < job_count; ++job)
      jobs += fmt::format("{},user{},{},{},{},ramp\n", job, job % 3, job * 40, 300 + job % 7 * 60,
                          500 + job % 11 * 200);
    write_file("site/jobs.csv", jobs);
    write_file("site/curves.csv", "curve,t_s,rss_mib\nramp,0,10\nramp,50,100\nramp,100,100\n");
    write_file("site/main.config", "include : ../other/more.config\n");
    write_file("other/more.config", "NEGOTIATOR_INTERVAL = 30\nNEGOTIATOR_INTERVALL = 1\n");
    write_file("site/site.yaml",
               "pool: [{name: worker, count: 2, cpus: 8, memory: 16GiB}]\n"
               "workload: {jobs: jobs.csv, curves: curves.csv}\n"
               "policy: {config_files: [main.config], default_request_memory: 2GiB}\n"
               "variants: {strict: {}, retry: {policy.retry: {factor: 2}}}\n"
               "sweep: {policy.default_request_memory: [1GiB, 2GiB, 3GiB]}\n"
               "replications: 2\n");
  }

  Arguments make_run_arguments(const std::string& directory) const {
    return {"run", get_path("site/site.yaml"), "-o", get_path(directory)};
  }

  // The content of every file below `directory`, including hidden files.
  FileContents read_directory(const std::string& directory) const {
    FileContents files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(get_path(directory)))
      files[entry.path().lexically_relative(get_path(directory))] = read_file(entry.path());
    return files;
  }

  void append_file(const std::string& name, const std::string& text) const {
    write_file(name, read_file(name) + text);
  }
};

inline Output require_success(const Arguments& arguments) {
  Output output = run_headroom(arguments);
  INFO(output.err);
  REQUIRE(output.status == 0);
  return output;
}

inline void check_rejected(const Arguments& arguments, const std::string& expected_message) {
  const Output output = run_headroom(arguments);
  INFO(output.err);
  CHECK(output.status == 2);
  CHECK(output.err.contains(expected_message));
}

// Comparing the maps themselves would print megabytes on a failure.
inline void check_same_files(const FileContents& actual, const FileContents& expected) {
  CHECK(actual.size() == expected.size());
  for (const auto& [name, text] : expected) {
    INFO(name);
    CHECK((actual.contains(name) && actual.at(name) == text));
  }
}

}  // namespace headroom::test
