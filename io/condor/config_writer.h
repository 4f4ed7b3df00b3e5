#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/units.h"

// All HTCondor text that Headroom writes, as configuration or as a submit file, is formatted here.
namespace headroom::io {

// Any text as comment lines, which no line break, control character or final backslash can escape.
std::string format_comment(std::string_view text);

// A ClassAd expression whose value is `text`, and which macro expansion leaves unchanged. It is empty for
// text with a control character or a backslash, which transforms and knobs parse differently.
std::optional<std::string> format_string_literal(std::string_view text);

// `2048M`, for a submit command. SUBMIT_REQUEST_MISSING_UNITS can reject a bare number.
std::string format_memory(sim::Mib amount);

// `text` with every statement commented out, below `reason`. Deleting each leading `#> ` restores it.
std::string comment_out(std::string_view text, std::string_view reason);

// Builds a configuration or submit file, one statement at a time. Names and expressions are the caller's
// own text; users' text must go through add_comment() or format_string_literal().
class ConfigWriter {
 public:
  void add_comment(std::string_view text) { text_ += format_comment(text); }
  void add_blank_line() { text_ += '\n'; }

  // How to install the file `file_name` and how to undo that.
  void add_install_instructions(std::string_view file_name, bool needs_startd_restart);

  // A knob or a submit command. Each line break in `value` becomes a continuation line.
  void set_knob(std::string_view name, std::string_view value);

  // A knob whose `value` keeps its line breaks.
  void set_verbatim(std::string_view name, std::string_view value);

  void append_to_list(std::string_view name, std::string_view items);

  // Defines JOB_TRANSFORM_`name`. The schedd expands no macro in `requirements`.
  void define_transform(std::string_view name, std::string_view requirements,
                        std::span<const std::string> statements);

  // The same, and runs it after the transforms that are already listed.
  void add_transform(std::string_view name, std::string_view requirements,
                     std::span<const std::string> statements);

  // One line that is not an assignment, such as `queue`.
  void add_statement(std::string_view line);

  void add_conditional(const std::string& condition, const ConfigWriter& body);
  void add_if_defined(std::string_view macro, const ConfigWriter& body);
  void add_unless_defined(std::string_view macro, const ConfigWriter& body);
  void append(const ConfigWriter& other);

  const std::string& get_text() const { return text_; }
  bool empty() const { return text_.empty(); }

  // The names that are assigned, each once, in order of first assignment.
  const std::vector<std::string>& get_names() const { return names_; }

 private:
  void record_name(std::string_view name);

  std::string text_;
  std::vector<std::string> names_;
};

}  // namespace headroom::io
