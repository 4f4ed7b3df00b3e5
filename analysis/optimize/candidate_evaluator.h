#pragma once

#include <functional>
#include <map>

#include "analysis/experiment/experiment.h"
#include "analysis/optimize/results.h"

namespace headroom::analysis {

enum class DataSplit : uint8_t { kFull, kTraining, kTest };

// The conditions of one evaluation. The factors multiply the scenario's values.
struct EvaluationOptions {
  int replication = 1;
  DataSplit split = DataSplit::kFull;
  double load = 1, memory_use = 1;
  double node_memory = 1, node_cores = 1;
  double leak_fraction = 0;  // Of the jobs. Each grows to the size of the largest node.
  bool uses_unfavourable_curves = false;

  auto operator<=>(const EvaluationOptions&) const = default;
};

// Overrides of the baseline. An empty candidate is the baseline.
using Candidate = std::vector<io::Override>;
ParameterValues to_parameter_values(const Candidate& candidate);
std::string format_parameter_values(const ParameterValues& parameters);

// Gives template curves to the jobs that have only a peak, unless `scenario` sets workload.shapes. A flat job
// is killed at its start, which loses no work.
void assume_likely_curves(io::Scenario& scenario);

struct OptimizerOptions {
  int thread_count = 0;
  int simulation_budget = 0;  // For the search; 0 derives it from the problem size.
  std::function<void(const std::string& stage)> on_stage = [](const std::string&) {};
  std::function<void(size_t done, size_t expected)> on_progress = [](size_t, size_t) {};
};

// Simulates candidates in parallel and caches the results. Each is simulated as its generated configuration
// text, installed on the scenario's first variant.
class CandidateEvaluator {
 public:
  // The fraction of the jobs, in submission order, in the training split.
  static constexpr double kTrainingFraction = 0.6;

  struct Task {
    Candidate candidate;
    EvaluationOptions evaluation;
  };

  CandidateEvaluator(Experiment& experiment, const OptimizerOptions& options,
                     bool assumes_likely_curves = false);

  const CompiledScenario& get_baseline() const { return baseline_; }
  io::Scenario resolve_candidate(const Candidate& candidate) const;
  CompiledScenario compile_candidate(const Candidate& candidate) {
    return experiment_.compile_scenario(resolve_candidate(candidate));
  }
  std::shared_ptr<const workload::Workload> get_workload() { return experiment_.get_workload(baseline_, 1); }
  bool has_peak_only_jobs() const;

  // The number of fresh replications that confirm a candidate.
  int get_validation_count() const { return std::max(kMinValidationCount, baseline_.scenario.replications); }

  // A split's totals are scaled to the full trace, so that the same limits apply.
  std::vector<Summary> evaluate(const std::vector<Task>& tasks);
  Summary evaluate(const Candidate& candidate, EvaluationOptions evaluation = {}) {
    return evaluate({{candidate, evaluation}})[0];
  }

  // `count` consecutive replications, starting at `evaluation.replication`.
  std::vector<Summary> evaluate_replications(const Candidate& candidate, EvaluationOptions evaluation,
                                             int count);
  PairedRuns compare_with_baseline(const Candidate& candidate, EvaluationOptions evaluation, int count);

  // Uses replication 1 of each candidate.
  std::vector<Breakdown> compute_breakdowns(const std::vector<Candidate>& candidates);

  void begin_stage(const std::string& stage) const { options_.on_stage(stage); }
  void set_expected_count(int count) { expected_count_ = count; }
  int get_simulation_count() const { return simulation_count_; }

 private:
  static constexpr int kMinValidationCount = 6;
  using Key = std::pair<std::string, EvaluationOptions>;

  Summary simulate(const Task& task, Breakdown* breakdown = nullptr);
  CompiledScenario compile_installed(const io::Scenario& proposed);
  void count_simulation();

  Experiment& experiment_;
  const OptimizerOptions& options_;
  bool assumes_likely_curves_;
  CompiledScenario baseline_;
  std::map<Key, Summary> results_;
  int simulation_count_ = 0, expected_count_ = 0;
};

}  // namespace headroom::analysis
