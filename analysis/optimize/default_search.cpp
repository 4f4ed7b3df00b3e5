#include "analysis/optimize/default_search.h"

#include <ranges>

namespace headroom::analysis {
namespace {

GridPoint replace_index(GridPoint grid_point, size_t axis, int index) {
  grid_point[axis] = index;
  return grid_point;
}

// The first index in [`begin`, `end`) for which the monotonic `predicate` is false, or else `end`.
int bisect_indexes(int begin, int end, const std::function<bool(int)>& predicate) {
  const auto indexes = std::views::iota(begin, end);
  return begin + static_cast<int>(std::ranges::partition_point(indexes, predicate) - indexes.begin());
}

}  // namespace

DefaultSearch::DefaultSearch(CandidateEvaluator& evaluator, const SearchSpace& space, Search& search,
                             Criterion objective)
    : evaluator_(evaluator),
      space_(space),
      search_(search),
      objective_(std::move(objective)),
      baseline_(space.get_axes().size(), SearchSpace::kBaselineIndex),
      overcommit_axis_(space.get_axes().size() - 1) {}

Summary DefaultSearch::evaluate_point(const GridPoint& grid_point) {
  search_.evaluate_points(DataSplit::kFull, {grid_point});
  return evaluator_.evaluate(space_.get_candidate(grid_point));
}

bool DefaultSearch::is_feasible(const GridPoint& grid_point) {
  const Summary summary = evaluate_point(grid_point);
  return search_.get_constraints(DataSplit::kFull).compute_infeasibility(summary) == 0;
}

bool DefaultSearch::is_improvement(const GridPoint& grid_point) {
  if (!incumbent_) return true;
  const Criterion completion = search_.make_completion_criterion();
  if (completion.get_cost(evaluate_point(grid_point)) + completion.tolerance <
      completion.get_cost(evaluate_point(*incumbent_)))
    return true;
  const auto added_key_count =
      std::ssize(space_.get_candidate(grid_point)) - std::ssize(space_.get_candidate(*incumbent_));
  return get_cost(grid_point) + objective_.tolerance * std::max(1.0, static_cast<double>(added_key_count)) <
         get_cost(*incumbent_);
}

bool DefaultSearch::is_equivalent(const GridPoint& grid_point, const GridPoint& reference) {
  const Criterion completion = search_.make_completion_criterion();
  return is_feasible(grid_point) && get_cost(grid_point) <= get_cost(reference) + objective_.tolerance &&
         completion.get_cost(evaluate_point(grid_point)) <=
             completion.get_cost(evaluate_point(reference)) + completion.tolerance;
}

// The baseline's rules first. A choice changes at most one limit.
std::vector<GridPoint> DefaultSearch::list_rule_choices() const {
  std::vector<GridPoint> choices = {baseline_};
  for (const std::string_view key : {SearchSpace::kEnforcementKey, SearchSpace::kHoldKey})
    if (const std::optional<size_t> axis = space_.find_axis(key))
      for (int index = 0; index < space_.get_grid()[*axis].size; ++index)
        choices.push_back(replace_index(baseline_, *axis, index));
  const std::optional<size_t> retry_axis = space_.find_axis(SearchSpace::kRetryKey);
  std::vector<GridPoint> with_retries;
  for (const GridPoint& choice : choices) {
    with_retries.push_back(choice);
    if (retry_axis) with_retries.push_back(replace_index(choice, *retry_axis, 0));
  }
  return with_retries;
}

// A coarse-to-fine search, in which a tie goes to the larger request.
GridPoint DefaultSearch::tune_default_request(GridPoint grid_point, size_t axis) {
  const int size = space_.get_grid()[axis].size;
  const ConstraintSet constraints = search_.get_constraints(DataSplit::kFull);
  const Criterion criteria[] = {{[&](const Summary& run) { return constraints.compute_infeasibility(run); }},
                                search_.make_completion_criterion(),
                                objective_};
  const auto select_best = [&](int first, int last, int stride) {
    std::vector<GridPoint> points;
    for (int index = last; index >= std::max(first, 0); index -= stride)
      if (index < size) points.push_back(replace_index(grid_point, axis, index));
    search_.evaluate_points(DataSplit::kFull, points);
    std::vector<Summary> summaries;
    summaries.reserve(points.size());
    for (const GridPoint& point : points) summaries.push_back(evaluate_point(point));
    return points[rank_summaries(summaries, criteria).front()][axis];
  };
  int stride = static_cast<int>(std::bit_ceil(static_cast<unsigned>(size + 3) / 4));
  int best = select_best(0, size - 1, stride);
  while ((stride /= 2) > 0) best = select_best(best - stride, best + stride, stride);
  // The request must also leave room for the next period.
  const auto is_risky = [&](int index) {
    return !search_.screen_point(replace_index(grid_point, axis, index));
  };
  grid_point[axis] = is_risky(best) ? bisect_indexes(std::min(best + 1, size - 1), size - 1, is_risky) : best;
  return grid_point;
}

// The lowest overcommit whose cost is within the tolerance.
GridPoint DefaultSearch::minimize_overcommit(GridPoint grid_point) {
  const auto is_worse = [&](int index) {
    return !is_equivalent(replace_index(grid_point, overcommit_axis_, index), grid_point);
  };
  if (const int index = grid_point[overcommit_axis_]; index > 0 && !is_worse(index - 1))
    grid_point[overcommit_axis_] = bisect_indexes(0, index - 1, is_worse);
  return grid_point;
}

// Resets keys to their baseline values while the cost stays within the tolerance of that of `reference`.
GridPoint DefaultSearch::reset_keys(GridPoint grid_point, const GridPoint& reference) {
  for (size_t axis = grid_point.size(); axis-- > 0;)
    if (const GridPoint reset = replace_index(grid_point, axis, SearchSpace::kBaselineIndex);
        reset != grid_point && is_equivalent(reset, reference) && search_.screen_point(reset))
      grid_point = reset;
  return grid_point;
}

void DefaultSearch::tune_overcommit(const GridPoint& start) {
  const auto get_point = [&](int index) { return replace_index(start, overcommit_axis_, index); };
  // A point that is no improvement is not screened, since only a higher overcommit can be one.
  int index =
      bisect_indexes(0, space_.get_grid()[overcommit_axis_].size,
                     [&](int probe) {
                       const GridPoint point = get_point(probe);
                       return is_feasible(point) && (!is_improvement(point) || search_.screen_point(point));
                     }) -
      1;
  // Screening is optimistic, so step down from its bound until a point passes on all replications.
  const auto is_acceptable = [&](int probe) {
    const GridPoint point = get_point(probe);
    return is_feasible(point) &&
           (!is_improvement(point) || search_.confirm_point(minimize_overcommit(point)));
  };
  int failed_index = index + 1;
  for (int stride = 1; !is_acceptable(index); stride *= 2) {
    if (index == SearchSpace::kBaselineIndex) return;
    failed_index = index;
    index = std::max(index - stride, SearchSpace::kBaselineIndex);
  }
  const GridPoint point = get_point(bisect_indexes(index + 1, failed_index, is_acceptable) - 1);
  if (!is_improvement(point)) return;
  const GridPoint lowest = minimize_overcommit(point), simplest = reset_keys(lowest, point);
  incumbent_ = search_.confirm_point(simplest) ? simplest : lowest;
}

std::optional<GridPoint> DefaultSearch::find_winner(size_t simulation_budget) {
  if (is_feasible(baseline_)) incumbent_ = baseline_;
  const std::optional<size_t> request_axis = space_.find_axis(SearchSpace::kDefaultRequestKey);
  // A baseline that breaks a limit may be overcommitted already.
  const int start_index = incumbent_ ? SearchSpace::kBaselineIndex : 0;
  if (request_axis) tune_overcommit(baseline_);
  for (const GridPoint& choice : list_rule_choices()) {
    if (choice != baseline_ && std::cmp_greater_equal(evaluator_.get_simulation_count(), simulation_budget))
      break;
    const GridPoint start = replace_index(choice, overcommit_axis_, start_index);
    tune_overcommit(request_axis ? tune_default_request(start, *request_axis) : start);
  }
  return incumbent_;
}

std::vector<Importance> DefaultSearch::compute_importance(const GridPoint& winner) {
  std::vector<Importance> result;
  double total = 0;
  for (size_t axis = 0; axis < winner.size(); ++axis) {
    const double increase =
        std::max(0.0, get_cost(replace_index(winner, axis, SearchSpace::kBaselineIndex)) - get_cost(winner));
    result.push_back({space_.get_axes()[axis].key, increase});
    total += increase;
  }
  for (Importance& importance : result) importance.fraction = compute_fraction(importance.fraction, total);
  std::ranges::stable_sort(result, std::greater{}, &Importance::fraction);
  return result;
}

std::optional<std::string> DefaultSearch::find_higher_overcommit(const GridPoint& winner,
                                                                 RiskAssessor& assessor) {
  // These points are not trials, so they bypass `search_`.
  const auto get_candidate = [&](int index) {
    return space_.get_candidate(replace_index(winner, overcommit_axis_, index));
  };
  const ConstraintSet constraints = search_.get_constraints(DataSplit::kFull);
  const int first = winner[overcommit_axis_] + 1;
  const int highest =
      bisect_indexes(first, space_.get_grid()[overcommit_axis_].size,
                     [&](int index) {
                       return assessor.screen_candidates({get_candidate(index)}, DataSplit::kFull)[0] == 0;
                     }) -
      1;
  if (highest < first) return std::nullopt;
  const Summary summary = evaluator_.evaluate(get_candidate(highest));
  if (constraints.compute_infeasibility(summary) > 0 ||
      objective_.get_cost(summary) + objective_.tolerance >= get_cost(winner))
    return std::nullopt;
  return get_candidate(highest).back().to_flow_yaml();
}

}  // namespace headroom::analysis
