#include "analysis/optimize/capacity.h"

#include <fmt/format.h>

#include "analysis/experiment/key_category.h"
#include "analysis/optimize/cheapest_pool.h"
#include "analysis/optimize/load_limit.h"
#include "io/text/quantities.h"

namespace headroom::analysis {
namespace {

constexpr double kDefaultWaitS = 4 * 3600;
constexpr double kUpgradeFactor = 1.25;
constexpr int kCapacityValidationReplications = 5, kSimulationsPerSearch = 14, kSimulationsForIntervals = 60;

std::vector<double> read_loads(const io::YamlNode& growth) {
  constexpr size_t kMaxLoadCount = 20;
  if (growth.kind == io::YamlNode::Kind::kNull) return {1, 1.2, 1.5};
  std::vector<double> loads = {1};
  if (growth.is_off()) return loads;
  if (growth.get_items().size() > kMaxLoadCount)
    growth.throw_error(fmt::format("has {} loads, which exceeds the maximum of {}", growth.get_items().size(),
                                   kMaxLoadCount));
  for (const io::YamlNode& item : growth.get_items()) {
    const bool is_increase = item.as_string().ends_with('%');
    const double load = item.as_number(0, 100) + (is_increase ? 1 : 0);
    if (load < 1)
      item.throw_error(
          fmt::format("is {}, which is below 1; write an increase such as 20%, or a multiple such as 1.2",
                      item.as_string()));
    if (!std::ranges::contains(loads, load)) loads.push_back(load);
  }
  std::ranges::sort(loads);
  return loads;
}

io::Override make_count_override(const std::string& group, int count) {
  io::Override setting = io::YamlNode::make_scalar(std::to_string(count), {"the default search"});
  setting.key = fmt::format("pool.{}.count", group);
  return setting;
}

int get_node_count(const io::Scenario& scenario, const std::string& name) {
  for (const io::GroupSettings& group : scenario.groups)
    if (group.hardware.name == name) return group.hardware.count;
  return 0;
}

class CapacityPlanner {
 public:
  CapacityPlanner(Experiment& experiment, const OptimizerOptions& options)
      : evaluator_(experiment, options),
        baseline_(evaluator_.get_baseline().scenario),
        loads_(read_loads(baseline_.growth)),
        node_types_(evaluator_.resolve_candidate({make_count_override("*", 1)}).groups),
        space_(SearchSpace::from_scenario(evaluator_)) {
    plan_.limits = read_constraints(baseline_.limits);
    plan_.has_default_limits = plan_.limits.empty();
    if (plan_.has_default_limits) plan_.limits = {{get_summary_column(&Summary::wait_p95_s), kDefaultWaitS}};
    plan_.baseline_cost = compute_pool_cost(baseline_);
    add_counts_to_space();
    evaluator_.set_expected_count(
        kSimulationsPerSearch * baseline_.replications *
            static_cast<int>(3 + loads_.size() * node_types_.size() * node_types_.size()) +
        kSimulationsForIntervals);
  }

  CapacityPlan compute_plan() {
    for (const double load : loads_) {
      evaluator_.begin_stage(
          fmt::format("Finding the cheapest pool for {:.0f}% of today's load", 100 * load));
      plan_for_load(load);
    }
    evaluator_.begin_stage("Loading today's pool, and trying more memory and more cores");
    plan_.load_limit = compute_load_limit({});
    compare_upgrades();
    check_trace_length();
    plan_.simulation_count = evaluator_.get_simulation_count();
    return std::move(plan_);
  }

