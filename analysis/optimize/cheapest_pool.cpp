#include "analysis/optimize/cheapest_pool.h"

#include "analysis/experiment/key_category.h"

namespace headroom::analysis {
namespace {

class NodeMixSearch {
 public:
  NodeMixSearch(CandidateEvaluator& evaluator, const SearchSpace& space, const ConstraintSet& constraints,
                double load)
      : evaluator_(evaluator), space_(space), constraints_(constraints), load_(load) {
    for (size_t axis = 0; axis < space.get_axes().size(); ++axis) {
      const bool is_count = is_node_count_key(space.get_axes()[axis].key);
      (is_count ? count_axes_ : other_axes_).push_back(axis);
      best_.push_back(is_count ? get_last_index(axis) : get_last_index(axis) / 2);
    }
  }

  GridPoint find_cheapest() {
    constexpr int kMaxRoundCount = 4;
    best_ = tune_other_axes(best_);
    if (compute_infeasibilities({best_})[0] > 0) return best_;
    const GridPoint largest = best_;
    shrink_pool(largest, count_axes_);
    for (const size_t single_axis : count_axes_) {
      GridPoint homogeneous = largest;
      for (const size_t axis : count_axes_) homogeneous[axis] = 0;
      if (fill_remaining_budget(homogeneous, single_axis) && compute_infeasibilities({homogeneous})[0] == 0)
        shrink_pool(homogeneous, {single_axis});
    }
    for (int round = 0; round < kMaxRoundCount; ++round) {
      exchange_nodes();
      if (!try_retuning()) break;
    }
    return best_;
  }

 private:
  int get_last_index(size_t axis) const { return space_.get_grid()[axis].size - 1; }

  // Unset for a grid point without nodes.
  std::optional<double> get_cost(const GridPoint& grid_point) const {
    try {
      return compute_pool_cost(evaluator_.resolve_candidate(space_.get_candidate(grid_point)));
    } catch (const sim::InputError&) {
      return std::nullopt;
    }
  }

  std::vector<double> compute_infeasibilities(const std::vector<GridPoint>& grid_points) {
    std::vector<CandidateEvaluator::Task> tasks;
    for (const GridPoint& grid_point : grid_points)
      if (get_cost(grid_point)) tasks.push_back({space_.get_candidate(grid_point), {.load = load_}});
    const std::vector<Summary> results = evaluate_means(evaluator_, tasks);
    std::vector<double> infeasibilities;
    infeasibilities.reserve(grid_points.size());
    size_t next = 0;
    for (const GridPoint& grid_point : grid_points)
      infeasibilities.push_back(get_cost(grid_point) ? constraints_.compute_infeasibility(results[next++])
                                                     : HUGE_VAL);
    return infeasibilities;
  }

  // Scales the counts on `axes` of the feasible pool `from` down to the smallest feasible pool.
  void shrink_pool(const GridPoint& from, const std::vector<size_t>& axes) {
    int steps = 1;
    for (const size_t axis : axes) steps = std::max(steps, from[axis]);
    const auto get_step_point = [&](int step) {
      GridPoint grid_point = from;
      for (const size_t axis : axes)
        grid_point[axis] = static_cast<int>((int64_t{from[axis]} * step + steps - 1) / steps);
      return grid_point;
    };
    best_ = get_step_point(find_first_passing(steps, [&](const std::vector<int>& probes) {
      std::vector<GridPoint> grid_points;
      std::ranges::transform(probes, std::back_inserter(grid_points), get_step_point);
      std::vector<bool> passed;
      for (const double infeasibility : compute_infeasibilities(grid_points))
        passed.push_back(infeasibility == 0);
      return passed;
    }));
  }

  // Sets `axis` of `grid_point` to the maximum count whose cost is below that of `best_`.
  bool fill_remaining_budget(GridPoint& grid_point, size_t axis) const {
    const double max_cost = get_cost(best_).value_or(0) * (1 - 1e-12);
    const int first_over_budget =
        find_first_passing(get_last_index(axis) + 1, [&](const std::vector<int>& probes) {
          std::vector<bool> is_over_budget;
          for (const int index : probes) {
            grid_point[axis] = index;
            is_over_budget.push_back(get_cost(grid_point).value_or(0) >= max_cost);
          }
          return is_over_budget;
        });
    grid_point[axis] = first_over_budget - 1;
    return first_over_budget > 0;
  }

