#include "io/import/site_config.h"

#include <absl/strings/ascii.h>

#include "io/import/site_pool.h"
#include "io/text/text.h"
#include "io/trace/trace_config.h"
#include "models/classad/evaluator.h"
#include "models/classad/references.h"

namespace headroom::io::trace {
namespace {

std::optional<double> evaluate_knob(const Config& config, const std::string& name) {
  const std::optional<condor::Knob> knob = config.find(name);
  classad::Evaluator evaluator;
  const classad::Expr expr = knob && !knob->is_default
                                 ? evaluator.compile(condor::get_expression_source(name, knob->text))
                                 : nullptr;
  if (!expr) return std::nullopt;
  classad::References references;
  references.add_expression(expr);
  const classad::Value value = evaluator.evaluate(expr, {});
  return references.attributes.empty() && value.is_number() && value.get_number() > 0
             ? std::optional(value.get_number())
             : std::nullopt;
}

bool has_includes(const ConfigFile& file) {
  SourceLines lines(file.text, {}, true);
  while (const std::optional<std::string> line = lines.read_line())
    if (const std::string statement = to_lower(*line);
        statement.starts_with("include") || statement.starts_with("local_config_"))
      return true;
  return false;
}

}  // namespace

SiteConfig::SiteConfig(const Trace& trace)
    : trace_(trace),
      config_(read_config(trace, kPlaceholderMemory)),
      larger_node_config_(read_config(trace, kPlaceholderMemory * 2)) {}

bool SiteConfig::is_set(const std::string& knob) const {
  const std::optional<condor::Knob> found = config_.find(knob);
  if (found) return !found->is_default;
  return config_.get_defaults().contains(knob) && !config_.get_defaults().at(knob).text.empty();
}

std::optional<double> SiteConfig::get_number(const std::string& knob) const {
  return evaluate_knob(config_, knob);
}

bool SiteConfig::has_slot_layout() const {
  return std::ranges::any_of(config_.get_assigned_names(), [&](const std::string& knob) {
    return knob.starts_with("NUM_SLOTS") && get_number(knob);
  });
}

std::optional<double> SiteConfig::get_memory_factor() const {
  const std::optional<double> memory = get_number("MEMORY");
  return memory && memory != evaluate_knob(larger_node_config_, "MEMORY")
             ? std::optional(*memory / kPlaceholderMemory.to_double())
             : std::nullopt;
}

std::optional<double> SiteConfig::compute_advertised_mib(sim::Mib detected) const {
  if (!is_set("MEMORY")) return std::nullopt;
  Config config = config_;
  ConfigWriter writer;
  writer.set_knob("DETECTED_MEMORY", std::to_string(detected.count));
  config.read(writer, {});
  return evaluate_knob(config, "MEMORY").transform([&](double memory) {
    return memory - evaluate_knob(config, "RESERVED_MEMORY").value_or(0);
  });
}

std::vector<std::string> SiteConfig::get_unsimulated_knobs() const {
  std::vector<std::string> names;
  for (const auto& [name, origin] : config_.find_unsimulated_knobs()) names.push_back(name);
  if (std::error_code error; const auto wrapper = config_.find("USER_JOB_WRAPPER", "STARTER")) {
    const std::filesystem::path path = trim(wrapper->text);
    if (!path.is_absolute() || !std::filesystem::is_regular_file(path, error))
      names.emplace_back("USER_JOB_WRAPPER");
  }
  return names;
}

std::vector<ConfigFile> SiteConfig::make_portable_files() const {
  if (std::ranges::any_of(trace_.configs, has_includes))
    return {{"config/site.config",
             "# The knobs of the imported configuration, and of the files that it draws on.\n" +
                 format_all_knobs()}};
  std::vector<ConfigFile> files;
  for (const auto& [path, text] : trace_.configs) {
    std::string name = path == "-" ? "input.config" : path.filename().string();
    std::ranges::replace_if(
        name,
        [](char character) {
          return !absl::ascii_isalnum(character) && character != '.' && character != '-';
        },
        '_');
    while (std::ranges::contains(files, std::filesystem::path("config") / name, &ConfigFile::path))
      name += "_";
    files.push_back({"config/" + name, text});
  }
  return files;
}

std::string SiteConfig::format_all_knobs() const {
  ConfigWriter writer;
  for (const std::string& name : config_.get_assigned_names())
    // DETECTED_* values in a dump apply only to the machine that produced it.
    if (!name.starts_with("LOCAL_CONFIG_") && !name.starts_with("DETECTED_"))
      writer.set_verbatim(name, config_.get_macros().find(name)->text);
  return writer.get_text();
}

}  // namespace headroom::io::trace
