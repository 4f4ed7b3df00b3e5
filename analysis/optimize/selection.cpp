#include "analysis/optimize/selection.h"

#include "analysis/experiment/key_category.h"
#include "analysis/optimize/ranking.h"

namespace headroom::analysis {
namespace {

// The minimum gains that justify a policy change.
constexpr double kMinGainFraction = 0.005, kMinWaitGainFraction = 0.1, kMinWaitGainS = 300;

struct PointResult {
  size_t index = 0;
  std::vector<Summary> runs;
  Summary mean;
  bool has_baseline_conditions = false, has_baseline_sweep_values = false;
};

// In order of priority. Jobs and core-hours share one cost, so that a few more completed jobs cannot justify
// any amount of waste.
std::vector<Criterion> build_criteria(const std::optional<Objective>& objective, const Summary& baseline) {
  if (objective) return {make_criterion(*objective, kMinGainFraction * baseline.*objective->column.value)};
  const double demanded_core_hours = baseline.useful_core_hours + baseline.wasted_core_hours;
  const auto compute_loss = [demanded_core_hours](const Summary& run) {
    return compute_fraction(run.jobs - run.completed, run.jobs) +
           compute_fraction(run.wasted_core_hours, demanded_core_hours);
  };
  return {{compute_loss, kMinGainFraction},
          {&Summary::wait_p95_s, std::max(kMinWaitGainS, kMinWaitGainFraction * baseline.wait_p95_s)}};
}

bool is_better(const PointResult& point, const PointResult& baseline,
               const std::vector<Criterion>& criteria) {
  for (const Criterion& criterion : criteria) {
    if (criterion.is_improvement(point.runs, baseline.runs)) return true;
    if (criterion.is_improvement(baseline.runs, point.runs)) return false;
  }
  return false;
}

std::optional<size_t> find_best_point(const std::vector<PointResult>& points, const PointResult& baseline,
                                      const Selection& selection) {
  const bool must_change = !selection.baseline_violations.empty();
  const std::vector<Criterion> criteria = build_criteria(selection.objective, baseline.mean);
  const ConstraintSet constraints{selection.limits, false, HUGE_VAL, baseline.mean.completed};
  std::vector<size_t> candidates;
  for (const PointResult& point : points) {
    const bool kills_bystanders =
        selection.limits.empty() && point.mean.bystander_kills > baseline.mean.bystander_kills;
    if (!kills_bystanders && constraints.list_violations(point.mean).empty() &&
        point.has_baseline_conditions && (must_change || is_better(point, baseline, criteria)))
      candidates.push_back(point.index);
  }
  if (candidates.empty()) return std::nullopt;
  // A tie goes to the point nearest to the baseline in the sweep, which is the smallest change.
  std::ranges::stable_sort(candidates, {}, [&](size_t index) {
    return std::max(index, baseline.index) - std::min(index, baseline.index);
  });
  std::vector<Summary> means;
  means.reserve(candidates.size());
  for (const size_t index : candidates) means.push_back(points[index].mean);
  return candidates[rank_summaries(means, criteria).front()];
}

std::optional<size_t> find_worst_point(const std::vector<PointResult>& points, const PointResult& baseline) {
  if (points.size() < 2) return std::nullopt;
  const auto get_harm = [&](const PointResult& point) {
    const Summary& run = point.mean;
    return std::tuple(point.index != baseline.index, run.jobs - run.completed, run.bystander_kills, run.holds,
                      run.wasted_core_hours, run.wait_p95_s);
  };
  return std::ranges::max_element(points, {}, get_harm)->index;
}

// All points of a small sweep. Of a large one, the other variants at the baseline's swept values.
std::vector<size_t> list_charted_points(const std::vector<PointResult>& points, size_t baseline_index,
                                        std::optional<size_t> compared) {
  const bool is_small = points.size() <= Selection::kMaxChartedCount;
  std::vector<size_t> charted = {baseline_index};
  for (const PointResult& point : points) {
    const bool is_below_limit = charted.size() + (compared ? 1 : 0) < Selection::kMaxChartedCountInLargeSweep;
    if (point.index != baseline_index &&
        (is_small || point.index == compared || (is_below_limit && point.has_baseline_sweep_values)))
      charted.push_back(point.index);
  }
  return charted;
}

}  // namespace

Selection select_points(const Experiment& experiment, std::span<const Run> runs) {
  const SweepPoint baseline_point = experiment.get_point(experiment.get_baseline_index());
  const auto baseline_conditions = flatten_overrides(baseline_point.overrides, KeyCategory::kCondition);
  std::vector<PointResult> points;
  for (const auto& [index, summaries] : group_by_point(runs)) {
    const SweepPoint point = experiment.get_point(index);
    points.push_back({index, summaries, compute_mean_summary(summaries),
                      flatten_overrides(point.overrides, KeyCategory::kCondition) == baseline_conditions,
                      point.swept_values == baseline_point.swept_values});
  }
  const PointResult& baseline = points[experiment.get_baseline_index()];
  const io::Scenario scenario = experiment.get_file().resolve_scenario(baseline_point.overrides);

  Selection selection;
  selection.objective = read_objective(scenario.goal);
  selection.limits = read_constraints(scenario.limits);
  selection.baseline_violations = find_violations(selection.limits, baseline.mean);
  selection.has_alternative = std::ranges::count(points, true, &PointResult::has_baseline_conditions) > 1;
  selection.best = find_best_point(points, baseline, selection);
  selection.compared = selection.best ? selection.best : find_worst_point(points, baseline);
  selection.charted = list_charted_points(points, baseline.index, selection.compared);
  return selection;
}

}  // namespace headroom::analysis
