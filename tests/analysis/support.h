#pragma once

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {

// Synthetic identical jobs, one every `interval_s`.
inline std::string make_identical_jobs(int count, int interval_s, const std::string& request_and_peak) {
  std::string text = "submit_s,runtime_s,request_memory_mib,peak_memory_mib\n";
  for (int job = 0; job < count; ++job)
    text += fmt::format("{},3500,{}\n", job * interval_s, request_and_peak);
  return text;
}

// Runs `recommend` or `capacity`, and returns its recommendation.json.
inline nlohmann::json run_optimizer(const Sandbox& sandbox, const std::string& command,
                                    const std::string& scenario, std::vector<std::string> options = {}) {
  options.insert(options.begin(), {command, scenario, "--no-report", "-o", sandbox.get_path("advice")});
  const Output output = run_headroom(options);
  INFO(output.err);
  REQUIRE(output.status == 0);
  return nlohmann::json::parse(sandbox.read_file("advice/recommendation.json"));
}

}  // namespace headroom::test
