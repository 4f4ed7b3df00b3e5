#include "analysis/optimize/risk_assessor.h"

namespace headroom::analysis {
namespace {

constexpr double kNextPeriodMemoryFactor = 1.1, kNextPeriodLeakFraction = 0.005;
constexpr double kNodeKillFraction = 1e-3, kBystanderKillFraction = 1e-4;
constexpr int kNextPeriodReplications = 4, kUnfavourableReplications = 2;

}  // namespace

std::vector<Constraint> make_default_kill_limits(const Summary& baseline) {
  return {
      {get_summary_column(&Summary::node_oom_kills), std::floor(baseline.jobs * kNodeKillFraction)},
      {get_summary_column(&Summary::bystander_kills), std::floor(baseline.jobs * kBystanderKillFraction)}};
}

RiskAssessor::RiskAssessor(CandidateEvaluator& evaluator, const std::vector<Constraint>& limits,
                           bool assumes_known_curves)
    : evaluator_(evaluator),
      limits_(limits),
      has_unknown_curves_(!assumes_known_curves && evaluator.has_peak_only_jobs()) {
  for (const Constraint& limit : limits)
    if (limit.column.value == &Summary::node_oom_kills || limit.column.value == &Summary::bystander_kills)
      kill_limits_.push_back(limit);
  if (kill_limits_.empty()) return;
  conditions_.push_back({"next period",
                         {.replication = 2,
                          .memory_use = kNextPeriodMemoryFactor,
                          .leak_fraction = kNextPeriodLeakFraction,
                          .uses_unfavourable_curves = has_unknown_curves_},
                         kNextPeriodReplications,
                         kNodeKillFraction});
  if (has_unknown_curves_)
    conditions_.push_back({"unfavourable curves",
                           {.uses_unfavourable_curves = true},
                           kUnfavourableReplications,
                           kBystanderKillFraction});
}

ConstraintSet RiskAssessor::make_relative_constraints(const Summary& baseline,
                                                      double abandoned_fraction) const {
  ConstraintSet constraints = ConstraintSet::from_baseline(
      baseline, kill_limits_, evaluator_.get_baseline().scenario.until.has_value());
  for (Constraint& limit : constraints.limits) limit.max_value += baseline.*limit.column.value;
  constraints.max_abandoned_count += std::floor(abandoned_fraction * baseline.jobs);
  return constraints;
}

std::vector<double> RiskAssessor::screen_candidates(const std::vector<Candidate>& candidates,
                                                    DataSplit split) {
  std::vector<double> risks(candidates.size());
  if (conditions_.empty()) return risks;
  // The first condition is the most demanding.
  EvaluationOptions evaluation = conditions_.front().evaluation;
  evaluation.split = split;
  std::vector<CandidateEvaluator::Task> tasks = {{{}, evaluation}};
  for (const Candidate& candidate : candidates) tasks.push_back({candidate, evaluation});
  const std::vector<Summary> summaries = evaluator_.evaluate(tasks);
  const ConstraintSet constraints =
      make_relative_constraints(summaries.front(), conditions_.front().abandoned_fraction);
  for (size_t i = 0; i < risks.size(); ++i) risks[i] = constraints.compute_infeasibility(summaries[i + 1]);
  return risks;
}

std::vector<RobustnessCheck> RiskAssessor::run_checks(const Candidate& candidate) {
  std::vector<RobustnessCheck> checks;
  const auto add_check = [&](const std::string& name, PairedRuns runs,
                             std::vector<ConstraintViolation> violations) {
    const bool has_passed = violations.empty();
    checks.push_back({name, std::move(runs), std::move(violations), has_passed});
    return has_passed;
  };
  for (const Condition& condition : conditions_) {
    const PairedRuns runs =
        evaluator_.compare_with_baseline(candidate, condition.evaluation, condition.replication_count);
    if (!add_check(
            condition.name, runs,
            make_relative_constraints(compute_mean_summary(runs.baseline), condition.abandoned_fraction)
                .list_violations(compute_mean_summary(runs.proposed))))
      return checks;
  }
  const io::Scenario& scenario = evaluator_.get_baseline().scenario;
  const PairedRuns runs =
      evaluator_.compare_with_baseline(candidate, {.replication = 2}, evaluator_.get_validation_count());
  std::vector<ConstraintViolation> violations =
      find_violations(make_relative_constraints(compute_mean_summary(runs.baseline), 0).limits,
                      compute_mean_summary(runs.proposed));
  if (violations.empty())
    violations = ConstraintSet{limits_, scenario.until.has_value()}.list_significant_violations(runs);
  add_check("fresh replications", runs, std::move(violations));
  return checks;
}

}  // namespace headroom::analysis
