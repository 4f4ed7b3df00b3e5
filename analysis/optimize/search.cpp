#include "analysis/optimize/search.h"

#include <ranges>

namespace headroom::analysis {
namespace {

// Constant, so that the evaluated points are independent of the thread count.
constexpr size_t kBatchSize = 4;
constexpr size_t kIncumbentCount = 3;
constexpr double kCompletionTolerance = 0.001;

bool is_risky(const Search::EvaluatedPoint& evaluated) { return evaluated.risk > 0; }

// Of two equal summaries, the first dominates the second.
bool dominates(const Summary& a, const Summary& b, bool comes_first) {
  const auto get_costs = [](const Summary& s) {
    return std::array{-s.jobs_per_day, s.lost_core_hours, s.holds, s.wait_p95_s};
  };
  return (comes_first || get_costs(a) != get_costs(b)) &&
         std::ranges::equal(get_costs(a), get_costs(b), std::less_equal{});
}

}  // namespace

Search::Search(CandidateEvaluator& evaluator, RiskAssessor& assessor, const SearchSpace& space,
               Objective objective, std::vector<Constraint> limits, bool prioritizes_completion)
    : evaluator_(evaluator),
      assessor_(assessor),
      space_(space),
      objective_(objective),
      limits_(std::move(limits)),
      prioritizes_completion_(prioritizes_completion),
      optimizer_(space.get_grid(), {evaluator.get_baseline().scenario.seed}) {}

void Search::evaluate_points(DataSplit split, const std::vector<GridPoint>& grid_points) {
  std::vector<GridPoint> new_points;
  std::vector<CandidateEvaluator::Task> tasks = {{{}, {.split = split}}};
  for (const GridPoint& grid_point : grid_points) {
    if (!get_stage(split).visited.insert(grid_point).second) continue;
    try {
      evaluator_.resolve_candidate(space_.get_candidate(grid_point));
    } catch (const sim::InputError&) {
      continue;  // Values that are valid separately can combine into an invalid pool.
    }
    new_points.push_back(grid_point);
    tasks.push_back({space_.get_candidate(grid_point), {.split = split}});
  }
  const std::vector<Summary> summaries = evaluator_.evaluate(tasks);
  for (size_t i = 0; i < new_points.size(); ++i)
    get_stage(split).evaluated.push_back({new_points[i], summaries[i + 1]});
}

void Search::set_risk(DataSplit split, const GridPoint& grid_point, double risk) {
  for (EvaluatedPoint& evaluated : get_stage(split).evaluated)
    if (evaluated.grid_point == grid_point) evaluated.risk = risk;
}

bool Search::screen_point(const GridPoint& grid_point) {
  const double risk = assessor_.screen_candidates({space_.get_candidate(grid_point)}, DataSplit::kFull)[0];
  if (risk > 0) set_risk(DataSplit::kFull, grid_point, risk);
  return risk == 0;
}

bool Search::confirm_point(const GridPoint& grid_point) {
  const size_t violation_count = assessor_.list_violations(space_.get_candidate(grid_point)).size();
  set_risk(DataSplit::kFull, grid_point, static_cast<double>(violation_count));
  return violation_count == 0;
}

void Search::assess_points(DataSplit split, const std::vector<GridPoint>& grid_points) {
  std::vector<EvaluatedPoint>& evaluated = get_stage(split).evaluated;
  const size_t first_new = evaluated.size();
  evaluate_points(split, grid_points);
  std::vector<Candidate> candidates;
  for (const EvaluatedPoint& point : evaluated | std::views::drop(first_new))
    candidates.push_back(space_.get_candidate(point.grid_point));
  const std::vector<double> risks = assessor_.screen_candidates(candidates, split);
  for (size_t i = 0; i < risks.size(); ++i) evaluated[first_new + i].risk = risks[i];
}

Criterion Search::make_completion_criterion() {
  const bool is_time_limited = evaluator_.get_baseline().scenario.until.has_value();
  return {[this, is_time_limited](const Summary& run) {
            return prioritizes_completion_ ? count_abandoned_jobs(run, is_time_limited) : 0;
          },
          std::floor(kCompletionTolerance * evaluator_.evaluate(Candidate{}).jobs)};
}

ConstraintSet Search::get_constraints(DataSplit split) {
  const Summary baseline = evaluator_.evaluate({}, {.split = split});
  ConstraintSet lenient =
      ConstraintSet::from_baseline(baseline, limits_, evaluator_.get_baseline().scenario.until.has_value());
  for (Constraint& limit : lenient.limits)
    limit.max_value *= split == DataSplit::kTraining ? training_limit_factor_ : 1;
  ConstraintSet strict = lenient;
  for (const EvaluatedPoint& evaluated : get_stage(split).evaluated)
    if (prioritizes_completion_ && evaluated.risk == 0 &&
        lenient.compute_infeasibility(evaluated.summary) == 0)
      strict.max_abandoned_count = std::min(strict.max_abandoned_count,
                                            count_abandoned_jobs(evaluated.summary, strict.is_time_limited) +
                                                std::floor(kCompletionTolerance * baseline.jobs));
  return strict;
}

std::vector<Search::EvaluatedPoint> Search::rank_points(DataSplit split) {
  const ConstraintSet constraints = get_constraints(split);
  const Criterion criteria[] = {
      {[&](const Summary& run) { return constraints.compute_infeasibility(run); }},
      make_criterion(objective_),
      {[&](const Summary& run) { return count_abandoned_jobs(run, constraints.is_time_limited); }},
      {&Summary::wasted_core_hours}};
  const std::vector<EvaluatedPoint>& points = get_stage(split).evaluated;
  const std::vector<Summary> summaries(std::from_range,
                                       points | std::views::transform(&EvaluatedPoint::summary));
  std::vector<EvaluatedPoint> result;
  for (const size_t index : rank_summaries(summaries, criteria)) result.push_back(points[index]);
  std::ranges::stable_partition(result, std::not_fn(is_risky));
  return result;
}

// Some metrics, such as waits in a backlog, grow with the trace length. Points that were evaluated on both
// splits give the scale factor.
std::vector<Search::EvaluatedPoint> Search::extrapolate_training_points() {
  std::vector<Summary> training, full;
  for (const EvaluatedPoint& evaluated : training_.evaluated) {
    const auto match = std::ranges::find(full_.evaluated, evaluated.grid_point, &EvaluatedPoint::grid_point);
    if (match == full_.evaluated.end()) continue;
    training.push_back(evaluated.summary);
    full.push_back(match->summary);
  }
  const Summary from = compute_mean_summary(training), to = compute_mean_summary(full);
  std::vector<EvaluatedPoint> adjusted = training_.evaluated;
  for (const SummaryColumn& column : get_summary_columns())
    if (from.*column.value > 0 && to.*column.value > 0)
      for (EvaluatedPoint& evaluated : adjusted)
        evaluated.summary.*column.value *= to.*column.value / from.*column.value;
  return adjusted;
}

std::vector<Optimizer::Observation> Search::list_observations(const ConstraintSet& constraints) {
  std::vector<Optimizer::Observation> result;
  for (const bool is_high_fidelity : {false, true})
    for (const EvaluatedPoint& evaluated :
         is_high_fidelity ? full_.evaluated : extrapolate_training_points()) {
      result.push_back({{evaluated.grid_point, is_high_fidelity},
                        get_objective_cost(objective_, evaluated.summary),
                        constraints.get_values(evaluated.summary)});
      result.back().values.push_back(evaluated.risk.value_or(0));
    }
  return result;
}

void Search::run_search(DataSplit split, size_t budget) {
  Stage& current = get_stage(split);
  if (current.visited.empty())
    assess_points(split, optimizer_.sample_initial_points(
                             std::min(budget, 2 + std::bit_ceil(3 * space_.get_axes().size()))));
  while (current.visited.size() < budget && !current.evaluated.empty()) {
    const ConstraintSet constraints = get_constraints(split);
    Optimizer::AcquisitionInput acquisition{
        list_observations(constraints), constraints.get_upper_bounds(), {}, {}, split == DataSplit::kFull};
    acquisition.upper_bounds.push_back(0);  // For the risk.
    for (const EvaluatedPoint& evaluated : rank_points(split)) {
      if (acquisition.incumbents.size() == kIncumbentCount) break;
      if (acquisition.incumbents.empty() && !is_risky(evaluated) &&
          constraints.compute_infeasibility(evaluated.summary) == 0)
        acquisition.best_cost = get_objective_cost(objective_, evaluated.summary);
      acquisition.incumbents.push_back(evaluated.grid_point);
    }
    const auto grid_points = optimizer_.propose_points(acquisition, current.visited,
                                                       std::min(kBatchSize, budget - current.visited.size()));
    if (grid_points.empty()) return;
    assess_points(split, grid_points);
  }
}

std::vector<Trial> Search::list_trials() {
  const ConstraintSet constraints = get_constraints(DataSplit::kFull),
                      training_constraints =
                          training_.evaluated.empty() ? constraints : get_constraints(DataSplit::kTraining);
  std::vector<Trial> result;
  for (const EvaluatedPoint& evaluated : full_.evaluated)
    result.push_back({to_parameter_values(space_.get_candidate(evaluated.grid_point)), evaluated.summary,
                      true,
                      !is_risky(evaluated) && constraints.compute_infeasibility(evaluated.summary) == 0});
  const std::vector<EvaluatedPoint> adjusted = extrapolate_training_points();
  for (size_t i = 0; i < adjusted.size(); ++i)
    if (!full_.visited.contains(adjusted[i].grid_point))
      result.push_back({to_parameter_values(space_.get_candidate(adjusted[i].grid_point)),
                        adjusted[i].summary, false,
                        !is_risky(adjusted[i]) &&
                            training_constraints.compute_infeasibility(training_.evaluated[i].summary) == 0});
  // Abandoning jobs reduces waits and lost work, so such trials are excluded from the Pareto front.
  const auto is_eligible = [&](const Trial& trial) {
    return trial.is_feasible || count_abandoned_jobs(trial.summary, constraints.is_time_limited) <=
                                    constraints.max_abandoned_count;
  };
  for (Trial& trial : result)
    trial.is_pareto_optimal =
        is_eligible(trial) && std::ranges::none_of(result, [&](const Trial& other) {
          return is_eligible(other) &&
                 dominates(other.summary, trial.summary,
                           &other < &trial && (other.is_feasible || !trial.is_feasible));
        });
  return result;
}

std::vector<Importance> Search::compute_importance() {
  const std::vector<double> fractions = optimizer_.compute_importance(
      list_observations(get_constraints(DataSplit::kFull)), training_.evaluated.empty());
  std::vector<Importance> result;
  for (size_t axis = 0; axis < fractions.size(); ++axis)
    result.push_back({space_.get_axes()[axis].key, fractions[axis]});
  std::ranges::stable_sort(result, std::greater{}, &Importance::fraction);
  return result;
}

}  // namespace headroom::analysis
