#include "io/condor/config.h"

#include <fmt/format.h>

#include "io/condor/templates.h"
#include "io/file/input_tracker.h"
#include "io/file/limits.h"
#include "io/file/line_reader.h"
#include "io/text/text.h"

namespace headroom::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDaemonTests[] = {"ISSTARTD", "ISSTARTER", "ISSCHEDD", "ISSHADOW", "ISNEGOTIATOR"};
constexpr size_t kExecuteDaemonCount = 2;

// HTCondor defines these on the real machine.
constexpr const char* kMachineMacros[] = {"FULL_HOSTNAME", "HOSTNAME", "IP_ADDRESS",
                                          "SUBSYSTEM",     "OPSYS",    "ARCH"};

// Whether `path` is condor_config_val output, which already includes the local configuration files.
bool is_tool_output(const fs::path& path) {
  const LineReader lines(path);
  const std::string_view start = lines.peek_buffer().substr(0, 400);
  return start.contains("# Configuration from ") || start.contains("# condor_config_val");
}

std::string remove_whitespace(std::string_view text) {
  std::string packed = to_lower(text);
  std::erase_if(packed, [](char character) { return character == ' ' || character == '\t'; });
  return packed;
}

// Whether `name` is within one or two edits of `knob`, or omits one of its words.
bool is_misspelling_of(const std::string& name, const std::string& knob) {
  if (name.size() < 8 || name.size() > knob.size() + 2) return false;
  if (knob.size() <= name.size() + 2) return is_within_edit_distance(name, knob, knob.size() > 14 ? 2 : 1);
  if (name[0] != knob[0]) return false;
  const std::vector<std::string> words = split(knob, "_");
  for (size_t omitted_index = 1; words.size() > 3 && omitted_index < words.size(); ++omitted_index) {
    std::vector<std::string> rest = words;
    rest.erase(rest.begin() + static_cast<ptrdiff_t>(omitted_index));
    if (rest == split(name, "_")) return true;
  }
  return false;
}

}  // namespace

bool is_excluded_file_name(const std::string& name) {
  constexpr std::string_view kExcludedSuffixes[] = {
      "~", ".rpmsave", ".rpmnew", ".dpkg-old", ".dpkg-dist", ".cfsaved", ".sh", ".py", ".pl"};
  return name.starts_with('.') || name.starts_with('#') ||
         std::ranges::any_of(kExcludedSuffixes,
                             [&](std::string_view suffix) { return name.ends_with(suffix); });
}

Config::Config(const condor::Release& release, int detected_cpus, sim::Mib detected_memory,
               std::shared_ptr<InputTracker> inputs)
    : version_(release.version), inputs_(std::move(inputs)) {
  for (const condor::KnobDefault& knob : condor::get_knob_defaults(release)) {
    defaults_.emplace(knob.name, knob);
    if (!knob.text.empty()) macros_.set(knob.name, std::string(knob.text), {});
  }
  for (const char* name :
       {"DETECTED_CPUS", "DETECTED_CPUS_LIMIT", "DETECTED_CORES", "DETECTED_PHYSICAL_CPUS"})
    macros_.set(name, std::to_string(detected_cpus), {});
  macros_.set("DETECTED_MEMORY", std::to_string(detected_memory.count), {});
  for (const std::string_view test : kDaemonTests) macros_.set(test, "true", {});
}

void Config::set_daemon_role(condor::KnobRole role) {
  for (size_t i = 0; i < std::size(kDaemonTests); ++i)
    if ((i < kExecuteDaemonCount) != (role == condor::KnobRole::kExecute))
      macros_.set(kDaemonTests[i], "false", {});
}

StatementReader Config::make_reader() {
  StatementReader statements(macros_, version_, usage_, *inputs_);
  statements.on_assignment = [this](const std::string& name, const std::string& text,
                                    const sim::SourceLocation& origin) { assign_knob(name, text, origin); };
  statements.on_directive = [this](const std::string& word, const std::string& rest, SourceLines& lines) {
    if (word == "use" || word == "@use") return use_templates(rest, lines.get_location()), true;
    if (!rest.starts_with("+=")) return false;
    const std::string name = to_upper(macros_.expand(word, lines.get_location()));
    reading_warnings_.push_back(
        {lines.get_location(),
         fmt::format("HTCondor reads `+=` as `=`, so the earlier value is lost; to add to "
                     "it, write `{0} = $({0}) ...`",
                     name)});
    return assign_knob(name, std::string(trim(std::string_view(rest).substr(2))), lines.get_location()), true;
  };
  return statements;
}

