#include "io/scenario/pool_builder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/file/input_tracker.h"
#include "io/file/line_reader.h"
#include "io/scenario/policy_expansion.h"
#include "io/scenario/user_settings.h"
#include "io/text/quantities.h"
#include "io/text/text.h"

namespace headroom::io {
namespace {

// `options` are those of one `ulimit` command.
void apply_ulimit(std::string_view options, const sim::SourceLocation& origin, condor::Hardware& hardware,
                  std::vector<condor::Warning>& warnings) {
  const std::vector<std::string> words = split(options.substr(0, options.find_first_of("#;")), " \t");
  for (size_t i = 0; i < words.size(); ++i) {
    const char option = words[i].starts_with('-') ? words[i].back() : '\0';
    if (option != 'd' && option != 'v' && option != 'm') continue;
    const std::string amount = i + 1 < words.size() ? words[i + 1] : "";
    if (amount == "unlimited") continue;
    const auto mib = parse_mib(amount, 1.0 / 1024);
    if (!mib || *mib > 1e9)
      throw sim::InputError(
          origin, fmt::format("`ulimit -{}` needs a plain number of KiB, not `{}`; give one in policy.ulimit",
                              option, amount));
    if (option == 'm') warnings.push_back({origin, "`ulimit -m` has no effect on Linux"});
    if (option == 'd' && !hardware.machine.version.data_limit_counts_mappings)
      warnings.push_back(
          {origin, fmt::format("`ulimit -d` has no effect on {}: that kernel does not count mmap",
                               hardware.platform->name)});
    if (option != 'm')
      (option == 'd' ? hardware.data_limit : hardware.address_space_limit) = sim::mib_to_kib(*mib);
  }
}

class PoolBuilder {
 public:
  PoolBuilder(const Scenario& scenario, LayeredConfigs layered) : scenario_(scenario) {
    built.configs = std::move(layered.configs);
    built.warnings = std::move(layered.warnings);
    int64_t slots = 0;
    for (const GroupSettings& group : scenario.groups) {
      add_group(group);
      slots += group.hardware.count * std::ssize(built.pool.groups.back().slots);
      if (slots > limits::kMaxSlotCount)
        throw sim::InputError(
            group.origin,
            fmt::format("the pool has more than {} slots; lower `count` or `slots`", limits::kMaxSlotCount));
    }
    add_central_services();
    built.pool.users = read_user_config(scenario.users, built.pool.arena);
    built.pool.behaviour = scenario.workload.behaviour;
  }

  BuiltPool built;

 private:
  void read_installed_config(Config& config) const {
    config.read_files(scenario_.installed_files);
    config.read(SourceLines(scenario_.installed_config, {kGeneratedConfigName, 1}, false));
  }

  // A transform that something other than `site_files` has redefined is new to the jobs.
  void skip_applied_transforms(Config& config, const std::vector<std::filesystem::path>& site_files) const {
    const std::optional<condor::Knob> list = config.find("JOB_TRANSFORM_NAMES", "SCHEDD");
    if (!list || scenario_.replay.skipped_transforms.empty()) return;
    std::vector<std::string> names = split(list->text, ", \t\n");
    std::erase_if(names, [&](const std::string& name) {
      const Macros::Definition* definition = config.get_macros().find("JOB_TRANSFORM_" + name, "SCHEDD");
      return std::ranges::contains(scenario_.replay.skipped_transforms, to_upper(name)) &&
             (!definition ||
              std::ranges::contains(site_files, std::filesystem::path(definition->origin.file)));
    });
    ConfigWriter writer;
    writer.set_knob(config.get_macros().find("SCHEDD.JOB_TRANSFORM_NAMES") ? "SCHEDD.JOB_TRANSFORM_NAMES"
                                                                           : "JOB_TRANSFORM_NAMES",
                    fmt::format("{}", fmt::join(names, " ")));
    config.read(writer, list->location);
  }

  static bool is_ignored(const PolicySettings& policy, const std::string& name) {
    return std::ranges::contains(policy.ignored_knobs, name);
  }

