#include "analysis/batch/run_spec.h"

#include <fmt/format.h>

#include "analysis/batch/executable_info.h"
#include "analysis/report/document/assets.h"
#include "io/file/digest.h"

namespace headroom::analysis::batch {
namespace {

namespace fs = std::filesystem;

// A file below the scenario's directory is identified by its relative path; any other by its file name and
// its sort order among files of that name.
std::string compute_inputs_digest(const Experiment& experiment) {
  const fs::path scenario = fs::absolute(experiment.get_file().get_path()).lexically_normal();
  std::vector<std::pair<std::string, fs::path>> files;
  for (const fs::path& file : experiment.get_inputs().get_opened_files()) {
    const fs::path relative_path = file.lexically_normal().lexically_relative(scenario.parent_path());
    if (relative_path != scenario.filename())
      files.emplace_back(*relative_path.begin() == ".." ? ".." / file.filename() : relative_path, file);
  }
  std::ranges::sort(files);
  io::Digest digest;
  std::string previous_line;
  for (const auto& [name, file] : files)
    if (const std::string line = io::compute_digest(name) + io::compute_file_digest(file);
        line != std::exchange(previous_line, line))
      digest.add_bytes(line);
  return digest.to_hex();
}

}  // namespace

std::unique_ptr<Experiment> RunSpec::open_experiment() const {
  auto experiment = std::make_unique<Experiment>(scenario, set_options, relocation);
  experiment->every_tick = every_tick;
  if (!relocation.root.empty()) experiment->override_warnings(warnings);
  return experiment;
}

std::vector<std::string> RunSpec::get_arguments() const {
  std::vector<std::string> arguments = {"run", scenario};
  for (const std::string& set : set_options) arguments.insert(arguments.end(), {"--set", set});
  if (anonymize) arguments.emplace_back("--anonymize");
  if (breakdown) arguments.emplace_back("--breakdown");
  return arguments;
}

std::string SweepFingerprint::compute_digest() const {
  std::string text =
      fmt::format("{} {} {} {} {} {}", version, program, scenario, inputs, attempts, breakdown);
  for (const std::string& set : sets) text += io::compute_digest(set);
  return io::compute_digest(text);
}

SweepFingerprint compute_fingerprint(const RunSpec& run_spec, const Experiment& experiment) {
  if (experiment.get_inputs().has_opened_pipe())
    throw sim::InputError({run_spec.scenario},
                          "an input is a pipe, which cannot be read again by another run; save it to a file");
  SweepFingerprint fingerprint{std::string(report::kVersion),
                               get_executable_digest(),
                               io::compute_file_digest(experiment.get_file().get_path()),
                               compute_inputs_digest(experiment),
                               run_spec.set_options,
                               run_spec.attempts,
                               run_spec.breakdown};
  experiment.get_inputs().check_unchanged();
  return fingerprint;
}

}  // namespace headroom::analysis::batch