void Config::assign_knob(const std::string& name, const std::string& text,
                         const sim::SourceLocation& origin) {
  const std::string key = to_upper(name);
  // Ignore DETECTED_* in a dump: each node group has its own values.
  if (is_reading_dump_ && key.starts_with("DETECTED_") && macros_.find(key)) return;
  if (is_reading_dump_) dumped_.insert(key);
  assigned_.insert(key);
  // HTCondor keeps the default's spelling when a boolean knob is set to its default.
  const auto entry = defaults_.find(key);
  const bool is_default_boolean = entry != defaults_.end() &&
                                  (to_lower(text) == "true" || to_lower(text) == "false") &&
                                  to_lower(entry->second.text) == to_lower(text);
  macros_.set(key, is_default_boolean ? std::string(entry->second.text) : text, origin);
}

void Config::use_templates(const std::string& rest, const sim::SourceLocation& origin) {
  const size_t colon = rest.find(':');
  if (colon == std::string::npos) throw sim::InputError(origin, "write `use CATEGORY : Template`");
  const std::string category = to_upper(trim(macros_.expand(rest.substr(0, colon), origin)));
  for (const std::string& item : split_outside_brackets(rest.substr(colon + 1), ',')) {
    const size_t open = item.find('('),
                 close = open == std::string::npos ? open : find_closing_parenthesis(item, open);
    if (open != std::string::npos && close == std::string::npos)
      throw sim::InputError(origin, "the template's `(` is never closed");
    const std::vector<std::string> arguments =
        split_outside_brackets(open == close ? "" : item.substr(open + 1, close - open - 1), ',');
    for (const std::string& name : split(to_upper(macros_.expand(item.substr(0, open), origin)), " \t")) {
      if (const auto text = expand_template(category, name, arguments, origin)) {
        read(SourceLines(*text, origin, true));
      } else {
        unsimulated_templates_.emplace(fmt::format("{}:{}", category, name), origin);
      }
    }
  }
}

void Config::read(SourceLines lines, const fs::path& directory) {
  make_reader().read(std::move(lines), directory);
}

void Config::read_path(const fs::path& path) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error))
    if (entry.is_regular_file() && !is_excluded_file_name(entry.path().filename().string()))
      files.push_back(entry.path());
  if (error) files.push_back(path);
  std::ranges::sort(files);
  for (const fs::path& file : files) {
    reject_pipe_or_device(file, {file.string()});
    files_read_.push_back(file);
    if (error && LineReader(file).peek_buffer().empty())
      reading_warnings_.push_back({{file.string()}, "this configuration file is empty"});
    is_reading_dump_ = is_tool_output(file);
    make_reader().read_file(file, {file.string()});
    is_reading_dump_ = false;
  }
}

void Config::read_files(const std::vector<fs::path>& paths) {
  for (const fs::path& path : paths) {
    read_path(path);
    if (fs::is_regular_file(path) && !is_tool_output(path)) read_local_files(path, paths);
  }
}

void Config::read_local_files(const fs::path& main_file, const std::vector<fs::path>& listed) {
  for (const char* knob : {"LOCAL_CONFIG_DIR", "LOCAL_CONFIG_FILE"}) {
    const std::optional<condor::Knob> local = find(knob);
    if (!local || local->location.file != main_file.string()) continue;
    if (trim(local->text).ends_with('|'))
      throw sim::InputError(
          local->location,
          fmt::format("{} runs a command, which Headroom never does; list its saved output instead", knob));
    for (const std::string& name : split(local->text, ", \t")) {
      const fs::path path = inputs_->resolve_path(main_file.parent_path(), name);
      // A path in `listed` with the same file name replaces the original.
      if (std::ranges::any_of(listed, [&](const fs::path& other) {
            return (other / "").parent_path().filename() == (path / "").parent_path().filename();
          }))
        continue;
      if (std::error_code ignored; fs::exists(path, ignored)) {
        reject_pipe_or_device(path, local->location);
        read_path(path);
      } else {
        reading_warnings_.push_back(
            {local->location,
             fmt::format("{} names `{}`, which is not here; if it holds policy, list a copy of it too", knob,
                         name)});
      }
    }
  }
}

