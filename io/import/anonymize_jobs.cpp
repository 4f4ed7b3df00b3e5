#include "io/import/anonymize_jobs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/anonymize/public_words.h"
#include "io/condor/submit.h"
#include "io/text/quantities.h"
#include "io/text/text.h"
#include "io/workload/derived_columns.h"

namespace headroom::io::trace {
namespace {

using namespace classad::literals;

// Whether jobs.csv gives the cell a type other than string.
bool is_typed_cell(std::string_view cell) {
  const classad::Name word = classad::hash_name(cell);
  const bool is_zero_padded = cell.size() > 1 && cell[0] == '0' && cell[1] != '.';
  return word == "true"_name || word == "false"_name || word == "undefined"_name ||
         (!is_zero_padded && parse_number(cell));
}

// Such as `12`, `12.3` or `12_3~2`. Expressions can read it as ClusterId and ProcId.
bool is_numeric_id(std::string_view id) {
  return id.find_first_not_of("0123456789._~") == std::string_view::npos && std::ranges::count(id, '.') <= 1;
}

SubmitCommands parse_commands(std::string_view text) {
  SubmitCommands commands;
  add_submit_commands(text, {}, commands);
  return commands;
}

bool sets_group(const SubmitCommand& command) {
  const classad::Name name = classad::hash_name(command.name);
  return name == "accounting_group"_name || name == "AcctGroup"_name;
}

bool sets_group_user(const SubmitCommand& command) {
  const classad::Name name = classad::hash_name(command.name);
  return name == "accounting_group_user"_name || name == "AcctGroupUser"_name;
}

// Whether the value is unquoted text, not an expression.
bool takes_text(const SubmitCommand& command) {
  const classad::Name name = classad::hash_name(command.name);
  return sets_group(command) || sets_group_user(command) || name == "batch_name"_name ||
         name == "JobBatchName"_name;
}

// Commands such as `arguments` and `environment` are not simulated, unless another refers to them as a macro.
std::string replace_submit_commands(std::string_view text, Anonymizer& anonymizer) {
  std::vector<std::string> kept;
  for (const SubmitCommand& command : parse_commands(text)) {
    const std::string name = to_lower(command.name);
    const bool is_attribute = name.starts_with('+') || name.starts_with("my.");
    if (!is_attribute && !is_submit_command(name) && !to_lower(text).contains("(" + name)) continue;
    const std::string new_name = anonymizer.replace_code(command.name);
    std::string value = command.value;
    if (classad::hash_name(name.substr(name.starts_with('+') ? 1 : 0)) == "JobMachineAttrs"_name ||
        name == "job_machine_attrs") {
      std::erase(value, '"');
      value = '"' + anonymizer.replace_code(value) + '"';
    } else {
      value = takes_text(command) ? anonymizer.replace_string(value)
                                  : anonymizer.replace_code(value, "a job's " + new_name);
    }
    kept.push_back(fmt::format("{} = {}", new_name, value));
  }
  return fmt::format("{}", fmt::join(kept, "; "));
}

}  // namespace

void add_job_names(const Trace& trace, Anonymizer& anonymizer) {
  absl::flat_hash_set<std::string_view> names, commands;
  for (const JobRecord& job : trace.jobs) {
    names.insert({job.owner, job.group, job.task});
    commands.insert(job.commands);
  }
  for (const std::string_view name : names) anonymizer.add_private_name(name);
  for (const std::string_view text : commands)
    for (const SubmitCommand& command : parse_commands(text))
      if (takes_text(command) || classad::hash_name(command.name) == "+Owner"_name)
        for (const std::string& name : split(command.value, "\"")) anonymizer.add_private_name(name);
}

JobReplacements::JobReplacements(const Trace& trace, Anonymizer& anonymizer) : anonymizer_(anonymizer) {
  absl::flat_hash_set<std::tuple<std::string_view, std::string_view, std::string_view>> submitters;
  for (const JobRecord& job : trace.jobs) {
    add_value("Owner", job.owner);
    add_value("AcctGroup", job.group);
    add_value(workload::kTaskAttribute, job.task);
    add_value(kExecutableAttribute, job.executable);
    if (submitters.emplace(job.owner, job.group, job.commands).second) add_submitter(job);
    for (const auto& [name, value] : job.attributes) {
      if (!attribute_names_.contains(name)) attribute_names_[name] = anonymizer.replace_identifier(name);
      if (!is_typed_cell(value)) add_value(name, value);
    }
  }
}

void JobReplacements::add_value(std::string_view attribute, std::string_view value) {
  if (!attribute_values_.emplace(attribute, value).second) return;
  const std::string& replacement = strings_[value] = anonymizer_.replace_string(value);
  if (!value.empty()) anonymizer_.add_attribute_value(attribute, std::string(value), replacement);
}

// The names that the simulator derives from the owner and the group.
void JobReplacements::add_submitter(const JobRecord& job) {
  std::string group(job.group), user(job.owner);
  for (const SubmitCommand& command : parse_commands(job.commands)) {
    if (sets_group(command)) group = command.value;
    if (sets_group_user(command)) user = command.value;
  }
  const std::string submitter = group.empty() ? user : group + "." + user;
  const std::pair<const char*, std::string> values[] = {{"User", fmt::format("{}@pool", job.owner)},
                                                        {"AcctGroup", group},
                                                        {"AcctGroupUser", user},
                                                        {"AccountingGroup", submitter},
                                                        {"RemoteOwner", submitter + "@pool"},
                                                        {"RemoteUser", submitter + "@pool"}};
  for (const auto& [attribute, value] : values)
    if (!value.empty()) anonymizer_.add_attribute_value(attribute, value, anonymizer_.replace_string(value));
}

void JobReplacements::replace_commands(const Trace& trace) {
  for (const JobRecord& job : trace.jobs)
    if (!commands_.contains(job.commands))
      commands_[job.commands] = replace_submit_commands(job.commands, anonymizer_);
}

void JobReplacements::apply(Trace& trace) const {
  size_t row = 0;
  for (JobRecord& job : trace.jobs) {
    if (++row; !is_numeric_id(job.id)) job.id = fmt::format("job{}", row);
    job.schedd = {};
    for (std::string_view* text : {&job.owner, &job.group, &job.task, &job.executable})
      *text = trace.intern_string(strings_.at(*text));
    job.commands = trace.intern_string(commands_.at(job.commands));
    for (auto& [name, value] : job.attributes) {
      name = trace.intern_string(attribute_names_.at(name));
      if (!is_typed_cell(value)) value = trace.intern_string(strings_.at(value));
    }
  }
  for (size_t index = 0; index < trace.curves.size(); ++index)
    trace.curves[index].name = fmt::format("curve{}", index + 1);
}

}  // namespace headroom::io::trace
