#include "analysis/optimize/recommend.h"

#include <fmt/format.h>

#include "analysis/experiment/precision.h"
#include "analysis/optimize/config_text.h"
#include "analysis/optimize/default_search.h"

namespace headroom::analysis {
namespace {

constexpr double kMinJobsToSplit = 200;
constexpr int kCheckReplications = 3, kStressReplications = 2;
constexpr int kValidationSimulations = 32;
constexpr size_t kFinalistCount = 4, kMaxConfirmationCount = 8;
constexpr double kStressFactor = 1.2;
constexpr double kToleranceFraction =
    0.003;  // Of the objective or, for the default objective, of the useful core-hours.

// A limit or objective on one of these columns already specifies how many unfinished jobs are acceptable.
bool counts_finished_jobs(const SummaryColumn& column) {
  constexpr double Summary::* kColumns[] = {&Summary::completed, &Summary::useful_core_hours,
                                            &Summary::held,      &Summary::held_share,
                                            &Summary::holds,     &Summary::failed,
                                            &Summary::removed,   &Summary::unmatched,
                                            &Summary::unfinished};
  return std::ranges::contains(kColumns, column.value);
}

bool has_measured_peak(const workload::Catalog& catalog) {
  return std::ranges::count(catalog.censoring, workload::Censoring::kUnmeasured) < catalog.get_row_count();
}

class PolicyRecommender {
 public:
  PolicyRecommender(Experiment& experiment, const OptimizerOptions& options)
      : evaluator_(experiment, options, true),
        scenario_(evaluator_.get_baseline().scenario),
        space_(SearchSpace::from_scenario(evaluator_)),
        has_custom_search_(!space_.get_axes().empty()),
        precision_(read_precision(scenario_)) {
    const std::optional<Objective> objective = read_objective(scenario_.goal);
    has_custom_objective_ = objective.has_value();
    result_.objective = objective.value_or(Objective{get_summary_column(&Summary::wasted_core_hours)});
    result_.limits = read_constraints(scenario_.limits);
    baseline_ = evaluator_.evaluate(Candidate{});
    if (!has_custom_search_)
      space_ = SearchSpace::make_default(evaluator_.get_baseline(), *evaluator_.get_workload(), baseline_);
    result_.has_default_limits = result_.limits.empty() && !(has_custom_search_ && has_custom_objective_);
    if (result_.has_default_limits) result_.limits = make_default_kill_limits(baseline_);
    result_.grid_point_count = space_.get_point_count();
    // A large workload has lower variance and longer simulations.
    const double default_budget = has_custom_search_ ? 140 : std::clamp(1e7 / baseline_.jobs, 80.0, 200.0);
    budget_ = static_cast<size_t>(options.simulation_budget > 0 ? options.simulation_budget : default_budget);
    evaluator_.set_expected_count(
        static_cast<int>(std::min(static_cast<double>(budget_), 2 * space_.get_point_count())) +
        kValidationSimulations);
  }

  Recommendation compute_recommendation() {
    if (!has_measured_peak(*evaluator_.get_workload()->catalog)) {
      set_verdict(RecommendationStatus::kKeep,
                  "No job's memory use was measured, so no change can be predicted to be safe.");
      record_outcome({});
      return finalize_result({});
    }
    const bool prioritizes_completion =
        !counts_finished_jobs(result_.objective.column) &&
        std::ranges::none_of(result_.limits, counts_finished_jobs, &Constraint::column);
    RiskAssessor assessor(evaluator_, list_assessed_limits());
    Search search(evaluator_, assessor, space_, result_.objective, result_.limits, prioritizes_completion);
    DefaultSearch default_search(evaluator_, space_, search,
                                 make_criterion(result_.objective, std::abs(get_tolerance(baseline_))));
    evaluator_.begin_stage("Searching");
    std::optional<GridPoint> winner = has_custom_search_ ? std::nullopt : default_search.find_winner(budget_);
    if (!winner)
      winner = confirm_winner(
          search, assessor,
          has_custom_search_ ? find_winner(search) : find_best_point(search, DataSplit::kFull));
    constraints_ = search.get_constraints(DataSplit::kFull);
    result_.baseline_violations =
        ConstraintSet::from_baseline(baseline_, result_.limits, constraints_.is_time_limited)
            .list_violations(baseline_);
    const GridPoint best = winner ? *winner : find_best_point(search, DataSplit::kFull);
    evaluator_.begin_stage("Confirming on fresh replications");
    winner ? decide_verdict(best) : reject_candidate(best, assessor);
    const Candidate candidate =
        result_.verdict == RecommendationStatus::kKeep ? Candidate{} : space_.get_candidate(best);
    if (result_.verdict == RecommendationStatus::kChange) add_checks(candidate, assessor);
    record_outcome(candidate);
    result_.importance =
        has_custom_search_ ? search.compute_importance() : default_search.compute_importance(best);
    result_.trials = search.list_trials();
    if (winner && !has_custom_search_ && assessor.has_unknown_curves()) add_data_caveat(default_search, best);
    return finalize_result(candidate);
  }

