#include "io/import/anonymize_config.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/anonymize/public_words.h"
#include "io/condor/group_macro.h"
#include "io/file/line_reader.h"
#include "io/text/quantities.h"
#include "io/text/text.h"

namespace headroom::io::trace {
namespace {

constexpr std::string_view kWrapperFileName = "job_wrapper.sh";

// Conditionals can test the daemon, the release and the node's size, so each kind of host reads the files
// anew.
Config read_as_host(const std::vector<ConfigFile>& files, const NodeType& type, condor::KnobRole role) {
  Config config(type.get_release(), static_cast<int>(type.cpus), sim::Mib{type.memory_mib + type.system_mib});
  config.set_daemon_role(role);
  if (role == condor::KnobRole::kExecute) config.define_macro(format_group_macro(type.name));
  for (const auto& [path, text] : files) config.read(SourceLines(text, {path.string(), 1}, false));
  return config;
}

std::string extract_ulimit_lines(const std::filesystem::path& script) {
  std::string text = "#!/bin/sh\n# Only the ulimit commands of the site's USER_JOB_WRAPPER.\n";
  LineReader lines(script);
  for (std::string_view line; lines.read_line(line);) {
    if (!trim(line).starts_with("ulimit ")) continue;
    text += "ulimit";
    for (const std::string& word : split(trim(line.substr(0, line.find_first_of("#;"))).substr(6), " \t")) {
      const bool is_option = word.starts_with('-') && word.size() <= 3;
      text += " " + (is_option || word == "unlimited" || parse_mib(word) ? word : "omitted");
    }
    text += '\n';
  }
  return text;
}

// `names` is the value of a knob that lists groups, rules or transforms, or one of its items.
std::string replace_name_list(const SimulatedKnob& knob, const std::string& names, Anonymizer& anonymizer) {
  std::vector<std::string> items = split(names, ", \t\n");
  for (std::string& item : items) {
    const bool is_public = (knob.prefix.starts_with("JOB_TRANSFORM_") && is_generated_name(item)) ||
                           (knob.prefix == "BASE_CGROUP" && item == "htcondor");
    if (!is_public) item = anonymizer.replace_words(item);
  }
  return fmt::format("{}", fmt::join(items, ", "));
}

std::string replace_knob_name(const SimulatedKnob& knob, Anonymizer& anonymizer) {
  return knob.site_name.empty()
             ? anonymizer.replace_identifier(knob.prefix)
             : knob.prefix + replace_name_list(knob, knob.site_name, anonymizer) + knob.suffix;
}

void write_knobs(const std::vector<SimulatedKnob>& knobs, Anonymizer& anonymizer, ConfigWriter& writer) {
  for (const SimulatedKnob& knob : knobs) {
    std::string name = (knob.daemon.empty() ? "" : knob.daemon + ".") + replace_knob_name(knob, anonymizer);

    const std::string value = knob.syntax == SimulatedKnob::Syntax::kNames
                                  ? replace_name_list(knob, knob.value, anonymizer)
                                  : anonymizer.replace_code(knob.value, name);
    if (knob.is_indirect_default) {
      writer.set_knob(name, "$(SITE_" + name + ")");
      name.insert(0, "SITE_");
    }
    writer.set_verbatim(name, value);
  }
}

}  // namespace

ConfigAnonymizer::ConfigAnonymizer(const Trace& trace, const SiteConfig& config,
                                   const std::vector<NodeType>& node_types)
    : other_knobs_(get_simulated_knobs(config.get_config(), infer_release(trace))) {
  const std::vector<ConfigFile> files = config.make_portable_files();
  const auto read_knobs = [&](const NodeType& type, condor::KnobRole role) {
    return get_simulated_knobs(read_as_host(files, type, role), type.get_release());
  };
  for (const NodeType& type : node_types)
    group_knobs_.push_back(read_knobs(type, condor::KnobRole::kExecute));
  NodeType access_point = node_types.front();
  if (!trace.releases.empty()) access_point.release = infer_release(trace).name;
  central_knobs_ = read_knobs(access_point, condor::KnobRole::kCentral);

  std::vector<Knobs*> hosts = {&central_knobs_, &other_knobs_};
  for (Knobs& knobs : group_knobs_) hosts.push_back(&knobs);
  std::set<SimulatedKnob> common(std::from_range, other_knobs_);
  for (const Knobs* knobs : hosts) {
    const std::set<SimulatedKnob> own(std::from_range, *knobs);
    std::erase_if(common, [&](const SimulatedKnob& knob) { return !own.contains(knob); });
  }
  for (Knobs* knobs : hosts)
    std::erase_if(*knobs, [&](const SimulatedKnob& knob) { return common.contains(knob); });
  common_knobs_.assign_range(common);

  unsimulated_names_.insert_range(config.get_unsimulated_knobs());
  if (const auto script = config.get_config().find("USER_JOB_WRAPPER", "STARTER");
      script && !unsimulated_names_.contains("USER_JOB_WRAPPER"))
    wrapper_ = {std::filesystem::path("config") / kWrapperFileName, extract_ulimit_lines(trim(script->text))};
}

void ConfigAnonymizer::add_names(Anonymizer& anonymizer) const {
  for (const Knobs* knobs : {&common_knobs_, &central_knobs_})
    for (const SimulatedKnob& knob : *knobs) {
      if (knob.prefix == "GROUP_NAMES")
        for (const std::string& group : split(knob.value, ", \t\n")) {
          anonymizer.add_private_name(group);
          for (const char* attribute : {"SubmitterGroup", "RemoteGroup"})
            anonymizer.add_attribute_value(attribute, to_lower(group),
                                           anonymizer.replace_words(to_lower(group)));
        }
      if (knob.prefix == "SYSTEM_PERIODIC_HOLD_NAMES")
        for (const std::string& rule : split(knob.value, ", \t\n"))
          anonymizer.add_attribute_value("HoldReason", "SYSTEM_PERIODIC_HOLD_" + rule,
                                         "SYSTEM_PERIODIC_HOLD_" + anonymizer.replace_words(rule));
    }
}

ConfigWriter ConfigAnonymizer::write_config(Anonymizer& anonymizer,
                                            const std::vector<std::string>& group_names) const {
  ConfigWriter writer;
  write_knobs(common_knobs_, anonymizer, writer);
  bool has_branch = false;
  const auto add_branch = [&](const std::string& condition, const Knobs& knobs) {
    if (knobs == other_knobs_) return;
    writer.add_statement((std::exchange(has_branch, true) ? "elif " : "if ") + condition);
    write_knobs(knobs, anonymizer, writer);
  };
  add_branch("! $(IsStartd)", central_knobs_);
  for (size_t index = 0; index < group_knobs_.size(); ++index)
    add_branch("defined " + format_group_macro(group_names[index]), group_knobs_[index]);
  if (has_branch) {
    writer.add_statement("else");
    write_knobs(other_knobs_, anonymizer, writer);
    writer.add_statement("endif");
  }
  if (wrapper_) writer.set_knob("USER_JOB_WRAPPER", kWrapperFileName);
  if (!unsimulated_names_.empty()) {
    writer.add_blank_line();
    writer.add_comment("The site sets these too. They are not simulated, so their values are omitted.");
  }
  for (const std::string& name : unsimulated_names_)
    name.contains(':') ? writer.add_statement("use " + name)
                       : writer.set_knob(anonymizer.replace_identifier(name), "omitted");
  return writer;
}

}  // namespace headroom::io::trace
