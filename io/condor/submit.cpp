#include "io/condor/submit.h"

#include <absl/strings/match.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "io/condor/macros.h"
#include "io/text/quantities.h"
#include "io/text/text.h"
#include "models/classad/printer.h"

namespace headroom::io {
namespace {

enum class ValueType { kExpression, kText, kMib, kKib, kSpecial, kUnsimulated };

struct Command {
  std::string_view name, attribute;
  ValueType value_type = ValueType::kExpression;
  classad::Name name_key = classad::hash_name(name), attribute_key = classad::hash_name(attribute);
};

// clang-format off
constexpr Command kCommands[] = {
    {"request_memory", "RequestMemory", ValueType::kMib}, {"request_cpus", "RequestCpus"},
    {"request_disk", "RequestDisk", ValueType::kKib}, {"image_size", "ImageSize", ValueType::kKib},
    {"requirements", "Requirements"}, {"preferences", "Rank"}, {"rank", "Rank"},
    {"priority", "JobPrio"}, {"prio", "JobPrio"},
    {"nice_user", "NiceUser"}, {"batch_name", "JobBatchName", ValueType::kText},
    {"periodic_hold", "PeriodicHold"}, {"periodic_hold_reason", "PeriodicHoldReason"},
    {"periodic_hold_subcode", "PeriodicHoldSubCode"}, {"periodic_release", "PeriodicRelease"},
    {"periodic_remove", "PeriodicRemove"}, {"periodic_vacate", "PeriodicVacate"},
    {"on_exit_hold", "OnExitHold"}, {"on_exit_hold_reason", "OnExitHoldReason"},
    {"on_exit_hold_subcode", "OnExitHoldSubCode"}, {"on_exit_remove", "OnExitRemove"},
    {"max_retries", "JobMaxRetries"}, {"success_exit_code", "JobSuccessExitCode"},
    {"retry_until", "", ValueType::kSpecial}, {"universe", "", ValueType::kSpecial},
    {"retry_request_memory", "", ValueType::kSpecial}, {"retry_request_memory_increase", "", ValueType::kSpecial},
    {"retry_request_memory_max", "", ValueType::kSpecial},
    {"accounting_group", "AcctGroup", ValueType::kText}, {"accounting_group_user", "AcctGroupUser", ValueType::kText},
    {"job_machine_attrs", "JobMachineAttrs", ValueType::kText},
    {"job_machine_attrs_history_length", "JobMachineAttrsHistoryLength"},
    {"allowed_job_duration", "AllowedJobDuration"}, {"allowed_execute_duration", "AllowedExecuteDuration"},
    {"max_job_retirement_time", "MaxJobRetirementTime"}, {"job_max_vacate_time", "JobMaxVacateTime"},
    {"checkpoint_exit_code", "SuccessCheckpointExitCode", ValueType::kUnsimulated},
    {"request_gpus", "RequestGPUs", ValueType::kUnsimulated}, {"concurrency_limits", "", ValueType::kUnsimulated},
    {"deferral_time", "", ValueType::kUnsimulated}, {"max_materialize", "", ValueType::kUnsimulated},
    {"max_idle", "", ValueType::kUnsimulated}, {"machine_count", "", ValueType::kUnsimulated}, {"hold", "", ValueType::kUnsimulated},
    {"keep_claim_idle", "", ValueType::kUnsimulated}, {"kill_sig_timeout", "", ValueType::kUnsimulated},
};
// clang-format on

std::string quote_string(const std::string& text) {
  return text.starts_with('"') ? text : classad::to_source(classad::Value::from_string(&text));
}

// Converts a quantity to an integer count of `unit_mib`. Returns an expression unchanged.
std::string normalize_quantity(const std::string& text, double unit_mib = 1) {
  // condor_submit reads three decimals.
  std::string truncated = text;
  if (const size_t point = truncated.find('.'); point != std::string::npos) {
    const size_t end = std::min(truncated.find_first_not_of("0123456789", point + 1), truncated.size());
    if (end > point + 4 && to_lower(truncated.substr(end, 1)) != "e")
      truncated.erase(point + 4, end - point - 4);
  }
  const auto mib = parse_mib(truncated, unit_mib);
  return mib ? fmt::format("{:.0f}", std::ceil(*mib / unit_mib)) : text;
}

class SubmitTranslator {
 public:
  explicit SubmitTranslator(const SubmitCommands& commands) {
    for (const SubmitCommand& command : commands) {
      const std::string name = get_canonical_name(command.name);
      macros_.set(name, command.value, command.origin);
      command_names_.push_back(classad::hash_name(name));
      if (name.starts_with('+')) macros_.set("MY." + name.substr(1), command.value, command.origin);
    }
    for (const Command& command : kCommands)
      if (std::ranges::contains(command_names_, command.name_key)) translate_command(command);
    translate_memory_retries();
    translate_exit_retries();
    translate_accounting();
    constexpr std::string_view kUnsimulatedUniverses[] = {"local", "scheduler", "grid", "parallel", "vm"};
    if (std::ranges::contains(kUnsimulatedUniverses, to_lower(expand_command("universe"))))
      job.unsimulated.emplace_back("universe");
    for (const SubmitCommand& command : commands) {
      const size_t prefix = command.name.starts_with('+')               ? 1
                            : to_lower(command.name).starts_with("my.") ? 3
                                                                        : 0;
      if (prefix > 0) set_attribute(command.name.substr(prefix), expand_command(command.name), command.name);
      if (prefix == 0) check_unknown_command(command, commands);
    }
  }

