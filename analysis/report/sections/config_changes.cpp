#include "analysis/report/sections/config_changes.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/condor/group_macro.h"
#include "io/file/line_reader.h"
#include "io/scenario/config_change.h"
#include "io/text/text.h"

namespace headroom::analysis::report {
namespace {

std::string describe_hosts(const ReportContext& context, const io::ConfigBlock& block) {
  if (block.hosts == io::HostRole::kEveryMachine) return "every machine";
  if (block.hosts == io::HostRole::kAccessPoint) return "the access point and the central manager";
  std::vector<std::string> groups;
  for (const std::string& group : block.groups) groups.push_back(context.anonymizer.anonymize_name(group));
  return groups.empty() ? "the execute points" : "the execute points in " + join_with_and(groups);
}

// One listing for each set of hosts, in order of first appearance.
void add_config_blocks(const ReportContext& context, const CompiledScenario& proposed, Section& section) {
  std::vector<std::pair<std::string, std::string>> listings, macro_aliases;
  for (const io::GroupSettings& group : proposed.scenario.groups)
    macro_aliases.emplace_back(
        io::format_group_macro(group.hardware.name),
        io::format_group_macro(context.anonymizer.anonymize_name(group.hardware.name)));
  const io::ConfigChange change(context.compiled_scenario.scenario, proposed.scenario);
  for (const io::ConfigBlock& block : change.get_blocks()) {
    const std::string hosts = describe_hosts(context, block);
    auto listing = std::ranges::find(listings, hosts, &std::pair<std::string, std::string>::first);
    if (listing == listings.end()) listing = listings.emplace(listing, hosts, "");
    listing->second += absl::StrReplaceAll(block.statements.get_text(), macro_aliases);
  }
  std::string installed = proposed.scenario.installed_config;
  for (const std::filesystem::path& path : proposed.scenario.installed_files)
    if (!std::ranges::contains(context.compiled_scenario.scenario.installed_files, path))
      installed += io::read_text(io::LineReader(path));
  if (!installed.empty())
    listings.emplace_back("every machine", absl::StrReplaceAll(installed, macro_aliases));
  for (const auto& [hosts, lines] : listings)
    section.add_block(Code{"Add to the configuration of " + hosts, context.anonymizer.anonymize_code(lines)});
}

std::string describe_nodes(const condor::Hardware& node) {
  return fmt::format(
      "{} with {}, {} of memory and {} swap, on {} with HTCondor {}", pluralize(node.count, "node"),
      pluralize(node.cpus, "core"), format_value(sim::to_real_mib(node.machine.ram), Unit::kMib),
      node.machine.swap.count > 0 ? format_value(sim::to_real_mib(node.machine.swap), Unit::kMib) + " of"
                                  : "no",
      node.platform->name, node.release->name);
}

std::string describe_pool(const CompiledScenario& compiled_scenario) {
  std::vector<std::string> groups;
  for (const condor::NodeGroup& group : compiled_scenario.built.pool.groups)
    groups.push_back(describe_nodes(group.hardware));
  return fmt::format("{}", fmt::join(groups, "; "));
}

}  // namespace

void add_pool_changes(const ReportContext& context, Section& section) {
  const std::string baseline = describe_pool(context.compiled_scenario),
                    proposed = describe_pool(context.compile_scenario(*context.compared));
  if (proposed != baseline)
    section.add_block(
        Text{fmt::format("This takes a different pool: {}. The baseline has {}.", proposed, baseline)});
}

void add_config_changes(const ReportContext& context, Section& section) {
  const CompiledScenario &baseline = context.compiled_scenario,
                         proposed = context.compile_scenario(*context.compared);
  add_config_blocks(context, proposed, section);
  const auto get_ulimit = [](const CompiledScenario& compiled_scenario) {
    return compiled_scenario.scenario.policy.ulimit.value_or(io::Located<std::string>{}).value;
  };
  if (get_ulimit(proposed) != get_ulimit(baseline) && !get_ulimit(proposed).empty())
    section.add_block(Code{"Add to the script that USER_JOB_WRAPPER names",
                           context.anonymizer.anonymize_code("ulimit " + get_ulimit(proposed))});
  if (const std::filesystem::path& submit = proposed.scenario.workload.files.submit_file;
      !submit.empty() && submit != baseline.scenario.workload.files.submit_file) {
    std::string commands;
    io::LineReader lines(submit);
    for (std::string_view line; lines.read_line(line);)
      if (!io::trim(line).starts_with('#') && !io::to_lower(io::trim(line)).starts_with("queue"))
        commands += context.anonymizer.anonymize_code(line) + "\n";
    section.add_block(Code{"Add to the jobs' submit files", commands});
  }
}

}  // namespace headroom::analysis::report
