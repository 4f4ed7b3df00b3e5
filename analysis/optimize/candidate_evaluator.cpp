#include "analysis/optimize/candidate_evaluator.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/experiment/parallel.h"
#include "io/scenario/config_change.h"

namespace headroom::analysis {
namespace {

// Restricts `jobs` and `until` to `split`. Returns the full job count divided by the remaining one.
double restrict_to_split(DataSplit split, workload::Workload& jobs, sim::Time& until) {
  std::erase_if(jobs.jobs, [&](const workload::Job& job) { return job.submit > until; });
  const auto job_count = static_cast<double>(jobs.jobs.size());
  if (job_count < 2) return 1;
  const sim::Duration span = until - jobs.jobs.front().submit;
  const auto boundary =
      jobs.jobs.begin() + static_cast<ptrdiff_t>(job_count * CandidateEvaluator::kTrainingFraction);
  split == DataSplit::kTraining ? jobs.jobs.erase(boundary, jobs.jobs.end())
                                : jobs.jobs.erase(jobs.jobs.begin(), boundary);
  const double fraction = static_cast<double>(jobs.jobs.size()) / job_count;
  jobs.warm_up_job_count = std::min(jobs.warm_up_job_count, static_cast<uint32_t>(jobs.jobs.size() / 2));
  if (until != sim::kNever)
    until = jobs.jobs.front().submit + sim::from_seconds(sim::to_seconds(span) * fraction);
  return 1 / fraction;
}

}  // namespace

ParameterValues to_parameter_values(const Candidate& candidate) {
  ParameterValues parameters;
  for (const io::Override& setting : candidate) parameters.push_back({setting.key, setting.to_flow_yaml()});
  return parameters;
}

std::string format_parameter_values(const ParameterValues& parameters) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : parameters) parts.push_back(fmt::format("{}={}", key, value));
  return fmt::format("{}", fmt::join(parts, ", "));
}

void assume_likely_curves(io::Scenario& scenario) {
  scenario.workload.uses_template_curves = scenario.workload.uses_template_curves.value_or(true);
}

CandidateEvaluator::CandidateEvaluator(Experiment& experiment, const OptimizerOptions& options,
                                       bool assumes_likely_curves)
    : experiment_(experiment),
      options_(options),
      assumes_likely_curves_(assumes_likely_curves),
      baseline_(compile_candidate({})) {}

io::Scenario CandidateEvaluator::resolve_candidate(const Candidate& candidate) const {
  io::Scenario scenario = experiment_.get_file().resolve_scenario(
      experiment_.get_file().get_variants().front().overrides, candidate);
  if (assumes_likely_curves_) assume_likely_curves(scenario);
  return scenario;
}

bool CandidateEvaluator::has_peak_only_jobs() const {
  return std::ranges::contains(experiment_.get_workloads().get_source_workload(baseline_.scenario)->jobs,
                               workload::kFlatCurve, &workload::Job::curve);
}

CompiledScenario CandidateEvaluator::compile_installed(const io::Scenario& proposed) {
  try {
    return experiment_.compile_scenario(
        io::ConfigChange(baseline_.scenario, proposed).make_installed_scenario());
  } catch (const sim::InputError&) {
    experiment_.compile_scenario(proposed);  // Reports the error at its line of the scenario, if it is there.
    throw;
  }
}

