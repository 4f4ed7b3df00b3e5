#pragma once

#include <string>
#include <vector>

// The drivers do a command's work, from opening the scenario to committing the result files.
namespace headroom::analysis {

// Receives what a driver reports while it works. Calls never overlap.
class ProgressListener {
 public:
  virtual ~ProgressListener() = default;

  virtual void on_warnings(const std::vector<std::string>& warnings) = 0;

  // Starts a stage with one line of text. Progress is counted within the stage.
  virtual void on_stage(const std::string& message) = 0;
  virtual void on_progress(size_t done_count, size_t total_count) = 0;
};

}  // namespace headroom::analysis