  JobDescription job;

 private:
  // A command may also be written as its attribute.
  static std::string get_canonical_name(const std::string& name) {
    const auto* definition = std::ranges::find(kCommands, classad::hash_name(name), &Command::attribute_key);
    return definition == std::end(kCommands) ? name : std::string(definition->name);
  }

  std::string expand_command(std::string_view name) const {
    if (!std::ranges::contains(command_names_, classad::hash_name(name))) return "";
    const Macros::Definition* definition = macros_.find(name);
    return std::string(trim(macros_.expand(definition->text, definition->origin)));
  }

  void set_attribute(std::string_view attribute, const std::string& text, std::string_view command) {
    if (text.empty()) return;
    if (const JobAttribute* earlier = job.find(attribute))
      job.attributes.erase(job.attributes.begin() + (earlier - job.attributes.data()));
    job.attributes.push_back(
        {std::string(attribute), text, std::string(command), macros_.find(command)->origin});
  }

  void translate_command(const Command& command) {
    std::string text = expand_command(command.name);
    if (text.empty()) return;
    if (command.value_type == ValueType::kUnsimulated && text != "0" && to_lower(text) != "false")
      job.unsimulated.emplace_back(command.name);
    if (command.value_type == ValueType::kText) text = quote_string(text);
    if (command.value_type == ValueType::kMib)
      text = normalize_quantity(split_outside_brackets(text, ',').front());
    if (command.value_type == ValueType::kKib) text = normalize_quantity(text, 1.0 / 1024);
    if (!command.attribute.empty()) set_attribute(command.attribute, text, command.name);
  }

  void translate_memory_retries() {
    const std::string increase = expand_command("retry_request_memory_increase"),
                      max_request = normalize_quantity(expand_command("retry_request_memory_max"));
    std::vector<std::string> retry_requests =
        split_outside_brackets(expand_command("retry_request_memory"), ',');
    const char* command = !retry_requests.empty() ? "retry_request_memory"
                          : !increase.empty()     ? "retry_request_memory_increase"
                                                  : "retry_request_memory_max";
    if (const auto sizes = split_outside_brackets(expand_command("request_memory"), ','); sizes.size() > 1) {
      retry_requests.assign(sizes.begin() + 1, sizes.end());
      command = "request_memory";
    }
    const bool is_additive = parse_mib(increase).has_value();
    if (retry_requests.empty() && increase.empty() && !max_request.empty()) retry_requests = {max_request};
    std::string steps = "EVALSET RequestMemory MIN({NextRequestMemory, MaxRequestMemory})";
    if (!retry_requests.empty()) {
      for (std::string& retry_request : retry_requests) retry_request = normalize_quantity(retry_request);
      set_attribute("RetryRequestMemory", fmt::format("{{ {} }}", fmt::join(retry_requests, ",")), command);
      steps =
          "EVALSET RequestMemory RetryRequestMemory[RetryRequestMemoryIndex?:0]\x1e"
          "EVALSET RetryRequestMemoryIndex MIN({size(RetryRequestMemory)-1, (RetryRequestMemoryIndex?:0)+1})";
    } else if (!increase.empty()) {
      if (!is_additive && to_lower(increase).find("requestmemory") == std::string::npos)
        throw sim::InputError(
            macros_.find(command)->origin,
            "retry_request_memory_increase must be a size, or an expression that mentions RequestMemory");
      set_attribute("NextRequestMemory",
                    is_additive ? "RequestMemory + " + normalize_quantity(increase) : increase, command);
      set_attribute("MaxRequestMemory", max_request, "retry_request_memory_max");
      // With no maximum there is one step.
      if (max_request.empty())
        steps = "EVALSET MaxRequestMemory MaxRequestMemory ?: NextRequestMemory\x1e" + steps;
    } else {
      return;
    }
    if (const JobAttribute* request = job.find("RequestMemory"); request && !parse_number(request->text))
      throw sim::InputError(macros_.find(command)->origin,
                            fmt::format("condor_submit ignores {} when request_memory is an expression; "
                                        "make the request a plain size, or remove the retry",
                                        command));
    set_attribute("TransformOnEvict", "\"RequestMemory\"", command);
    set_attribute(
        "TransformBody_RequestMemory",
        "\"REQUIREMENTS (VacateReasonCode==21 || VacateReasonCode == 34) && VacateReasonSubCode == 102\x1e" +
            steps + '"',
        command);
  }