std::optional<condor::Knob> Config::find(const std::string& name, const std::string& daemon) const {
  const Macros::Definition* definition = macros_.find(name, daemon);
  if (!definition) return std::nullopt;
  std::string text = macros_.expand(definition->text, definition->origin, daemon);
  if (trim(text).empty()) return std::nullopt;
  const std::string key = to_upper(name);
  const auto entry = defaults_.find(key.substr(key.find('.') + 1));
  const bool is_default = entry != defaults_.end() &&
                          remove_whitespace(entry->second.text) == remove_whitespace(definition->text);
  return condor::Knob{std::move(text), definition->origin, is_default};
}

std::string Config::get_unexpanded(std::string_view name) const {
  const Macros::Definition* definition = macros_.find(name);
  return std::string(definition ? trim(definition->text) : "");
}

void Config::check_expansion_cost() const {
  size_t cost_bytes = 0;
  for (const std::string& name : assigned_)
    if (const Macros::Definition& knob = *macros_.find(name);
        (cost_bytes += macros_.compute_expansion_cost(knob)) > limits::kMaxListingBytes)
      throw sim::InputError(knob.origin, fmt::format("expanding all the knobs processes more than {} MiB "
                                                     "of text; look for a macro that repeats another",
                                                     limits::kMaxListingBytes >> 20));
}

void Config::add_machine_macro_warnings(const std::string& name, std::vector<condor::Warning>& found) const {
  const Macros::Definition& knob = *macros_.find(name);
  for (const std::string macro : kMachineMacros)
    if (!macros_.find(macro) && to_upper(knob.text).find("$(" + macro + ")") != std::string::npos)
      found.push_back(
          {knob.origin,
           fmt::format("{} uses $({}), which is empty here; define it in policy.config", name, macro)});
}

std::vector<condor::Warning> Config::collect_warnings() const {
  std::vector<condor::Warning> found = reading_warnings_;
  for (const std::string& name : assigned_) {
    const std::string unprefixed_name = name.substr(name.find('.') + 1);
    if (const auto entry = defaults_.find(unprefixed_name);
        entry != defaults_.end() && entry->second.role <= condor::KnobRole::kCentral)
      add_machine_macro_warnings(name, found);
    if (defaults_.contains(unprefixed_name) || dumped_.contains(name)) continue;
    const auto similar_knob = std::ranges::find_if(defaults_, [&](const auto& entry) {
      return entry.second.role <= condor::KnobRole::kCentral &&
             is_misspelling_of(unprefixed_name, entry.first);
    });
    if (similar_knob == defaults_.end()) continue;
    const auto has_reference = [&](const auto& other) {
      return to_upper(other.second.text).find(unprefixed_name) != std::string::npos;
    };
    if (std::ranges::none_of(macros_.get_definitions(), has_reference))
      found.push_back({macros_.find(name)->origin,
                       fmt::format("{} is not a knob, and nothing refers to it; did you mean {}?", name,
                                   similar_knob->first)});
  }
  return found;
}

std::map<std::string, sim::SourceLocation> Config::find_unsimulated_knobs() const {
  std::map<std::string, sim::SourceLocation> found = unsimulated_templates_;
  for (const std::string& name : assigned_) {
    const std::string unprefixed_name = name.substr(name.find('.') + 1);
    const auto entry = defaults_.find(unprefixed_name);
    if (entry == defaults_.end() ? !condor::is_in_unsimulated_family(unprefixed_name)
                                 : entry->second.role != condor::KnobRole::kUnsimulated)
      continue;
    const auto knob = find(name);
    // Setting a knob to false has no effect if it is disabled by default.
    if (knob && !knob->is_default && !(entry == defaults_.end() && to_lower(knob->text) == "false"))
      found.emplace(unprefixed_name, knob->location);
  }
  return found;
}

}  // namespace headroom::io
