#include "io/import/site_directory.h"

#include "io/import/import_snapshot.h"
#include "io/trace/trace_files.h"

namespace headroom::io::trace {
namespace {

// Writes the scenario and its configuration under `prefix`, and returns the scenario's name.
std::string write_scenario_files(OutputDirectory& directory, const std::string& prefix,
                                 const std::vector<ConfigFile>& config, const std::string& scenario) {
  std::string name = prefix + "scenario.yaml", alternative_name = prefix + "scenario.new.yaml";
  const bool is_edited = read_manifest(directory.get_path()).contains(name) && !directory.is_unmodified(name);
  directory.open_editable(is_edited ? alternative_name : name).write(scenario);
  for (const ConfigFile& file : config) directory.open_editable(prefix + file.path.string()).write(file.text);
  // Remove the real configuration beside an anonymized import, unless an edited scenario needs it.
  if (is_edited) return alternative_name;
  directory.mark_stale(prefix + "config");
  directory.mark_stale(alternative_name);
  return name;
}

}  // namespace

std::string write_site(OutputDirectory& directory, const Trace& trace, const std::vector<ConfigFile>& config,
                       const std::string& scenario) {
  std::string scenario_name = write_scenario_files(directory, "", config, scenario);
  write_scenario_files(directory, std::string(kSnapshotDirectory) + "/", config, scenario);
  OutputFile &jobs = directory.open_editable("jobs.csv"), &curves = directory.open_editable("curves.csv");
  write_jobs(trace, [&](std::string_view text) { jobs.write(text); });
  write_curves(trace, [&](std::string_view text) { curves.write(text); });
  return scenario_name;
}

}  // namespace headroom::io::trace