 private:
  // Unless `search` has node counts, adds an axis for each node type, from 0 to well above the expected need.
  void add_counts_to_space() {
    constexpr double kMaxGrowthFactor = 8, kMinAxisRange = 256, kMaxStepCount = 5000;
    std::vector<io::SweepAxis> axes = space_.get_axes();
    if (std::ranges::any_of(axes, [](const io::SweepAxis& axis) { return is_node_count_key(axis.key); }))
      return;
    for (const io::GroupSettings& node_type : node_types_) {
      const double equivalent_count =
          static_cast<double>(evaluator_.get_baseline().built.pool.count_cores()) / node_type.hardware.cpus;
      const double max_allowed_count = static_cast<double>(io::kMaxPoolSlotCount) / node_type.hardware.cpus /
                                       static_cast<double>(node_types_.size());
      const double max_count =
          std::max(equivalent_count,
                   std::min(std::max(kMinAxisRange, kMaxGrowthFactor * loads_.back() * equivalent_count),
                            max_allowed_count / 2));
      io::SweepAxis& axis = axes.emplace_back();
      for (int count = 0; count <= max_count; count += static_cast<int>(std::max(1.0, count / kMaxStepCount)))
        axis.values.push_back(make_count_override(node_type.hardware.name, count));
      axis.key = axis.values.front().key;
    }
    space_ = SearchSpace(std::move(axes));
  }

  Summary evaluate_mean(const Candidate& candidate, EvaluationOptions evaluation) {
    return evaluate_means(evaluator_, {{candidate, evaluation}})[0];
  }

  void plan_for_load(double load) {
    PoolPlan& pool = plan_.plans.emplace_back();
    pool.load = load;
    pool.baseline_summary = evaluate_mean({}, {.load = load});
    const ConstraintSet constraints =
        ConstraintSet::from_baseline(pool.baseline_summary, plan_.limits, baseline_.until.has_value());
    Candidate candidate = space_.get_candidate(find_cheapest_pool(evaluator_, space_, constraints, load));
    const bool is_better = constraints.compute_infeasibility(evaluate_mean(candidate, {.load = load})) == 0 &&
                           compute_pool_cost(evaluator_.resolve_candidate(candidate)) < plan_.baseline_cost;
    if (constraints.compute_infeasibility(pool.baseline_summary) == 0 && !is_better) candidate.clear();

    const io::Scenario chosen = evaluator_.resolve_candidate(candidate);
    pool.summary = evaluate_mean(candidate, {.load = load});
    pool.violations = constraints.list_violations(pool.summary);
    pool.is_feasible = pool.violations.empty();
    pool.cost = compute_pool_cost(chosen);
    pool.settings = to_parameter_values(candidate);
    for (const io::GroupSettings& node_type : node_types_) {
      const condor::Hardware& node = node_type.hardware;
      pool.nodes.push_back({node.name, get_node_count(baseline_, node.name),
                            get_node_count(chosen, node.name), node.cpus,
                            sim::to_real_mib(node.machine.ram) / 1024, node.cost});
    }
    if (load != 1) return;
    plan_.verdict = !pool.is_feasible   ? RecommendationStatus::kInfeasible
                    : candidate.empty() ? RecommendationStatus::kKeep
                                        : RecommendationStatus::kChange;
    if (!candidate.empty()) plan_.proposed_scenario = chosen;
    plan_.first_replication = evaluator_.compare_with_baseline(candidate, {}, 1);
    plan_.validation = evaluator_.compare_with_baseline(
        candidate, {.replication = baseline_.replications + 1}, kCapacityValidationReplications);
    const ConstraintSet validation_constraints = ConstraintSet::from_baseline(
        compute_mean_summary(plan_.validation.baseline), plan_.limits, constraints.is_time_limited);
    if (const auto violations =
            validation_constraints.list_violations(compute_mean_summary(plan_.validation.proposed));
        pool.is_feasible && !violations.empty())
      plan_.caveats.push_back(fmt::format(
          "The pool for today's load has no room to spare: in fresh replications {} averages "
          "{:.5g}, against a limit "
          "of {:.5g}. Set `replications` to plan for the average of several.",
          violations[0].constraint.column.name, violations[0].value, violations[0].constraint.max_value));
  }