  void check_config(const Config& config, const PolicySettings& group_policy) {
    for (const auto& [name, origin] : config.find_unsimulated_knobs())
      if (!is_ignored(scenario_.policy, name) && !is_ignored(group_policy, name))
        throw sim::InputError(origin, format_unsimulated_error(name));
    std::ranges::copy(config.collect_warnings(), std::back_inserter(built.warnings));
  }

  void add_group(const GroupSettings& group) {
    condor::Hardware hardware = group.hardware;
    hardware.machine.version = hardware.platform->kernel;
    hardware.machine.working_set_period = scenario_.workload.working_set_period;
    Config& config = built.configs[built.pool.groups.size()];
    update_execute_point_rules(config, {}, scenario_.policy, hardware);
    read_installed_config(config);
    read_wrapper(config, group.policy, hardware);
    check_config(config, group.policy);
    built.pool.groups.push_back(condor::make_node_group(hardware, config, built.pool.arena, built.warnings));
  }

  // Parses the `ulimit` lines of USER_JOB_WRAPPER without executing it.
  void read_wrapper(const Config& config, const PolicySettings& group_policy, condor::Hardware& hardware) {
    const std::string knob = "USER_JOB_WRAPPER";
    if (const auto& key = group_policy.ulimit ? group_policy.ulimit : scenario_.policy.ulimit) {
      if (key->value.find_first_of("dvm") == std::string::npos || !key->value.contains('-'))
        throw sim::InputError(key->origin,
                              "`ulimit` takes the command's options, such as `-d 1000000` or `-v 4000000`");
      return apply_ulimit(key->value, key->origin, hardware, built.warnings);
    }
    const auto wrapper = config.find(knob, "STARTER");
    if (!wrapper || is_ignored(scenario_.policy, knob) || is_ignored(group_policy, knob)) return;
    const std::filesystem::path path = scenario_.inputs->resolve_path(
        std::filesystem::path(wrapper->location.file).parent_path(), trim(wrapper->text));
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
      throw sim::InputError(
          wrapper->location,
          fmt::format(
              "{} names `{}`, which is not here. Give its limits as policy.ulimit or, if it sets none, "
              "list {} under policy.ignore",
              knob, wrapper->text, knob));
    LineReader lines = scenario_.inputs->open_file(path);
    for (std::string_view line; lines.read_line(line);) {
      if (trim(line).starts_with("ulimit "))
        apply_ulimit(line, lines.get_location(), hardware, built.warnings);
      if (line.starts_with("#!") && line.contains("ulimit"))
        built.warnings.push_back(
            {lines.get_location(), "the wrapper is all on its `#!` line, so its `ulimit` never runs"});
    }
  }

  void add_central_services() {
    condor::Pool& pool = built.pool;
    const condor::Release& release = *scenario_.release;
    Config& config = built.configs.back();
    const std::vector<std::filesystem::path> site_files = config.get_read_files();
    // The rules need not parse transforms that are skipped, but an installed file may list those again.
    skip_applied_transforms(config, site_files);
    update_access_point_rules(config, {}, scenario_.policy, release, pool.groups);
    read_installed_config(config);
    skip_applied_transforms(config, site_files);
    check_config(config, scenario_.policy);
    pool.schedd = condor::read_schedd_policy(config, release, pool.arena, built.warnings);
    pool.negotiator =
        condor::read_negotiator_policy({config, "NEGOTIATOR", pool.arena, release.get_dialect()});
    pool.defrag =
        condor::read_defrag_policy({config, "DEFRAG", pool.arena, release.get_dialect()}, built.warnings);
  }

  const Scenario& scenario_;
};

}  // namespace

BuiltPool build_pool(const Scenario& scenario) { return build_pool(scenario, layer_configs(scenario)); }

BuiltPool build_pool(const Scenario& scenario, LayeredConfigs layered) {
  return std::move(PoolBuilder(scenario, std::move(layered)).built);
}

std::string format_unsimulated_error(const std::string& name) {
  return fmt::format(
      "{0} bears on scheduling or memory, but is not simulated. To run without it, add `ignore: [{0}]` to "
      "`policy`",
      name);
}

}  // namespace headroom::io
