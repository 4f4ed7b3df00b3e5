#pragma once

#include <nlohmann/json.hpp>

#include <map>
#include <string>
#include <vector>

#include "tests/support/sandbox.h"

namespace headroom::test {

using LaddersByJob = std::map<std::string, std::vector<double>>;

// Runs `size` in a sandbox, and replays what it writes.
struct SizingFixture {
  // Runs `headroom size`, requires exit status 0, and returns sizing.json.
  nlohmann::json run_size(const std::string& scenario, std::vector<std::string> options = {});

  // Imports a synthetic history, with one partitionable node of 8 cores and 64 GiB. Returns the scenario.
  std::string import_site(const std::string& history, const std::string& version = "25.7.2") const;

  std::string read_result(const std::string& file_name) const {
    return sandbox.read_file("sized/" + file_name);
  }
  LaddersByJob read_ladders() const;

  // Runs the rows of a job file on a large node whose access point has requests.config.
  Results run_with_rules(const std::string& jobs, const std::string& curves = "",
                         const std::string& more_yaml = "", const std::string& release = "25") const;

  Sandbox sandbox;
  Output output;
};

// A synthetic job ad that completed in one hour, with a request of 16 GiB. Jobs arrive 20 minutes apart.
// A `peak_mib` of 0 is unmeasured.
std::string make_history_ad(int index, int peak_mib, const std::string& attributes);

// 40 ads. Every fourth has `large_attributes` and needs about 11 GiB; the others need under 1 GiB.
std::string make_two_class_history(const std::string& large_attributes, const std::string& small_attributes);

// The requests of each job's attempts.
LaddersByJob collect_requests(const Results& results);

bool has_only_comments(const std::string& text);

}  // namespace headroom::test
