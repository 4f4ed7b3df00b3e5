#pragma once

#include "analysis/experiment/experiment.h"

namespace headroom::analysis::batch {

// The arguments of `run`.
struct RunSpec {
  std::string scenario;  // The path as given on the command line.
  std::vector<std::string> set_options;
  bool attempts = false, breakdown = false, no_report = false, anonymize = false, every_tick = false;

  // Set only when read from a bundle.
  io::Relocation relocation{};
  std::vector<std::string> warnings{};

  std::unique_ptr<Experiment> open_experiment() const;

  // The equivalent command line, without the options that cannot affect the report.
  std::vector<std::string> get_arguments() const;
};

// Runs belong to the same sweep if their fingerprints are equal. Independent of file locations.
struct SweepFingerprint {
  std::string version, program;
  std::string scenario, inputs;  // Digests.
  std::vector<std::string> sets;
  bool attempts = false, breakdown = false;

  bool operator==(const SweepFingerprint&) const = default;
  std::string compute_digest() const;
};

// Every point must have been compiled, so that all inputs are tracked.
SweepFingerprint compute_fingerprint(const RunSpec& run_spec, const Experiment& experiment);

}  // namespace headroom::analysis::batch
