#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "analysis/check/finding.h"
#include "models/condor/config/releases.h"
#include "sim/units.h"

namespace headroom::analysis {

// The machine assumed for standalone configuration files. A scenario specifies its own.
struct CheckedMachine {
  const condor::Release* release;
  int cpus;
  sim::Mib memory;
};

struct LintResult {
  // Every knob that the files set or the model reads, expanded; nullopt if it is undefined.
  std::map<std::string, std::optional<std::string>> knobs;
  std::vector<std::string> changed_knobs;

  // For submit files: each job's attributes, as ClassAd text.
  std::vector<std::map<std::string, std::string>> jobs;

  Findings findings;  // Sorted by file and line.
};

// Configuration files are read together, in order; scenarios and submit files separately.
LintResult check_files(const std::vector<std::filesystem::path>& paths, const CheckedMachine& machine,
                       const std::vector<std::string>& set_options);

}  // namespace headroom::analysis
