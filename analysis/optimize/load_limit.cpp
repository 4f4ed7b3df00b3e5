#include "analysis/optimize/load_limit.h"

#include <cmath>

#include "analysis/optimize/cheapest_pool.h"

namespace headroom::analysis {
namespace {

// Loads from 1/16 to 16 are tried in steps of about 2%.
constexpr int kStepsPerDoubling = 32, kDoublingCount = 4;
constexpr int kStepCount = 2 * kDoublingCount * kStepsPerDoubling + 1, kBaselineStep = kStepCount / 2;

constexpr int kMinReplicationCount = 5;

double get_step_load(int step) {
  return std::round(1000 * std::exp2(static_cast<double>(step - kBaselineStep) / kStepsPerDoubling)) / 1000;
}

// One replication's feasibility boundary is in (feasible_step, infeasible_step].
struct Bracket {
  int feasible_step = -1, infeasible_step = kStepCount, stride = 1;

  bool is_closed() const { return infeasible_step - feasible_step <= 1; }

  // Exponential search from `initial_step` until both ends are known, then bisection.
  int choose_next_step(int initial_step) {
    if (feasible_step < 0 && infeasible_step == kStepCount) return initial_step;
    if (feasible_step >= 0 && infeasible_step < kStepCount) return (feasible_step + infeasible_step) / 2;
    const int step = feasible_step < 0 ? infeasible_step - stride : feasible_step + stride;
    stride *= 2;
    return std::clamp(step, 0, kStepCount - 1);
  }
};

std::vector<double> find_replication_limits(CandidateEvaluator& evaluator, const ConstraintSet& constraints,
                                            EvaluationOptions evaluation, int initial_step) {
  std::vector<Bracket> brackets(
      std::max(kMinReplicationCount, evaluator.get_baseline().scenario.replications));
  while (!std::ranges::all_of(brackets, &Bracket::is_closed)) {
    std::vector<CandidateEvaluator::Task> tasks;
    std::vector<std::pair<Bracket*, int>> probes;
    evaluation.replication = 0;
    for (Bracket& bracket : brackets) {
      ++evaluation.replication;
      if (bracket.is_closed()) continue;
      evaluation.load =
          get_step_load(probes.emplace_back(&bracket, bracket.choose_next_step(initial_step)).second);
      tasks.push_back({{}, evaluation});
    }
    const std::vector<Summary> runs = evaluator.evaluate(tasks);
    for (size_t index = 0; index < runs.size(); ++index) {
      const auto [bracket, step] = probes[index];
      (constraints.compute_infeasibility(runs[index]) > 0 ? bracket->infeasible_step
                                                          : bracket->feasible_step) = step;
    }
  }
  std::vector<double> loads;
  loads.reserve(brackets.size());
  for (const Bracket& bracket : brackets)
    loads.push_back(bracket.feasible_step < 0 ? 0 : get_step_load(bracket.feasible_step));
  return loads;
}

}  // namespace

LoadLimit find_load_limit(CandidateEvaluator& evaluator, const ConstraintSet& constraints,
                          EvaluationOptions evaluation) {
  std::map<int, LoadPoint> points;
  const auto test_steps = [&](const std::vector<int>& steps) {
    std::vector<CandidateEvaluator::Task> tasks;
    for (const int step : steps) {
      evaluation.load = get_step_load(step);
      tasks.push_back({{}, evaluation});
    }
    std::vector<bool> is_infeasible;
    for (const Summary& summary : evaluate_means(evaluator, tasks)) {
      points[steps[is_infeasible.size()]] = {tasks[is_infeasible.size()].evaluation.load, summary,
                                             constraints.compute_infeasibility(summary) == 0};
      is_infeasible.push_back(constraints.compute_infeasibility(summary) > 0);
    }
    return is_infeasible;
  };
  // High loads are slow to simulate, so double or halve the load until the boundary is bracketed.
  const bool is_baseline_infeasible = test_steps({kBaselineStep})[0];
  const int stride = is_baseline_infeasible ? -kStepsPerDoubling : kStepsPerDoubling;
  int boundary = kBaselineStep + stride;
  while (boundary >= 0 && boundary < kStepCount && test_steps({boundary})[0] == is_baseline_infeasible)
    boundary += stride;
  LoadLimit limit;
  if (boundary >= kStepCount) {
    limit.sustained = points.rbegin()->second.load;
  } else {
    const int lower_step = std::min(boundary, boundary - stride);
    const int first = boundary < 0 ? 0
                                   : lower_step + 1 +
                                         find_first_passing(
                                             kStepsPerDoubling - 1,
                                             [&](std::vector<int> steps) {
                                               for (int& step : steps) step += lower_step + 1;
                                               return test_steps(steps);
                                             });
    limit.sustained = first > 0 ? points[first - 1].load : 0;
    limit.first_infeasible_load = points[first].load;
    limit.violations = constraints.list_violations(points[first].summary);
    if (first > 0) limit.by_replication = find_replication_limits(evaluator, constraints, evaluation, first);
  }
  for (const auto& [step, point] : points) limit.points.push_back(point);
  return limit;
}

Interval compute_load_gain(const LoadLimit& limit, const LoadLimit& baseline) {
  std::vector<double> gains(std::min(limit.by_replication.size(), baseline.by_replication.size()));
  for (size_t index = 0; index < gains.size(); ++index)
    gains[index] = limit.by_replication[index] - baseline.by_replication[index];
  return compute_interval(gains);
}

}  // namespace headroom::analysis
