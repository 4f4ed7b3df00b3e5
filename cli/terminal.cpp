#include "cli/terminal.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "io/text/quantities.h"

namespace headroom::cli {
namespace {

constexpr size_t kLineWidth = 79;

}  // namespace

void print_warnings(const Console& console, const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings)
    console.err << "warning: " << sanitize_for_terminal(warning) << '\n';
}

void print_error(const Console& console, std::string_view message) {
  console.err << "error: ";
  for (size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = message.find('\n', start);
    console.err << sanitize_for_terminal(message.substr(start, end - start)) << '\n';
  }
}

ProgressBar::~ProgressBar() {
  if (last_draw_time_ >= start_time_) console_.err << fmt::format("\r{:{}}\r", "", kLineWidth) << std::flush;
}

void ProgressBar::update(size_t done_count, size_t total_count) {
  constexpr size_t kWidth = 30;
  const auto now = std::chrono::steady_clock::now();
  if (!console_.is_interactive ||
      (now - last_draw_time_ < std::chrono::milliseconds(100) && done_count < total_count))
    return;
  last_draw_time_ = now;
  const size_t filled = kWidth * done_count / total_count;
  const auto remaining_time = std::chrono::duration_cast<sim::Duration>(
      (now - start_time_) * (total_count - done_count) / std::max<size_t>(done_count, 1));
  const std::string line = fmt::format(
      "[{}{}] {}/{} runs{}", std::string(filled, '#'), std::string(kWidth - filled, '.'), done_count,
      total_count, done_count > 0 ? ", about " + io::format_duration(remaining_time) + " left" : "");
  console_.err << fmt::format("\r{0:{1}.{1}}", line, kLineWidth) << std::flush;
}

void ConsoleListener::on_warnings(const std::vector<std::string>& warnings) {
  progress_bar_.reset();
  print_warnings(console_, warnings);
}

void ConsoleListener::on_stage(const std::string& message) {
  progress_bar_.reset();
  console_.err << sanitize_for_terminal(message) << '\n' << std::flush;
  progress_bar_.emplace(console_);
}

void ConsoleListener::on_progress(size_t done_count, size_t total_count) {
  if (!progress_bar_) progress_bar_.emplace(console_);
  progress_bar_->update(done_count, total_count);
}

void ConsoleListener::print_document(const analysis::report::Document& document) {
  progress_bar_.reset();
  console_.out << to_terminal(document);
}

}  // namespace headroom::cli
