#include "analysis/check/check.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <ostream>

#include "cli/terminal.h"
#include "io/scenario/group_settings.h"

namespace headroom::cli {
namespace {

using analysis::Finding;
using analysis::Severity;

struct CheckOptions {
  std::vector<std::string> files, overrides;
  std::string release = "25", memory = "128GiB";
  int cpus = 64;
  bool json = false;
};

const char* get_severity_name(Severity severity) {
  return severity == Severity::kError ? "error" : severity == Severity::kWarning ? "warning" : "note";
}

std::string format_json(const analysis::LintResult& result) {
  nlohmann::json json = {{"knobs", nlohmann::json::object()}, {"findings", nlohmann::json::array()}};
  for (const auto& [name, text] : result.knobs) json["knobs"][name] = text ? nlohmann::json(*text) : nullptr;
  if (!result.jobs.empty()) json["jobs"] = result.jobs;
  for (const Finding& finding : result.findings)
    json["findings"].push_back({{"severity", get_severity_name(finding.severity)},
                                {"file", finding.origin.file},
                                {"line", finding.origin.line},
                                {"message", finding.message}});
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string format_text(const analysis::LintResult& result) {
  std::string text;
  for (const std::string& name : result.changed_knobs)
    text += sanitize_for_terminal(name + " = " + result.knobs.at(name).value_or("")) + "\n";
  for (const auto& job : result.jobs) {
    text += text.empty() ? "" : "\n";
    for (const auto& [name, value] : job)
      text += sanitize_for_terminal(fmt::format("{} = {}", name, value)) + "\n";
  }
  text += text.empty() ? "" : "\n";
  for (const Finding& finding : result.findings)
    text += sanitize_for_terminal(fmt::format("{}: {}: {}", finding.origin.to_string(),
                                              get_severity_name(finding.severity), finding.message)) +
            "\n";
  return result.findings.empty() ? text + "No faults found.\n" : text;
}

void run_check_command(const CheckOptions& options, const Console& console) {
  const auto make_option_node = [](const char* name, const std::string& value) {
    io::YamlNode setting = io::YamlNode::make_scalar(value, {});
    setting.key = name;
    return setting;
  };
  const analysis::CheckedMachine machine{
      &io::read_release(make_option_node("--htcondor", options.release)), options.cpus,
      sim::floor_mib(make_option_node("--memory", options.memory).as_memory())};
  const analysis::LintResult result =
      analysis::check_files({options.files.begin(), options.files.end()}, machine, options.overrides);
  console.out << (options.json ? format_json(result) : format_text(result));
  const auto error = std::ranges::find(result.findings, Severity::kError, &Finding::severity);
  if (error != result.findings.end()) throw sim::InputError(error->origin, error->message);
}

}  // namespace

void add_check_command(CLI::App& program, const Console& console) {
  const auto options = std::make_shared<CheckOptions>();
  Command(program, "check",
          "Show the expanded policy of a scenario, configuration or submit file, and report its errors")
      .add_option("FILE", options->files, "Scenarios, submit files, and configuration files or directories")
      .add_flag("--json", options->json, "Print knobs and findings as JSON")
      .add_option("--set", options->overrides, "KEY=VALUE: override a scenario key")
      .add_option("--htcondor", options->release, "The release that bare files are for (default: 25)")
      .add_option("--cpus", options->cpus, "DETECTED_CPUS for bare files (default: 64)")
      .add_option("--memory", options->memory, "DETECTED_MEMORY for bare files (default: 128GiB)")
      .add_example("headroom check /etc/condor/config.d job.sub")
      .set_action([options, &console] { run_check_command(*options, console); });
}

}  // namespace headroom::cli