 private:
  // The default search has the default limit on each kind of kill that the scenario does not limit.
  std::vector<Constraint> list_assessed_limits() const {
    std::vector<Constraint> limits = result_.limits;
    if (has_custom_search_) return limits;
    for (const Constraint& limit : make_default_kill_limits(baseline_))
      if (!std::ranges::contains(limits, limit.column.name,
                                 [](const Constraint& other) { return other.column.name; }))
        limits.push_back(limit);
    return limits;
  }

  void add_checks(const Candidate& candidate, RiskAssessor& assessor) {
    if (has_custom_search_) {
      evaluator_.begin_stage("Trying more memory use and more load");
      result_.checks.push_back(
          run_check("20% more memory use", candidate, {.memory_use = kStressFactor}, kStressReplications));
      result_.checks.push_back(
          run_check("20% more load", candidate, {.load = kStressFactor}, kStressReplications));
    }
    result_.checks.append_range(assessor.run_checks(candidate));
  }

  void add_data_caveat(DefaultSearch& default_search, const GridPoint& winner) {
    RiskAssessor assessor(evaluator_, list_assessed_limits(), true);
    if (const std::optional<std::string> overcommit = default_search.find_higher_overcommit(winner, assessor))
      result_.caveats.push_back(
          fmt::format("Jobs with only a peak limit this advice. With recorded curves, the safe overcommit "
                      "may rise to {}.",
                      *overcommit));
  }

  Recommendation finalize_result(const Candidate& candidate) {
    result_.simulation_count = evaluator_.get_simulation_count();
    const io::ConfigChange change(scenario_, evaluator_.resolve_candidate(candidate));
    if (!candidate.empty()) result_.proposed_scenario = change.make_installed_scenario();
    result_.config = format_recommended_config(result_, scenario_, change);
    return std::move(result_);
  }

  Summary evaluate_full_trace(const GridPoint& grid_point) {
    return evaluator_.evaluate(space_.get_candidate(grid_point));
  }
  bool is_feasible(Search& search, const GridPoint& grid_point) {
    return search.get_constraints(DataSplit::kFull).compute_infeasibility(evaluate_full_trace(grid_point)) ==
               0 &&
           search.screen_point(grid_point);
  }
  double get_tolerance(const Summary& summary) const {
    return kToleranceFraction *
           (has_custom_objective_ ? summary.*result_.objective.column.value : summary.useful_core_hours);
  }

  GridPoint find_best_point(Search& search, DataSplit split) {
    const std::vector<Search::EvaluatedPoint> ranked = search.rank_points(split);
    if (ranked.empty()) scenario_.search.throw_error("has no combination of values that gives a valid pool");
    return ranked[0].grid_point;
  }

  GridPoint find_winner(Search& search) {
    if (baseline_.jobs < kMinJobsToSplit) {
      result_.caveats.push_back(
          fmt::format("With fewer than {} jobs, no period was kept back from the search.", kMinJobsToSplit));
      search.run_search(DataSplit::kFull, budget_);
      return find_best_point(search, DataSplit::kFull);
    }
    const size_t training_budget = budget_ * 3 / 7;
    if (result_.has_default_limits) search.tighten_training_limits();
    search.run_search(DataSplit::kTraining, std::max<size_t>(training_budget, 2));
    training_best_ = find_best_point(search, DataSplit::kTraining);
    std::vector<GridPoint> finalists = {training_best_};
    for (const Search::EvaluatedPoint& evaluated : search.rank_points(DataSplit::kTraining))
      if (finalists.size() < kFinalistCount) finalists.push_back(evaluated.grid_point);
    evaluator_.begin_stage("Trying the best on the whole trace");
    search.assess_points(DataSplit::kFull, finalists);
    search.run_search(DataSplit::kFull, std::max(budget_ - training_budget, 4 * kFinalistCount));
    GridPoint best = find_best_point(search, DataSplit::kFull);
    const double gain = get_objective_cost(result_.objective, evaluate_full_trace(training_best_)) -
                        get_objective_cost(result_.objective, evaluate_full_trace(best));
    return is_feasible(search, training_best_) && gain <= get_tolerance(evaluate_full_trace(best))
               ? training_best_
               : best;
  }

