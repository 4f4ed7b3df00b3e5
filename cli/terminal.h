#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "analysis/driver/progress_listener.h"
#include "analysis/report/document/terminal_renderer.h"
#include "cli/command.h"

namespace headroom::cli {

using analysis::report::sanitize_for_terminal;

void print_warnings(const Console& console, const std::vector<std::string>& warnings);
void print_error(const Console& console, std::string_view message);

// Drawn only on a terminal, without escape sequences, and erased by the destructor.
class ProgressBar {
 public:
  explicit ProgressBar(const Console& console) : console_(console) {}
  ~ProgressBar();

  void update(size_t done_count, size_t total_count);

 private:
  const Console& console_;
  std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now(), last_draw_time_{};
};

// Sends a driver's warnings and progress to standard error, and its document to standard output.
class ConsoleListener final : public analysis::ProgressListener {
 public:
  explicit ConsoleListener(const Console& console) : console_(console) {}

  void on_warnings(const std::vector<std::string>& warnings) override;
  void on_stage(const std::string& message) override;
  void on_progress(size_t done_count, size_t total_count) override;

  void print_document(const analysis::report::Document& document);

 private:
  const Console& console_;
  std::optional<ProgressBar> progress_bar_;
};

}  // namespace headroom::cli