  void check_trace_length() {
    const auto jobs = evaluator_.get_workload();
    const sim::Duration arrival_span = jobs->jobs.back().submit - jobs->jobs.front().submit;
    const auto exceeds_span = [&](const Constraint& limit) {
      return limit.column.kind == MetricKind::kWait && limit.max_value > sim::to_seconds(arrival_span);
    };
    if (std::ranges::any_of(plan_.limits, exceeds_span))
      plan_.caveats.push_back(
          fmt::format("The jobs all come within {}, which is less than the limit on waits, so a small pool "
                      "can work them off "
                      "afterwards. For steady demand, plan with a longer trace or a shorter limit.",
                      io::format_duration(arrival_span)));
  }

  LoadLimit compute_load_limit(EvaluationOptions evaluation) {
    return find_load_limit(evaluator_, {plan_.limits, baseline_.until.has_value(), HUGE_VAL, 0}, evaluation);
  }

  // The better upgrade has the higher maximum load. The mean wait breaks a tie.
  void compare_upgrades() {
    constexpr double kMinGainFactor = 1.03;
    plan_.upgrade_load = std::max(1.0, plan_.load_limit.first_infeasible_load.value_or(1));
    for (EvaluationOptions evaluation : {EvaluationOptions{.node_memory = kUpgradeFactor},
                                         EvaluationOptions{.node_cores = kUpgradeFactor}}) {
      evaluation.load = plan_.upgrade_load;
      plan_.upgrade_options.push_back({evaluation.node_memory > 1 ? Upgrade::kMemory : Upgrade::kCores,
                                       compute_load_limit(evaluation), evaluate_mean({}, evaluation)});
      plan_.upgrade_options.back().gain =
          compute_load_gain(plan_.upgrade_options.back().load_limit, plan_.load_limit);
    }
    if (!plan_.load_limit.first_infeasible_load) return;
    const auto select_upgrade = [&](double baseline, double memory, double cores) {
      return std::max(memory, cores) <= kMinGainFactor * baseline ? Upgrade::kNeither
             : memory > kMinGainFactor * cores                    ? Upgrade::kMemory
             : cores > kMinGainFactor * memory                    ? Upgrade::kCores
                                                                  : Upgrade::kBoth;
    };
    const UpgradeOption &memory = plan_.upgrade_options[0], &cores = plan_.upgrade_options[1];
    const double baseline = plan_.load_limit.sustained;
    const auto get_significant_load = [&](const UpgradeOption& upgrade_option) {
      if (upgrade_option.gain.sample_count == 0) return upgrade_option.load_limit.sustained;
      return baseline + (upgrade_option.gain.excludes_zero() ? upgrade_option.gain.mean : 0);
    };
    plan_.better_upgrade =
        select_upgrade(baseline, get_significant_load(memory), get_significant_load(cores));
    if (plan_.better_upgrade != Upgrade::kNeither && plan_.better_upgrade != Upgrade::kBoth) return;
    const auto get_inverse_wait = [](const Summary& summary) { return 1 / (60 + summary.wait_mean_s); };
    const Upgrade by_waits =
        select_upgrade(get_inverse_wait(evaluate_mean({}, {.load = plan_.upgrade_load})),
                       get_inverse_wait(memory.summary), get_inverse_wait(cores.summary));
    if (by_waits != Upgrade::kNeither) plan_.better_upgrade = by_waits;
  }

  CandidateEvaluator evaluator_;
  const io::Scenario& baseline_;
  std::vector<double> loads_;
  std::vector<io::GroupSettings> node_types_;  // Includes groups whose baseline count is 0.
  SearchSpace space_;
  CapacityPlan plan_;
};

}  // namespace

CapacityPlan plan_capacity(Experiment& experiment, const OptimizerOptions& options) {
  return CapacityPlanner(experiment, options).compute_plan();
}

}  // namespace headroom::analysis