  // Adds each of `changes` to one node type's count, and spends the remaining budget on another type.
  bool try_exchanges(const std::vector<int>& changes) {
    for (const size_t changed : count_axes_) {
      for (const size_t filled : count_axes_) {
        std::vector<GridPoint> grid_points;
        for (const int change : changes) {
          GridPoint grid_point = best_;
          grid_point[changed] = std::clamp(grid_point[changed] + change, 0, get_last_index(changed));
          if (fill_remaining_budget(grid_point, filled)) grid_points.push_back(grid_point);
        }
        const std::vector<double> infeasibilities = compute_infeasibilities(grid_points);
        if (const auto first_feasible = std::ranges::find(infeasibilities, 0.0);
            first_feasible != infeasibilities.end()) {
          shrink_pool(grid_points[first_feasible - infeasibilities.begin()], {filled});
          return true;
        }
      }
    }
    return false;
  }

  // Halves the stride down to `radius`, then tries every change within it, since integer counts make costs
  // uneven.
  void exchange_nodes() {
    const int radius = count_axes_.size() > 2 ? 3 : 8;
    int stride = 1;
    for (const size_t axis : count_axes_) stride = std::max(stride, best_[axis]);
    while (stride > radius)
      if (!try_exchanges({stride, -stride})) stride /= 2;
    std::vector<int> changes = {0};
    for (int change = 1; change <= radius; ++change) changes.insert(changes.end(), {change, -change});
    while (try_exchanges(changes)) {
    }
  }

  // Coordinate descent on infeasibility, over the axes that are not node counts.
  GridPoint tune_other_axes(GridPoint grid_point) {
    constexpr int kMaxProbeCount = 12;
    for (const size_t axis : other_axes_) {
      std::vector<GridPoint> grid_points = {grid_point};
      const int probe_count = space_.get_grid()[axis].is_ordered
                                  ? std::min(get_last_index(axis), kMaxProbeCount)
                                  : get_last_index(axis);
      for (int i = 0; i <= probe_count; ++i)
        grid_points.emplace_back(grid_point)[axis] = i * get_last_index(axis) / std::max(probe_count, 1);
      const std::vector<double> infeasibilities = compute_infeasibilities(grid_points);
      grid_point = grid_points[std::ranges::min_element(infeasibilities) - infeasibilities.begin()];
    }
    return grid_point;
  }

  // Returns whether tuning the other axes made a cheaper pool feasible.
  bool try_retuning() {
    for (const size_t axis : count_axes_) {
      GridPoint smaller = best_;
      if (other_axes_.empty() || !fill_remaining_budget(smaller, axis)) continue;
      smaller = tune_other_axes(smaller);
      if (compute_infeasibilities({smaller})[0] > 0 || get_cost(smaller) >= get_cost(best_)) continue;
      for (GridPoint previous; previous != best_ && compute_infeasibilities({smaller})[0] == 0;
           smaller = tune_other_axes(smaller)) {
        previous = best_;
        shrink_pool(smaller, {axis});
        smaller = best_;
        if (!fill_remaining_budget(smaller, axis)) break;
      }
      return true;
    }
    return false;
  }

  CandidateEvaluator& evaluator_;
  const SearchSpace& space_;
  const ConstraintSet& constraints_;
  double load_;
  std::vector<size_t> count_axes_, other_axes_;
  GridPoint best_;
};

}  // namespace

double compute_pool_cost(const io::Scenario& scenario) {
  double cost = 0;
  for (const io::GroupSettings& group : scenario.groups) cost += group.hardware.count * group.hardware.cost;
  return cost;
}

std::vector<Summary> evaluate_means(CandidateEvaluator& evaluator,
                                    const std::vector<CandidateEvaluator::Task>& tasks) {
  const auto replications = static_cast<size_t>(evaluator.get_baseline().scenario.replications);
  std::vector<CandidateEvaluator::Task> replicated;
  for (const CandidateEvaluator::Task& task : tasks)
    for (size_t i = 0; i < replications; ++i)
      replicated.emplace_back(task).evaluation.replication = static_cast<int>(i) + 1;
  const std::vector<Summary> runs = evaluator.evaluate(replicated);
  std::vector<Summary> means;
  for (size_t first = 0; first < runs.size(); first += replications)
    means.push_back(compute_mean_summary(std::span(runs).subspan(first, replications)));
  return means;
}

int find_first_passing(int end, const std::function<std::vector<bool>(const std::vector<int>&)>& predicate) {
  for (int begin = 0; begin < end;) {
    const std::vector<int> probes = {begin + (end - begin) / 3, begin + 2 * (end - begin) / 3};
    const std::vector<bool> passed = predicate(probes);
    if (passed[0] || passed[1]) end = probes[passed[0] ? 0 : 1];
    if (!passed[0]) begin = probes[passed[1] ? 0 : 1] + 1;
  }
  return end;
}

GridPoint find_cheapest_pool(CandidateEvaluator& evaluator, const SearchSpace& space,
                             const ConstraintSet& constraints, double load) {
  return NodeMixSearch(evaluator, space, constraints, load).find_cheapest();
}

}  // namespace headroom::analysis
