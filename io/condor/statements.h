#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "io/condor/macros.h"
#include "io/file/input_tracker.h"

namespace headroom::io {

// The lines of one file, with comments dropped and continuations joined.
class SourceLines {
 public:
  // `origin` is the location of the first line or, with `has_fixed_location`, of all lines.
  SourceLines(std::string_view text, sim::SourceLocation get_location, bool has_fixed_location)
      : rest_(text),
        origin_(std::move(get_location)),
        first_line_(origin_.line),
        has_fixed_location_(has_fixed_location) {}

  std::optional<std::string> read_line();
  const sim::SourceLocation& get_location() const { return origin_; }

 private:
  std::optional<std::string_view> read_physical_line();

  std::string_view rest_;
  sim::SourceLocation origin_;
  int64_t first_line_, line_count_ = 0;
  bool has_fixed_location_;
};

// The language that configuration and submit files share: assignments, conditionals and includes.
class StatementReader {
 public:
  // Totals over all the files of one configuration, for enforcing limits.
  struct ResourceUsage {
    int file_count = 0, statement_count = 0;
    size_t bytes = 0;
  };

  StatementReader(const Macros& macros, int version, ResourceUsage& usage, InputTracker& inputs)
      : macros_(macros), version_(version), usage_(usage), inputs_(inputs) {}

  std::function<void(const std::string& name, const std::string& text, const sim::SourceLocation&)>
      on_assignment;

  // Handles `use`, `queue` and `+=`. Returns false if `word` is not a directive in this file type.
  std::function<bool(const std::string& word, const std::string& rest, SourceLines& lines)> on_directive;

  // Returns the text of `path`, which is referenced at `origin`.
  std::string load_file(const std::filesystem::path& path, const sim::SourceLocation& origin);

  std::filesystem::path resolve_path(const std::filesystem::path& directory, std::string_view name) const {
    return inputs_.resolve_path(directory, name);
  }

  void read_file(const std::filesystem::path& path, const sim::SourceLocation& origin);
  void read(SourceLines lines, const std::filesystem::path& directory);

 private:
  struct Branch {
    bool active, taken;
    sim::SourceLocation origin;
  };

  bool read_conditional(const std::string& word, const std::string& rest, const sim::SourceLocation& origin,
                        std::vector<Branch>& branches) const;
  bool evaluate_condition(const std::string& text, const sim::SourceLocation& origin) const;
  void include_file(const std::string& rest, const sim::SourceLocation& origin,
                    const std::filesystem::path& directory);

  const Macros& macros_;
  int version_;
  ResourceUsage& usage_;
  InputTracker& inputs_;
  int depth_ = 0;
};

// Configuration is read more than once, and opening a pipe may block indefinitely.
void reject_pipe_or_device(const std::filesystem::path& path, const sim::SourceLocation& origin);

}  // namespace headroom::io