Summary CandidateEvaluator::simulate(const Task& task, Breakdown* breakdown) {
  const EvaluationOptions& evaluation = task.evaluation;
  io::Scenario scenario = resolve_candidate(task.candidate);
  scenario.workload.options.load *= evaluation.load;
  scenario.workload.options.uses_unfavourable_curves |= evaluation.uses_unfavourable_curves;
  workload::DriftOptions& drift = scenario.workload.options.drift;
  drift = {evaluation.memory_use, evaluation.leak_fraction};
  for (const io::GroupSettings& group : baseline_.scenario.groups)
    if (evaluation.leak_fraction > 0)
      drift.leak_peak_kib =
          std::max(drift.leak_peak_kib,
                   static_cast<uint32_t>(std::min(group.hardware.machine.ram, workload::kMaxUsage).count));
  for (io::GroupSettings& group : scenario.groups) {
    group.hardware.machine.ram = group.hardware.machine.ram.scale_by(evaluation.node_memory);
    group.hardware.cpus = static_cast<int>(std::ceil(group.hardware.cpus * evaluation.node_cores));
  }
  const CompiledScenario setup = task.candidate.empty() ? experiment_.compile_scenario(std::move(scenario))
                                                        : compile_installed(scenario);
  auto jobs = experiment_.get_workload(setup, evaluation.replication);
  condor::RunOptions options = experiment_.make_run_options(setup, evaluation.replication);
  double scale_factor = 1;
  if (evaluation.split != DataSplit::kFull) {
    const auto changed = std::make_shared<workload::Workload>(*jobs);
    scale_factor = restrict_to_split(evaluation.split, *changed, options.until);
    jobs = changed;
  }
  if (!breakdown) return scale_summary(experiment_.simulate(setup, *jobs, options), scale_factor);
  BreakdownObserver observer(*jobs);
  const Summary summary = experiment_.simulate(setup, *jobs, options, {&observer});
  *breakdown = observer.get_rows();
  return summary;
}

void CandidateEvaluator::count_simulation() {
  ++simulation_count_;
  options_.on_progress(simulation_count_, std::max(expected_count_, simulation_count_ + 1));
}

std::vector<Summary> CandidateEvaluator::evaluate(const std::vector<Task>& tasks) {
  std::vector<const Summary*> cache_entries;
  std::vector<std::pair<const Task*, Summary*>> cache_misses;
  for (const Task& task : tasks) {
    const auto [entry, is_new] =
        results_.try_emplace({format_parameter_values(to_parameter_values(task.candidate)), task.evaluation});
    cache_entries.push_back(&entry->second);
    if (is_new) cache_misses.emplace_back(&task, &entry->second);
  }
  run_in_parallel(cache_misses.size(), options_.thread_count, [&](size_t index) -> CompletionCallback {
    *cache_misses[index].second = simulate(*cache_misses[index].first);
    return [this] { count_simulation(); };
  });
  std::vector<Summary> summaries;
  summaries.reserve(cache_entries.size());
  for (const Summary* cached : cache_entries) summaries.push_back(*cached);
  return summaries;
}

std::vector<Summary> CandidateEvaluator::evaluate_replications(const Candidate& candidate,
                                                               EvaluationOptions evaluation, int count) {
  std::vector<Task> tasks;
  for (int i = 0; i < count; ++i, ++evaluation.replication) tasks.push_back({candidate, evaluation});
  return evaluate(tasks);
}

PairedRuns CandidateEvaluator::compare_with_baseline(const Candidate& candidate, EvaluationOptions evaluation,
                                                     int count) {
  std::vector<Task> tasks;
  for (int i = 0; i < count; ++i, ++evaluation.replication) {
    tasks.push_back({{}, evaluation});
    tasks.push_back({candidate, evaluation});
  }
  const std::vector<Summary> summaries = evaluate(tasks);
  PairedRuns runs;
  for (size_t i = 0; i < summaries.size(); ++i)
    (i % 2 == 0 ? runs.baseline : runs.proposed).push_back(summaries[i]);
  return runs;
}

std::vector<Breakdown> CandidateEvaluator::compute_breakdowns(const std::vector<Candidate>& candidates) {
  std::vector<Breakdown> breakdowns(candidates.size());
  run_in_parallel(candidates.size(), options_.thread_count, [&](size_t index) -> CompletionCallback {
    simulate({candidates[index], {}}, &breakdowns[index]);
    return [this] { count_simulation(); };
  });
  return breakdowns;
}

}  // namespace headroom::analysis
