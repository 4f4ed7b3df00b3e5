#include "io/condor/config_writer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <stdexcept>
#include <utility>

#include "io/text/text.h"

namespace headroom::io {
namespace {

constexpr size_t kMaxCommentColumns = 110;

bool is_control_character(char character) { return absl::ascii_iscntrl(character); }

// Text that fails this check would end the statement early, or join the next line to it.
std::string_view check_single_line(std::string_view line) {
  if (line.find_first_of(std::string_view("\n\r\0\x1e", 4)) != std::string_view::npos ||
      trim(line).ends_with('\\'))
    throw std::invalid_argument(
        fmt::format("HTCondor statement {:?} has a line break or ends with a backslash", line));
  return line;
}

std::string prefix_lines(std::string_view text, std::string_view prefix, bool skip_comments) {
  std::string result;
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (const auto range : std::views::split(text, '\n')) {
    const std::string_view line(range);
    const bool is_skipped = line.empty() || (skip_comments && line.starts_with('#'));
    result += fmt::format("{}{}\n", is_skipped ? "" : prefix, line);
  }
  return result;
}

}  // namespace

std::string format_comment(std::string_view text) {
  std::string comment;
  const auto add_line = [&](const std::string& line) {
    comment += line + (line.ends_with('\\') ? " #\n" : "\n");
  };
  for (std::string paragraph : split(text, "\r\n")) {
    std::ranges::replace_if(paragraph, is_control_character, ' ');
    std::string line = "#";
    for (const std::string& word : split(paragraph, " ")) {
      if (line.size() > 1 && line.size() + word.size() >= kMaxCommentColumns)
        add_line(std::exchange(line, "#"));
      line += " " + word;
    }
    add_line(line);
  }
  return comment;
}

std::optional<std::string> format_string_literal(std::string_view text) {
  if (text.contains('\\') || std::ranges::any_of(text, is_control_character)) return std::nullopt;
  // The literal ends after each `$`, so no `$(`, `$$(` or `$ENV(` remains.
  const std::string literal =
      '"' + absl::StrReplaceAll(std::string(text), {{"\"", "\\\""}, {"$", "$\", \""}}) + '"';
  return text.contains('$') ? "strcat(" + literal + ")" : literal;
}

std::string format_memory(sim::Mib amount) { return fmt::format("{}M", amount.count); }

std::string comment_out(std::string_view text, std::string_view reason) {
  return format_comment(reason) + "\n" + prefix_lines(text, "#> ", true);
}

void ConfigWriter::add_install_instructions(std::string_view file_name, bool needs_startd_restart) {
  const std::string_view reload = needs_startd_restart
                                      ? "run condor_reconfig, and `condor_restart -peaceful -startd` on "
                                        "execute points"
                                      : "run condor_reconfig";
  add_comment(fmt::format(
      "To install: copy this file to config.d under a new name that sorts last, such as zz-{0}, then {1}. "
      "Each "
      "daemon ignores the others' knobs, so it can go on every machine.\n"
      "To undo: delete that copy, then {1}. Jobs that are already queued keep the attributes that a "
      "transform gave them.",
      file_name, reload));
}

void ConfigWriter::set_knob(std::string_view name, std::string_view value) {
  record_name(name);
  const std::vector<std::string> lines = split(value, "\n");
  std::ranges::for_each(lines, check_single_line);
  text_ += fmt::format("{} ={}{}\n", name, lines.empty() ? "" : " ", fmt::join(lines, " \\\n    "));
}

void ConfigWriter::set_verbatim(std::string_view name, std::string_view value) {
  record_name(name);
  if (!value.contains('\n') && !value.ends_with('\\')) {
    text_ += fmt::format("{} ={}{}\n", name, value.empty() ? "" : " ", value);
    return;
  }
  std::string tag = "end";
  while (value.contains("@" + tag)) tag += "_of_value";
  // A final backslash would join the closing tag to the value.
  text_ += fmt::format("{0} @={1}\n{2}{3}\n@{1}\n", name, tag, value, value.ends_with('\\') ? "\n" : "");
}

void ConfigWriter::append_to_list(std::string_view name, std::string_view items) {
  set_knob(name, fmt::format("$({}) {}", name, items));
}

void ConfigWriter::define_transform(std::string_view name, std::string_view requirements,
                                    std::span<const std::string> statements) {
  std::vector<std::string> lines;
  if (!requirements.empty()) lines.push_back(fmt::format("  REQUIREMENTS {}", requirements));
  for (const std::string& statement : statements) lines.push_back("  " + statement);
  std::ranges::for_each(lines, check_single_line);
  set_verbatim(fmt::format("JOB_TRANSFORM_{}", name),
               lines.size() == 1 ? std::string(trim(lines[0])) : fmt::format("{}", fmt::join(lines, "\n")));
}

void ConfigWriter::add_transform(std::string_view name, std::string_view requirements,
                                 std::span<const std::string> statements) {
  append_to_list("JOB_TRANSFORM_NAMES", name);
  define_transform(name, requirements, statements);
}

void ConfigWriter::add_statement(std::string_view line) {
  text_ += fmt::format("{}\n", check_single_line(line));
}

void ConfigWriter::add_if_defined(std::string_view macro, const ConfigWriter& body) {
  add_conditional(fmt::format("defined {}", macro), body);
}

void ConfigWriter::add_unless_defined(std::string_view macro, const ConfigWriter& body) {
  add_conditional(fmt::format("! defined {}", macro), body);
}

void ConfigWriter::add_conditional(const std::string& condition, const ConfigWriter& body) {
  add_statement("if " + condition);
  append(body);
  add_statement("endif");
}

void ConfigWriter::append(const ConfigWriter& other) {
  text_ += other.text_;
  for (const std::string& name : other.names_) record_name(name);
}

void ConfigWriter::record_name(std::string_view name) {
  if (!std::ranges::contains(names_, check_single_line(name))) names_.emplace_back(name);
}

}  // namespace headroom::io
