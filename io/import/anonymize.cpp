#include "io/import/anonymize.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/import/anonymize_config.h"
#include "io/import/anonymize_jobs.h"

namespace headroom::io::trace {
namespace {

constexpr std::string_view kConfigHeader =
    "Written by `headroom import --anonymize`: the simulated knobs, with macros substituted and names "
    "replaced.\n"
    "It is for simulation only. Do not install it.";

std::vector<NodeType> get_node_types(Trace& trace, const SiteConfig& config) {
  constexpr double kTypicalRequestMib = 2048;
  std::string basis;
  return trace.nodes.empty() ? std::vector{propose_pool(trace, config, kTypicalRequestMib, basis)}
                             : group_recorded_nodes(trace, config);
}

// The names that `types` have in `renamed_types`, which are the same nodes after anonymization.
std::vector<std::string> get_renamed_groups(const std::vector<NodeType>& types,
                                            const std::vector<NodeType>& renamed_types) {
  std::vector<std::string> names;
  for (NodeType type : types)
    for (const NodeType& renamed : renamed_types)
      if (type.name = renamed.name; type == renamed) names.push_back(renamed.name);
  return names;
}

// The simulator names nodes after their group, and slots after their node.
void add_node_values(const std::vector<NodeType>& types, const std::vector<std::string>& group_names,
                     bool defines_slot_layout, Anonymizer& anonymizer) {
  constexpr int64_t kMaxSlotNameCount = 100'000;
  for (size_t index = 0; index < types.size(); ++index) {
    const NodeType& type = types[index];
    const int64_t slot_count =
        std::min(defines_slot_layout ? type.cpus : type.static_slots, kMaxSlotNameCount / type.count);
    for (int64_t node = 1; node <= type.count; ++node) {
      const std::string suffix = type.count == 1 ? "" : std::to_string(node);
      const std::string machine = type.name + suffix, replacement = group_names[index] + suffix;
      anonymizer.add_attribute_value("Machine", machine, replacement);
      for (int64_t slot = 1; slot <= std::max<int64_t>(1, slot_count); ++slot)
        anonymizer.add_attribute_value("Name", fmt::format("slot{}@{}", slot, machine),
                                       fmt::format("slot{}@{}", slot, replacement));
    }
  }
}

void rename_nodes(Trace& trace, Anonymizer& anonymizer) {
  absl::flat_hash_map<std::string, std::string_view> new_names;
  for (const auto& [machine, node] : std::exchange(trace.nodes, {})) {
    const std::string_view name = new_names[machine] = trace.intern_string(anonymizer.replace_words(machine));
    trace.nodes.emplace(name, node);
  }
  for (JobRecord& job : trace.jobs) {
    const auto found = new_names.find(std::string(job.node));
    job.node = found == new_names.end() ? "" : found->second;
  }
}

// Notes quote the names of jobs' own attributes, as in `+ProjectName`.
void replace_notes(Trace& trace, Anonymizer& anonymizer) {
  std::map<std::string, int64_t> replaced_notes;
  for (const std::string& command : std::exchange(trace.dropped_commands, {}))
    if (command.starts_with('+'))
      replaced_notes[format_dropped_command_note(anonymizer.replace_code(command))] +=
          trace.notes.extract(format_dropped_command_note(command)).mapped();
  trace.notes.merge(replaced_notes);
  for (auto& [reason, skipped] : trace.skipped) skipped.first.clear();
}

}  // namespace

std::vector<ConfigFile> anonymize(Trace& trace) {
  for (JobRecord& job : trace.jobs)
    if (job.owner.empty()) job.owner = "user";
  const SiteConfig config(trace);
  for (const condor::Warning& warning : config.get_config().collect_warnings())
    trace.warnings.push_back(warning.location.to_string() + ": " + warning.message);
  const std::vector<NodeType> types = get_node_types(trace, config);
  const ConfigAnonymizer config_anonymizer(trace, config, types);

  // The first pass only collects the words.
  Anonymizer anonymizer;
  add_job_names(trace, anonymizer);
  for (const auto& [machine, node] : trace.nodes) {
    anonymizer.add_private_name(machine.substr(0, machine.find('.')));
    anonymizer.replace_words(machine);
  }
  config_anonymizer.add_names(anonymizer);
  JobReplacements(trace, anonymizer).replace_commands(trace);
  config_anonymizer.write_config(anonymizer, get_renamed_groups(types, types));
  anonymizer.finish_first_pass();

  rename_nodes(trace, anonymizer);
  const std::vector<NodeType> renamed_types = get_node_types(trace, config);
  const std::vector<std::string> group_names = get_renamed_groups(types, renamed_types);
  if (!std::ranges::equal(group_names, renamed_types, {}, {}, &NodeType::name))
    anonymizer.add_limitation("the pool",
                              "lists its node groups in another order, so matches may tie differently");
  add_node_values(types, group_names, config.has_slot_layout(), anonymizer);
  config_anonymizer.add_names(anonymizer);
  JobReplacements jobs(trace, anonymizer);
  jobs.replace_commands(trace);
  const ConfigWriter knobs = config_anonymizer.write_config(anonymizer, group_names);
  jobs.apply(trace);
  replace_notes(trace, anonymizer);
  trace.old_default_request = anonymizer.replace_code(trace.old_default_request);

  ConfigWriter writer;
  writer.add_comment(kConfigHeader);
  for (const std::string& limitation : anonymizer.get_limitations()) {
    trace.warnings.push_back("--anonymize may change the results: " + limitation);
    writer.add_comment("Results may differ from the site's: " + limitation);
  }
  writer.add_blank_line();
  writer.append(knobs);
  if (trace.configs.empty()) return {};
  std::vector<ConfigFile> files = {{"config/site.config", writer.get_text()}};
  trace.configs = {{"<anonymized configuration>", files[0].text}};
  if (const std::optional<ConfigFile>& wrapper = config_anonymizer.get_wrapper()) files.push_back(*wrapper);
  return files;
}

}  // namespace headroom::io::trace
