#pragma once

#include <set>

#include "analysis/experiment/sampling.h"
#include "analysis/experiment/sized_jobs.h"
#include "analysis/experiment/workloads.h"
#include "analysis/metrics/summary.h"
#include "io/file/input_tracker.h"
#include "io/scenario/pool_builder.h"
#include "io/scenario/scenario_file.h"
#include "models/condor/simulator.h"

namespace headroom::analysis {

// One variant with one value for each sweep axis.
struct SweepPoint {
  std::string variant;
  std::vector<std::string> swept_values;  // A value for each axis, as written.
  std::vector<io::Override> overrides;

  std::string format_label() const;
};

// A validated scenario and its compiled pool.
struct CompiledScenario {
  io::Scenario scenario;
  io::BuiltPool built;
};

// A scenario file with its jobs loaded, from which any point can be simulated, on any thread.
class Experiment {
 public:
  Experiment(const std::filesystem::path& path, const std::vector<std::string>& set_options,
             io::Relocation relocation = {});

  const io::ScenarioFile& get_file() const { return file_; }
  WorkloadCache& get_workloads() { return workloads_; }

  // The parsed file, before any override. Null if it was read from a pipe.
  const io::YamlNode& get_document() const { return document_; }

  // The files read so far.
  const io::InputTracker& get_inputs() const { return *inputs_; }

  // Whether `file` has been read, or is referenced by a point that is not yet compiled.
  bool is_input(const std::filesystem::path& file) const;

  // Points are ordered by variant and then by axis; the last axis varies fastest.
  size_t get_point_count() const;
  SweepPoint get_point(size_t index) const;

  // The point that represents the current pool.
  size_t get_baseline_index() const { return baseline_index_; }

  // Throws InputError if the point cannot run.
  CompiledScenario compile_scenario(std::span<const io::Override> overrides);
  CompiledScenario compile_scenario(io::Scenario scenario);

  // The jobs of one run, with the scenario's `requests` applied.
  std::shared_ptr<const workload::Workload> get_workload(const CompiledScenario& setup, int replication);

  condor::RunOptions make_run_options(const CompiledScenario& setup, int replication) const;
  Summary simulate(const CompiledScenario& setup, const workload::Workload& workload,
                   const condor::RunOptions& options, std::vector<condor::Observer*> observers = {}) const;
  Summary simulate(const CompiledScenario& setup, int replication,
                   std::vector<condor::Observer*> observers = {});

  void add_warning(const std::string& warning);

  // Replaces the warnings from compilation, which would contain the paths of relocated copies.
  void override_warnings(const std::vector<std::string>& warnings);

  // The distinct warnings so far, sorted so that the order is independent of threads.
  std::vector<std::string> get_warnings() const;

  bool every_tick = false;

 private:
  void check_against_jobs(CompiledScenario& setup);

  std::shared_ptr<io::InputTracker> inputs_;
  io::ScenarioFile file_;
  io::YamlNode document_;
  size_t baseline_index_;
  WorkloadCache workloads_;
  SizedJobs sized_jobs_;
  std::vector<GridPoint> sampled_points_;  // Empty for a full grid.
  mutable std::mutex mutex_;
  std::set<std::string> warnings_;
  bool are_warnings_overridden_ = false;
};

}  // namespace headroom::analysis