  PairedRuns run_validation(const Candidate& candidate) {
    return evaluator_.compare_with_baseline(candidate, {.replication = 2}, replication_count_);
  }

  // A winner close to a limit may be overfitted to one trace. If so, returns the next best that passes.
  std::optional<GridPoint> confirm_winner(Search& search, RiskAssessor& assessor, const GridPoint& winner) {
    if (!is_feasible(search, winner)) return std::nullopt;
    evaluator_.begin_stage("Testing the best under adverse conditions");
    if (search.confirm_point(winner)) return winner;
    const RobustnessCheck failed = assessor.run_checks(space_.get_candidate(winner)).back();
    result_.caveats.push_back(
        fmt::format("{} did best on the trace as given, but broke the limit on {} in the test \"{}\".",
                    format_parameter_values(to_parameter_values(space_.get_candidate(winner))),
                    failed.violations[0].constraint.column.name, failed.name));
    // The best points are alike, so each failure skips more of them.
    for (size_t failure_count = 0; failure_count < kMaxConfirmationCount; ++failure_count) {
      std::vector<Search::EvaluatedPoint> ranked = search.rank_points(DataSplit::kFull);
      std::erase_if(ranked, [&](const Search::EvaluatedPoint& other) {
        return other.risk > 0 || !is_feasible(search, other.grid_point);
      });
      if (ranked.empty()) break;
      const GridPoint& next =
          ranked[std::min((size_t{1} << failure_count) / 4, ranked.size() - 1)].grid_point;
      if (search.confirm_point(next)) return next;
    }
    return std::nullopt;
  }

  Interval compute_gain(const PairedRuns& runs) const {
    return make_criterion(result_.objective).compute_gain(runs.proposed, runs.baseline);
  }

  // A worse objective passes if the candidate abandons fewer jobs, or the baseline is infeasible.
  RobustnessCheck run_check(const std::string& name, const Candidate& candidate, EvaluationOptions evaluation,
                            int replications) {
    RobustnessCheck check{name, evaluator_.compare_with_baseline(candidate, evaluation, replications)};
    const Summary baseline = compute_mean_summary(check.runs.baseline),
                  proposed = compute_mean_summary(check.runs.proposed);
    std::vector<Constraint> limits =
        result_.has_default_limits ? make_default_kill_limits(baseline) : result_.limits;
    const ConstraintSet constraints =
        ConstraintSet::from_baseline(baseline, std::move(limits), constraints_.is_time_limited);
    check.violations = constraints.list_violations(proposed);
    check.has_passed =
        check.violations.empty() && (compute_gain(check.runs).mean >= -get_tolerance(baseline) ||
                                     constraints.compute_infeasibility(baseline) > 0 ||
                                     count_abandoned_jobs(proposed, constraints.is_time_limited) <
                                         count_abandoned_jobs(baseline, constraints.is_time_limited));
    return check;
  }

  void set_verdict(RecommendationStatus verdict, std::string reason) {
    result_.verdict = verdict;
    result_.reason = std::move(reason);
  }

  void reject_candidate(const GridPoint& best, RiskAssessor& assessor) {
    if (result_.baseline_violations.empty())
      return set_verdict(RecommendationStatus::kKeep,
                         "Only today's settings meet the limits and finish as many jobs.");
    result_.violations = constraints_.list_violations(evaluate_full_trace(best));
    if (result_.violations.empty()) result_.violations = assessor.list_violations(space_.get_candidate(best));
    set_verdict(RecommendationStatus::kInfeasible,
                "None of the settings tried meets the limits while finishing as many jobs as today's.");
  }

