#include "analysis/backtest/replay_scenario.h"

#include <ranges>

#include "analysis/backtest/replay_observer.h"
#include "io/file/digest.h"
#include "io/import/import_snapshot.h"

namespace headroom::analysis {
namespace {

namespace fs = std::filesystem;
using io::YamlNode;
using KeyList = std::initializer_list<std::string_view>;

void erase_keys(YamlNode& map, KeyList keys) {
  for (const std::string_view key : keys)
    std::erase_if(map.children, [&](const YamlNode& entry) { return io::is_same_key(entry.key, key); });
}

void copy_keys(const YamlNode& source, KeyList keys, YamlNode& target) {
  for (const std::string_view key : keys) {
    const auto has_key = [&](const YamlNode& entry) { return io::is_same_key(entry.key, key); };
    const auto source_entry = std::ranges::find_if(source.children, has_key);
    const auto target_entry = std::ranges::find_if(target.children, has_key);
    if (source_entry == source.children.end()) {
      erase_keys(target, {key});
    } else if (target_entry == target.children.end()) {
      target.children.push_back(*source_entry);
    } else {
      *target_entry = *source_entry;
    }
  }
}

YamlNode& get_required_node(YamlNode& root, const std::string& key) {
  for (YamlNode& entry : root.children)
    if (io::is_same_key(entry.key, key)) return entry;
  root.throw_error("lacks the required key `" + key + "`");
}

// `replay` has the assumptions of `import`, so an edit there is a correction and not a what-if.
void copy_replay_sections(const YamlNode& baseline, YamlNode& root) {
  copy_keys(baseline, {"replay"}, root);
  for (auto [index, group] : std::views::enumerate(get_required_node(root, "pool").children))
    for (const auto [baseline_index, baseline_group] :
         std::views::enumerate(baseline.find("pool")->get_items()))
      if (io::get_group_name(group, index) == io::get_group_name(baseline_group, baseline_index))
        copy_keys(baseline_group, {"replay"}, group);
}

// Removes the keys that cannot affect replication 1.
YamlNode strip_analysis_keys(YamlNode root) {
  erase_keys(root, {"name", "search", "target", "budget", "goal", "limits", "growth", "replications",
                    "precision", "max_replications"});
  return root;
}

// Removes the keys that replace the recorded work, or add a proposed change.
void strip_what_if_keys(YamlNode& root) {
  erase_keys(root, {"until", "requests", "install"});
  erase_keys(get_required_node(root, "workload"), {"load"});
}

bool are_equal_trees(const YamlNode& a, const YamlNode& b) {
  return a.kind == b.kind && a.key == b.key && a.scalar == b.scalar &&
         (a.scalar.empty() ||
          (a.directory / a.scalar).lexically_normal() == (b.directory / b.scalar).lexically_normal()) &&
         std::ranges::equal(a.children, b.children, are_equal_trees);
}

YamlNode load_first_variant(const fs::path& path, const Experiment& experiment) {
  const io::ScenarioFile file(path, {}, experiment.get_file().get_inputs());
  return strip_analysis_keys(file.apply_overrides(file.get_variants().front().overrides));
}

// A relative path in the snapshot means the snapshot's copy if there is one, and else the site's file.
void resolve_snapshot_paths(YamlNode& node, const fs::path& snapshot_directory, bool uses_copies) {
  std::error_code ignored;
  const bool has_copy =
      uses_copies && !node.scalar.empty() && fs::exists(snapshot_directory / node.scalar, ignored);
  node.directory = has_copy ? snapshot_directory : snapshot_directory.parent_path();
  for (YamlNode& child : node.children) resolve_snapshot_paths(child, snapshot_directory, uses_copies);
}

// Scenario files are excluded: the caller compares them as trees.
bool are_copies_current(const fs::path& snapshot_directory) {
  return std::ranges::all_of(
      fs::recursive_directory_iterator(snapshot_directory), [&](const fs::directory_entry& entry) {
        const fs::path site_file =
            snapshot_directory.parent_path() / entry.path().lexically_relative(snapshot_directory);
        return entry.is_directory() || entry.path().extension() == ".yaml" ||
               io::compute_file_digest(entry.path()) == io::compute_file_digest(site_file);
      });
}

// Not Experiment::compile_scenario, which would repeat each of the baseline's warnings for the snapshot's
// files.
CompiledScenario compile_scenario(const YamlNode& root, const Experiment& experiment) {
  io::Scenario scenario = io::read_scenario(root, experiment.get_file().get_inputs());
  io::BuiltPool pool = io::build_pool(scenario);
  return {std::move(scenario), std::move(pool)};
}

std::optional<ReplayScenario> load_snapshot(const fs::path& job_file, const Experiment& experiment,
                                            const YamlNode& baseline) {
  const fs::path directory = job_file.parent_path() / io::kSnapshotDirectory,
                 path = directory / "scenario.yaml";
  if (std::error_code ignored; job_file.filename() != "jobs.csv" || !fs::is_regular_file(path, ignored))
    return std::nullopt;
  const YamlNode snapshot = load_first_variant(path, experiment);
  // In another scenario with the same jobs, a missing `replay` section does not delete the assumptions.
  std::error_code ignored;
  const bool has_corrections =
      baseline.find("replay") ||
      fs::equivalent(experiment.get_file().get_path(), job_file.parent_path() / "scenario.yaml", ignored);
  const auto build_tree = [&](bool uses_copies) {
    YamlNode root = snapshot;
    resolve_snapshot_paths(root, directory, uses_copies);
    strip_what_if_keys(root);
    if (has_corrections) copy_replay_sections(baseline, root);
    return root;
  };
  return ReplayScenario{compile_scenario(build_tree(true), experiment), ReplaySource::kImportSnapshot,
                        are_equal_trees(build_tree(false), baseline) && are_copies_current(directory)};
}

ReplayScenario compile_scenario_file(YamlNode root, YamlNode baseline, const Experiment& experiment) {
  strip_what_if_keys(root);
  erase_keys(get_required_node(root, "workload"), {"classes"});
  copy_keys(get_required_node(baseline, "workload"), {"jobs", "curves", "columns", "map", "keep"},
            get_required_node(root, "workload"));
  copy_replay_sections(baseline, root);
  return {compile_scenario(root, experiment), ReplaySource::kScenarioFile, are_equal_trees(root, baseline)};
}

}  // namespace

std::optional<ReplayScenario> load_replay_scenario(Experiment& experiment,
                                                   std::span<const io::Override> baseline_overrides) {
  const io::Scenario scenario = experiment.get_file().resolve_scenario(baseline_overrides);
  if (!has_recorded_jobs(*experiment.get_workloads().get_source_workload(scenario)->catalog))
    return std::nullopt;
  const YamlNode baseline = strip_analysis_keys(experiment.get_file().apply_overrides(baseline_overrides));
  for (const fs::path& job_file : scenario.workload.files.jobs)
    if (std::optional<ReplayScenario> replay = load_snapshot(job_file, experiment, baseline)) return replay;
  // A pipe cannot be read twice.
  if (experiment.get_document().kind == YamlNode::Kind::kNull)
    return compile_scenario_file(baseline, baseline, experiment);
  try {
    return compile_scenario_file(load_first_variant(experiment.get_file().get_path(), experiment), baseline,
                                 experiment);
  } catch (const sim::InputError&) {
    // The file is valid only together with --set or its sweep.
    return compile_scenario_file(baseline, baseline, experiment);
  }
}

}  // namespace headroom::analysis
