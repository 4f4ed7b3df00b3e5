#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <cmath>

#include "io/condor/statements.h"
#include "io/condor/submit.h"
#include "io/file/input_tracker.h"
#include "io/file/limits.h"
#include "io/text/quantities.h"
#include "io/text/text.h"
#include "models/classad/evaluator.h"
#include "models/condor/config/releases.h"

namespace headroom::io {
namespace {

// `queue [COUNT] [VARIABLES in|from|matching ITEMS]`
struct QueueStatement {
  double count = 1;
  std::vector<std::string> variables;
  std::vector<std::string> rows{""};
};

void check_command_count(size_t commands, const sim::SourceLocation& origin) {
  if (commands > limits::kMaxSubmitCommandCount)
    throw sim::InputError(
        origin,
        fmt::format(
            "a job has more than {} commands and macros; keep those that affect scheduling and memory",
            limits::kMaxSubmitCommandCount));
}

std::string read_items(std::string text, SourceLines& lines) {
  const sim::SourceLocation start = lines.get_location();
  text.erase(0, 1);
  if (text.ends_with(')')) return text.substr(0, text.size() - 1);
  while (const auto line = lines.read_line()) {
    if (line->starts_with(')')) return text;
    text += "\n" + *line;
  }
  throw sim::InputError(start, "the list of this `queue` is never closed");
}

// `[START:END:STEP]`, as in Python.
std::vector<std::string> apply_slice(std::vector<std::string> rows, std::string_view slice) {
  if (slice.empty()) return rows;
  std::vector<std::string> parts = absl::StrSplit(std::string(slice.substr(1, slice.size() - 2)), ':');
  parts.resize(3);
  const auto size = static_cast<double>(rows.size());
  const auto parse_index = [&](size_t part, double fallback) {
    const double index_value = parse_number(parts[part]).value_or(fallback);
    return static_cast<size_t>(std::clamp(index_value < 0 ? index_value + size : index_value, 0.0, size));
  };
  std::vector<std::string> kept;
  for (size_t row = parse_index(0, 0), end = parse_index(1, size),
              step = std::max<size_t>(1, parse_index(2, 1));
       row < end; row += step)
    kept.push_back(std::move(rows[row]));
  return kept;
}

double read_count(std::string_view text, const sim::SourceLocation& origin) {
  classad::Evaluator evaluator;
  const classad::Expr expr = evaluator.compile(std::string(text));
  const double count =
      parse_number(text).value_or(expr && expr->value.is_number() ? expr->value.get_number() : -1);
  if (!(count >= 0 && count <= limits::kMaxJobCount) || count != std::floor(count))
    throw sim::InputError(origin, fmt::format("`queue` takes a whole number from 0 to {}, or a list after "
                                              "`in`, `from` or `matching`, not `{:.80}`",
                                              limits::kMaxJobCount, text));
  return count;
}

QueueStatement read_queue(const std::string_view statement, SourceLines& lines, StatementReader& reader,
                          const std::filesystem::path& directory) {
  const sim::SourceLocation origin = lines.get_location();
  QueueStatement queue;
  std::string_view rest = statement;
  while (!(rest = trim(rest.substr(std::min(rest.find_first_not_of(", \t"), rest.size())))).empty()) {
    const std::string word = to_lower(rest.substr(0, rest.find_first_of(", \t(", 1)));
    rest = trim(rest.substr(word.size()));
    if (word == "in" || word == "from" || word == "matching") {
      const std::string_view slice =
          rest.substr(0, rest.starts_with('[') && rest.find(':') < rest.find(']') ? rest.find(']') + 1 : 0);
      rest = trim(rest.substr(slice.size()));
      const bool inline_items = rest.starts_with('(');
      if (word == "from" && rest.ends_with('|'))
        throw sim::InputError(origin, "this `queue` runs a command, which Headroom never does");
      const std::string items = inline_items ? read_items(std::string(rest), lines)
                                : word == "from"
                                    ? reader.load_file(reader.resolve_path(directory, rest), origin)
                                    : std::string(rest);
      const std::string_view separators = word == "from" ? "\n" : ", \t\n";
      const auto is_separator = [&](char character) {
        return separators.find(character) != std::string::npos;
      };
      if (static_cast<size_t>(std::ranges::count_if(items, is_separator)) > limits::kMaxQueueItemCount)
        throw sim::InputError(origin,
                              fmt::format("this `queue` lists more than {} items; a few are enough to check",
                                          limits::kMaxQueueItemCount));
      queue.rows = apply_slice(split(items, separators), slice);
      if (queue.variables.empty()) queue.variables = {"Item"};
      return queue;
    }
    if (parse_number(word)) {
      queue.count = read_count(word, origin);
    } else {
      queue.variables.push_back(word);
      check_command_count(queue.variables.size(), origin);
    }
  }
  return {statement.empty() ? 1 : read_count(statement, origin), {}};
}

// The last variable takes the rest of the row.
void add_variables(const QueueStatement& queue, std::string_view row, const sim::SourceLocation& origin,
                   SubmitCommands& commands) {
  for (const std::string& variable : queue.variables) {
    const size_t end = &variable == &queue.variables.back() ? std::string::npos : row.find_first_of(", \t");
    commands.push_back({variable, std::string(row.substr(0, end)), origin});
    row = row.substr(std::min(row.find_first_not_of(", \t", std::min(end, row.size())), row.size()));
  }
}

}  // namespace

std::vector<SubmitCommands> read_submit_file(const std::filesystem::path& path, InputTracker& inputs) {
  Macros macros;
  SubmitCommands commands;
  std::vector<SubmitCommands> jobs;
  StatementReader::ResourceUsage usage;
  size_t listed_bytes = 0;
  StatementReader reader(macros, condor::get_releases().back().version, usage, inputs);
  reader.on_assignment = [&](const std::string& name, const std::string& text,
                             const sim::SourceLocation& origin) {
    macros.set(name, text, origin);
    // A file may set `arguments` again before each of thousands of `queue`s.
    std::erase_if(commands,
                  [&](const SubmitCommand& earlier) { return absl::EqualsIgnoreCase(earlier.name, name); });
    commands.push_back({name, macros.find(name)->text, origin});
    check_command_count(commands.size(), origin);
  };
  reader.on_directive = [&](const std::string& word, const std::string& rest, SourceLines& lines) {
    if (word != "queue") return false;
    const sim::SourceLocation origin = lines.get_location();
    const QueueStatement queue =
        read_queue(trim(macros.expand(rest, origin)), lines, reader, path.parent_path());
    for (const std::string& row : queue.rows) {
      for (int step = 0; step < queue.count && jobs.size() < limits::kMaxListedJobCount &&
                         listed_bytes < limits::kMaxTextBytes;
           ++step) {
        const std::string process = std::to_string(jobs.size()),
                          index = std::to_string(&row - queue.rows.data());
        SubmitCommands& job = jobs.emplace_back(SubmitCommands{{"Process", process, origin},
                                                               {"ProcId", process, origin},
                                                               {"Step", std::to_string(step), origin},
                                                               {"ItemIndex", index, origin},
                                                               {"Row", index, origin},
                                                               {"Cluster", "1", origin},
                                                               {"ClusterId", "1", origin}});
        job.insert(job.end(), commands.begin(), commands.end());
        add_variables(queue, row, origin, job);
        for (const SubmitCommand& command : job)
          listed_bytes += sizeof(command) + command.name.size() + command.value.size();
      }
    }
    return true;
  };
  reader.read_file(path, {path.string()});
  if (jobs.empty()) jobs.push_back(commands);
  return jobs;
}

SubmitCommands read_submit_commands(const std::filesystem::path& path, InputTracker& inputs) {
  const std::vector<SubmitCommands> jobs = read_submit_file(path, inputs);
  const JobDescription first = describe_job(jobs.front());
  for (const SubmitCommands& job : jobs)
    for (const JobAttribute& attribute : describe_job(job).attributes)
      if (const JobAttribute* first_attribute = first.find(attribute.name);
          !first_attribute || first_attribute->text != attribute.text)
        throw sim::InputError(
            attribute.origin,
            fmt::format("`{}` differs between this file's jobs; give it in the job file instead",
                        attribute.command));
  return jobs.front();
}

void add_submit_commands(std::string_view text, const sim::SourceLocation& origin, SubmitCommands& commands) {
  for (const std::string& statement_text : split_outside_brackets(text, ';')) {
    if (statement_text.empty() || to_lower(statement_text) == "queue") continue;
    const size_t equals = statement_text.find('=');
    const std::string name(trim(std::string_view(statement_text).substr(0, equals)));
    if (equals == std::string::npos || name.empty() || name.find_first_of(" \t") != std::string::npos)
      throw sim::InputError(origin, fmt::format("expected a submit command, `name = value`, not `{}`",
                                                statement_text.substr(0, 80)));
    commands.push_back(
        {name, std::string(trim(std::string_view(statement_text).substr(equals + 1))), origin});
    check_command_count(commands.size(), origin);
  }
}

}  // namespace headroom::io