  void translate_exit_retries() {
    const std::string until = expand_command("retry_until"),
                      user_expression = expand_command("on_exit_remove");
    const bool has_code = !expand_command("success_exit_code").empty();
    if (expand_command("max_retries").empty() && until.empty() && !has_code) return;
    const char* command = !until.empty() ? "retry_until" : has_code ? "success_exit_code" : "max_retries";
    if (!job.find("JobMaxRetries")) set_attribute("JobMaxRetries", "2", command);
    if (!job.find("OnExitHold")) set_attribute("OnExitHold", "false", command);
    std::string remove_expression = "NumJobCompletions > JobMaxRetries || ExitCode =?= ";
    remove_expression += has_code ? "JobSuccessExitCode" : "0";
    if (!until.empty())
      remove_expression += parse_number(until) ? " || ExitCode =?= " + until : " || (" + until + ")";
    set_attribute(
        "OnExitRemove",
        user_expression.empty() ? remove_expression : remove_expression + " || (" + user_expression + ")",
        command);
  }

  void translate_accounting() {
    const std::string group = expand_command("accounting_group"),
                      user = expand_command("accounting_group_user");
    if (const JobAttribute* nice = job.find("NiceUser"); nice && to_lower(nice->text) == "true") {
      set_attribute("MaxJobRetirementTime", "0", "nice_user");
      if (!group.empty()) set_attribute("NiceUser", "false", "nice_user");
    }
    if (!user.empty())
      return set_attribute("AccountingGroup", quote_string(group.empty() ? user : group + "." + user),
                           "accounting_group_user");
    if (!group.empty())
      set_attribute("AccountingGroup", fmt::format("strcat({}, Owner)", quote_string(group + ".")),
                    "accounting_group");
  }

  // Rejects a misspelt `command`, which condor_submit would accept as a macro.
  void check_unknown_command(const SubmitCommand& command, const SubmitCommands& all) {
    const std::string name = to_lower(get_canonical_name(command.name));
    if (name.size() < 8 || std::ranges::contains(kCommands, name, &Command::name)) return;
    const auto is_unused = [&] {
      return std::ranges::none_of(all, [&](const SubmitCommand& other) {
        return to_lower(other.value).find("(" + name) != std::string::npos;
      });
    };
    for (const int edits : {1, 2})
      for (const Command& definition : kCommands)
        if (is_within_edit_distance(name, definition.name, edits) && is_unused())
          throw sim::InputError(command.origin, fmt::format("unknown submit command `{}`; did you mean `{}`?",
                                                            command.name, definition.name));
    // Custom resource requests and cron scheduling.
    if ((name.starts_with("request_") || name.starts_with("cron_")) && is_unused() &&
        (name[0] == 'c' || expand_command(name) != "0"))
      job.unsimulated.push_back(name);
  }

  Macros macros_;
  std::vector<classad::Name> command_names_;
};

}  // namespace

const JobAttribute* JobDescription::find(std::string_view name) const {
  const auto found = std::ranges::find_if(attributes, [&](const JobAttribute& attribute) {
    return absl::EqualsIgnoreCase(attribute.name, {name.data(), name.size()});
  });
  return found == attributes.end() ? nullptr : &*found;
}

JobDescription describe_job(const SubmitCommands& commands) {
  return std::move(SubmitTranslator(commands).job);
}

workload::Submission make_submission(const SubmitCommands& commands, classad::Arena& arena,
                                     classad::Dialect dialect) {
  JobDescription job = describe_job(commands);
  workload::Submission submission;
  submission.unsimulated = std::move(job.unsimulated);
  for (const JobAttribute& attribute : job.attributes) {
    try {
      const classad::Value value =
          classad::to_attribute_value(classad::parse_expression(attribute.text, arena, dialect));
      submission.attributes.set(classad::hash_name(attribute.name), value);
      if (!value.is(classad::Type::kString)) continue;
      // Submit writes this transform itself, in the syntax of the releases that have it.
      if (attribute.name == "TransformBody_RequestMemory")
        submission.on_evict =
            classad::parse_transform(value.get_text(), arena, classad::Dialect::kTightDefault);
      if (value.get_text().contains("$$(")) submission.match_attributes.push_back(attribute.name);
    } catch (const classad::SyntaxError& error) {
      throw sim::InputError(attribute.origin, fmt::format("{}: {}", attribute.command, error.what()));
    }
  }
  return submission;
}

}  // namespace headroom::io