  void decide_verdict(const GridPoint& winner) {
    const Candidate candidate = space_.get_candidate(winner);
    const bool is_baseline_feasible = result_.baseline_violations.empty();
    const bool completes_more =
        count_abandoned_jobs(baseline_, constraints_.is_time_limited) > constraints_.max_abandoned_count;
    const auto compute_benefit = [&] {
      const PairedRuns runs = run_validation(candidate);
      return completes_more ? runs.compute_difference(&Summary::completed) : compute_gain(runs);
    };
    if (is_baseline_feasible && compute_benefit().mean > 0 && compute_benefit().low <= 0)
      replication_count_ *= 2;
    reach_precision(candidate);
    const std::string_view objective = result_.objective.column.name;
    const double tolerance =
        has_custom_objective_ ? 1e-9 * (baseline_.*result_.objective.column.value) : get_tolerance(baseline_);
    if (!is_baseline_feasible) {
      set_verdict(RecommendationStatus::kChange,
                  fmt::format("Today's settings break the limit on {}; these meet every limit.",
                              result_.baseline_violations[0].constraint.column.name));
    } else if (completes_more && compute_benefit().mean > 0) {
      set_verdict(RecommendationStatus::kChange, "These settings finish jobs that today's leave unfinished.");
    } else if (const PairedRuns runs = run_validation(candidate);
               make_criterion(result_.objective, tolerance).is_improvement(runs.proposed, runs.baseline)) {
      set_verdict(RecommendationStatus::kChange,
                  fmt::format("These settings improve {} by more than noise, within the limits.", objective));
    } else {
      return set_verdict(
          RecommendationStatus::kKeep,
          fmt::format("No settings within the limits give a distinguishable gain in {}.", objective));
    }
    if (!training_best_.empty()) check_test_split(winner, is_baseline_feasible && !completes_more);
  }

  void check_test_split(const GridPoint& winner, bool can_keep) {
    const RobustnessCheck& test_check = result_.checks.emplace_back(run_check(
        "later period", space_.get_candidate(winner), {.split = DataSplit::kTest}, kCheckReplications));
    if (winner != training_best_) {
      result_.caveats.push_back(
          fmt::format("The later period is not a blind test: the earlier one alone chose {}, and the whole "
                      "trace corrected that.",
                      format_parameter_values(to_parameter_values(space_.get_candidate(training_best_)))));
    } else if (can_keep && compute_gain(test_check.runs).high < 0) {
      set_verdict(RecommendationStatus::kKeep,
                  "The best settings for the earlier period do worse than today's in the later one.");
    }
  }

  void reach_precision(const Candidate& candidate) {
    while (replication_count_ < scenario_.max_replications) {
      const PairedRuns runs = run_validation(candidate);
      if (estimate_replication_count(precision_, runs.proposed, runs.baseline) <= replication_count_) return;
      replication_count_ = std::min(2 * replication_count_, scenario_.max_replications);
    }
  }

  void record_outcome(const Candidate& candidate) {
    result_.settings = to_parameter_values(candidate);
    result_.first_replication = evaluator_.compare_with_baseline(candidate, {}, 1);
    result_.validation = run_validation(candidate);
    std::vector<Breakdown> breakdowns = evaluator_.compute_breakdowns(
        candidate.empty() ? std::vector<Candidate>(1) : std::vector<Candidate>{{}, candidate});
    result_.baseline_breakdown = breakdowns.front();
    result_.proposed_breakdown = breakdowns.back();
    double node_count = 0;
    for (const io::GroupSettings& group : scenario_.groups) node_count += group.hardware.count;
    result_.equivalent_nodes =
        compute_equivalent_nodes(result_.validation.proposed, result_.validation.baseline, node_count);
  }

  CandidateEvaluator evaluator_;
  const io::Scenario& scenario_;
  SearchSpace space_;
  bool has_custom_search_, has_custom_objective_ = false;
  std::vector<PrecisionTarget> precision_;
  int replication_count_ = evaluator_.get_validation_count();
  size_t budget_ = 0;
  Summary baseline_;
  ConstraintSet constraints_;
  GridPoint training_best_;  // The best point on the training split alone.
  Recommendation result_;
};

}  // namespace

Recommendation recommend_policy(Experiment& experiment, const OptimizerOptions& options) {
  return PolicyRecommender(experiment, options).compute_recommendation();
}

}  // namespace headroom::analysis
