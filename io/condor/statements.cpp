#include "io/condor/statements.h"

#include <fmt/format.h>

#include "io/condor/templates.h"
#include "io/file/input_tracker.h"
#include "io/file/limits.h"
#include "io/file/line_reader.h"
#include "io/text/quantities.h"
#include "io/text/text.h"
#include "models/classad/operators.h"

namespace headroom::io {
namespace {

std::string read_block(const std::string& tag, SourceLines& lines) {
  const sim::SourceLocation start = lines.get_location();
  std::string text;
  while (const auto line = lines.read_line()) {
    if (*line == "@" + tag) return text;
    text.append(text.empty() ? "" : "\n").append(*line);
  }
  throw sim::InputError(start, fmt::format("this value is never closed; end it with a line `@{}`", tag));
}

// `CATEGORY` or `CATEGORY : Template`
bool has_template(std::string_view text) {
  const std::vector<std::string> parts = split(to_upper(text), ":");
  try {
    // These arguments satisfy any template that needs some.
    if (parts.size() == 2) expand_template(parts[0], parts[1], {"1", "1", "1"}, {});
    return !parts.empty();
  } catch (const sim::InputError&) {
    return false;
  }
}

// Compares only the version components that `test` specifies.
bool evaluate_version_test(std::string_view test, int version, const sim::SourceLocation& origin) {
  const size_t digits = std::min(test.find_first_of("0123456789"), test.size());
  const auto op =
      std::ranges::find(classad::get_operators(), trim(test.substr(0, digits)), &classad::Operator::symbol);
  const std::vector<std::string> parts = split(test.substr(digits), ".");
  if (op == classad::get_operators().end() || !classad::is_comparison(op->op) || parts.empty() ||
      parts.size() > 3)
    throw sim::InputError(origin, "write a version test like `if version >= 23.0`");
  double compared_version = 0;
  for (const std::string& part : parts)
    compared_version = compared_version * 100 + parse_number(part).value_or(0);
  for (size_t missing = parts.size(); missing < 3; ++missing) version /= 100;
  return classad::apply_binary(op->op, classad::Value::from_integer(version),
                               classad::Value::from_real(compared_version))
      .is_true();
}

}  // namespace

std::optional<std::string_view> SourceLines::read_physical_line() {
  if (rest_.empty()) return std::nullopt;
  const std::string_view line = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(std::min(rest_.size(), line.size() + 1));
  ++line_count_;
  return trim(line);
}

std::optional<std::string> SourceLines::read_line() {
  std::optional<std::string_view> line;
  do {
    if (!(line = read_physical_line())) return std::nullopt;
  } while (line->empty() || line->starts_with('#'));
  if (!has_fixed_location_ && first_line_ > 0) origin_.line = first_line_ + line_count_ - 1;
  std::string joined(*line);
  while (joined.ends_with('\\')) {
    joined.pop_back();
    if (!(line = read_physical_line())) break;
    // HTCondor keeps the last character of a comment here, so only one that ends in `\` is harmless.
    joined += line->starts_with('#') ? line->substr(line->size() - 1) : *line;
  }
  return joined;
}

void reject_pipe_or_device(const std::filesystem::path& path, const sim::SourceLocation& origin) {
  if (std::error_code ignored;
      path == "-" || (path != "/dev/null" && std::filesystem::is_other(path, ignored)))
    throw sim::InputError(
        origin,
        fmt::format("`{}` is a pipe or a device; save its text to a file, and name that", path.string()));
}

std::string StatementReader::load_file(const std::filesystem::path& path, const sim::SourceLocation& origin) {
  reject_pipe_or_device(path, origin);
  std::string text = read_text(inputs_.open_file(path));
  if (++usage_.file_count > limits::kMaxFileCount || (usage_.bytes += text.size()) > limits::kMaxTextBytes)
    throw sim::InputError(
        origin,
        fmt::format("the input exceeds {} files or {} MiB; look for a file that is included repeatedly",
                    limits::kMaxFileCount, limits::kMaxTextBytes >> 20));
  return text;
}

void StatementReader::read_file(const std::filesystem::path& path, const sim::SourceLocation& origin) {
  if (++depth_ > limits::kMaxIncludeDepth)
    throw sim::InputError(
        origin, fmt::format("includes are circular, or nested more than {} deep; remove this include",
                            limits::kMaxIncludeDepth));
  const std::string text = load_file(path, origin);
  read(SourceLines(text, {path.string(), 1}, false), path.parent_path());
  --depth_;
}

void StatementReader::read(SourceLines lines, const std::filesystem::path& directory) {
  std::vector<Branch> branches;
  while (const auto line = lines.read_line()) {
    const sim::SourceLocation origin = lines.get_location();
    if (++usage_.statement_count > limits::kMaxStatementCount)
      throw sim::InputError(
          origin,
          fmt::format("there are more than {} statements; keep those that affect scheduling and memory",
                      limits::kMaxStatementCount));
    const size_t end =
        std::min(line->find_first_of(" \t=:@", line->starts_with("@use") ? 1 : 0), line->size());
    const std::string name = line->substr(0, end), word = to_lower(name),
                      rest(trim(std::string_view(*line).substr(end)));
    const bool is_block = rest.starts_with("@="), is_assignment = is_block || rest.starts_with('=');
    const std::string value = is_block ? read_block(std::string(trim(rest.substr(2))), lines)
                                       : std::string(trim(rest.substr(rest.empty() ? 0 : 1)));
    if (!is_assignment && read_conditional(word, rest, origin, branches)) continue;
    if (!std::ranges::all_of(branches, &Branch::active)) continue;
    if (!is_assignment && word == "include") {
      include_file(rest, origin, directory);
    } else if (!is_assignment && (word == "error" || word == "warning")) {
      if (word == "error")
        throw sim::InputError(origin, "`error` statement: " + macros_.expand(value, origin));
    } else if (!is_assignment && on_directive(word, rest, lines)) {
      continue;
    } else if ((is_assignment || rest.starts_with(':')) && !name.empty()) {
      on_assignment(macros_.expand(name, origin), value, origin);
    } else if (!line->starts_with('[')) {
      throw sim::InputError(origin, fmt::format("expected `NAME = value`, not `{}`", line->substr(0, 80)));
    }
  }
  if (!branches.empty()) throw sim::InputError(branches.back().origin, "this `if` has no `endif`");
}

bool StatementReader::read_conditional(const std::string& word, const std::string& rest,
                                       const sim::SourceLocation& origin,
                                       std::vector<Branch>& branches) const {
  if (word != "if" && word != "elif" && word != "else" && word != "endif") return false;
  if (word == "if") branches.push_back({false, !std::ranges::all_of(branches, &Branch::active), origin});
  if (branches.size() > limits::kMaxConditionDepth)
    throw sim::InputError(origin, fmt::format("`if` is nested more than {} deep; look for a missing `endif`",
                                              limits::kMaxConditionDepth));
  if (branches.empty()) throw sim::InputError(origin, fmt::format("`{}` has no `if` before it", word));
  Branch& branch = branches.back();
  if (word == "endif") return branches.pop_back(), true;
  branch.active = !branch.taken && (word == "else" || evaluate_condition(rest, origin));
  branch.taken = branch.taken || branch.active;
  return true;
}

bool StatementReader::evaluate_condition(const std::string& text, const sim::SourceLocation& origin) const {
  std::string test = to_lower(trim(macros_.expand(text, origin)));
  const bool negated = test.starts_with('!');
  if (negated) test = trim(test.substr(1));
  if (test.starts_with("defined")) {
    const std::string_view subject = trim(std::string_view(test).substr(7));
    if (subject.starts_with("use ")) return negated != has_template(subject.substr(4));
    const Macros::Definition* definition = macros_.find(subject);
    const bool is_value = parse_number(subject) || subject.find_first_of(" /\"(:") != std::string::npos ||
                          subject == "true" || subject == "false";
    return negated != (is_value || (definition && !definition->text.empty()));
  }
  if (test.starts_with("version"))
    return negated != evaluate_version_test(std::string_view(test).substr(7), version_, origin);
  if (test == "true" || test == "yes" || test == "t") return !negated;
  if (test == "false" || test == "no" || test == "f" || test.empty()) return negated;
  if (const auto number = parse_number(test)) return negated != (*number != 0);
  throw sim::InputError(
      origin,
      fmt::format("`if` cannot evaluate `{}`; put the test in a macro and write `if $INT(THAT_MACRO)`",
                  test));
}

void StatementReader::include_file(const std::string& rest, const sim::SourceLocation& origin,
                                   const std::filesystem::path& directory) {
  const size_t colon = rest.find(':');
  if (colon == std::string::npos) throw sim::InputError(origin, "write `include : FILE`");
  const std::string options = to_lower(rest.substr(0, colon)),
                    target(trim(macros_.expand(rest.substr(colon + 1), origin)));
  if (options.find("command") != std::string::npos || target.ends_with('|'))
    throw sim::InputError(
        origin,
        "this include runs a command, which Headroom never does; save its output to a file and include that, "
        "or use the output of `condor_config_val -summary`");
  const std::filesystem::path path = resolve_path(directory, target);
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored) && !std::filesystem::is_directory(path, ignored))
    return read_file(path, origin);
  if (options.find("ifexist") == std::string::npos)
    throw sim::InputError(origin, fmt::format("there is no file `{}` to include", path.string()));
}

}  // namespace headroom::io
