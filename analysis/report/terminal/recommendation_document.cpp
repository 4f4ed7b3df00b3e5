#include <absl/strings/strip.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/optimize/recommendation_files.h"
#include "analysis/report/sections/backtest_section.h"
#include "analysis/report/terminal/common_sections.h"
#include "analysis/report/terminal/terminal_documents.h"

namespace headroom::analysis::report {
namespace {

constexpr size_t kMaxFrontRowCount = 8;
constexpr double kMinImportance = 0.005;
constexpr double Summary::* kFrontMetrics[] = {&Summary::jobs_per_day, &Summary::lost_core_hours,
                                               &Summary::holds, &Summary::wait_p95_s};

Section make_verdict_section(const Recommendation& recommendation, const Verification& verification) {
  Section section{
      "verdict", "",
      describe_verdict(verification, get_verdict_name(recommendation.verdict), recommendation.reason)};
  if (recommendation.verdict == RecommendationStatus::kInfeasible)
    section.add_block(
        Text{fmt::format("In the nearest miss, {}:", format_violations(recommendation.violations))});
  section.add_block(make_settings_list(recommendation.settings));
  return section;
}

Section make_outcome_section(const Recommendation& recommendation) {
  const Objective& objective = recommendation.objective;
  std::vector<double Summary::*> metrics = {objective.column.value};
  for (const Constraint& limit : recommendation.limits) metrics.push_back(limit.column.value);
  Section section =
      make_paired_section(recommendation.validation, "today",
                          recommendation.verdict == RecommendationStatus::kKeep     ? ""
                          : recommendation.verdict == RecommendationStatus::kChange ? "recommended"
                                                                                    : "nearest miss",
                          metrics);
  section.blocks.insert(
      section.blocks.begin(),
      Text{fmt::format("Goal: {} {}. {}", objective.maximize ? "maximize" : "minimize", objective.column.name,
                       format_limits(recommendation.limits, recommendation.has_default_limits))});
  if (const Interval& nodes = recommendation.equivalent_nodes;
      recommendation.verdict == RecommendationStatus::kChange && nodes.low > 0)
    section.add_block(
        Text{fmt::format("The waste saved equals {} ± {} nodes.", format_value(nodes.mean, Unit::kAmount),
                         format_value(nodes.get_half_width(), Unit::kAmount))});
  return section;
}

Section make_checks_section(const Recommendation& recommendation) {
  const SummaryColumn& objective = recommendation.objective.column;
  List list;
  for (const RobustnessCheck& check : recommendation.checks)
    list.items.push_back(
        {fmt::format("{} the test ({}):", check.has_passed ? "Survives" : "Does not survive", check.name),
         check.violations.empty()
             ? fmt::format("{} changes by {}.", objective.name,
                           format_change(check.runs.compute_difference(objective.value), objective.unit))
             : format_violations(check.violations) + "."});
  return {"checks", "", {list}};
}

Section make_importance_section(const Recommendation& recommendation) {
  std::vector<std::string> parts;
  for (const auto& [key, fraction] : recommendation.importance)
    if (fraction >= kMinImportance) parts.push_back(key + " " + format_percent(fraction));
  if (parts.empty()) return {};
  return {
      "importance", "", {Text{fmt::format("What matters most to the goal: {}.", fmt::join(parts, ", "))}}};
}

Table::Row make_trial_row(const Trial& trial, const std::vector<Importance>& axes) {
  Table::Row row;
  for (const Importance& axis : axes) {
    const auto choice = std::ranges::find(trial.settings, axis.key, &ParameterValue::key);
    row.cells.push_back({choice == trial.settings.end() ? "as today" : choice->value});
  }
  for (const auto metric : kFrontMetrics)
    row.cells.push_back(make_metric_cell(get_summary_column(metric), trial.summary));
  row.cells.push_back({trial.is_feasible ? "yes" : "no"});
  return row;
}

Section make_front_section(const Recommendation& recommendation) {
  std::vector<Trial> front;
  std::ranges::copy_if(recommendation.trials, std::back_inserter(front), &Trial::is_pareto_optimal);
  if (front.empty()) return {};
  std::ranges::stable_sort(front, {}, [](const Trial& trial) { return -trial.summary.jobs_per_day; });
  const size_t row_count = std::min(front.size(), kMaxFrontRowCount);
  Table table{
      fmt::format(
          "The Pareto front of throughput, lost work, holds and waits ({} of {}; all are in search.csv):",
          row_count, front.size()),
      {}};
  for (const Importance& axis : recommendation.importance)
    table.columns.push_back({std::string(absl::StripPrefix(axis.key, "policy."))});
  for (const auto metric : kFrontMetrics)
    table.columns.push_back({std::string(get_summary_column(metric).name)});
  table.columns.push_back({"in limits"});

  const auto chosen = std::ranges::find(recommendation.trials, recommendation.settings, &Trial::settings);
  bool is_chosen_missing =
      recommendation.verdict == RecommendationStatus::kChange && chosen != recommendation.trials.end();
  for (size_t row = 0; row < row_count; ++row) {
    const Trial& trial = front[row * (front.size() - 1) / std::max<size_t>(row_count - 1, 1)];
    is_chosen_missing &= trial.settings != recommendation.settings;
    table.rows.push_back(make_trial_row(trial, recommendation.importance));
  }
  if (!is_chosen_missing) return {"front", "", {table}};
  table.rows.push_back(make_trial_row(*chosen, recommendation.importance));
  return {"front",
          "",
          {table, make_note(chosen->is_pareto_optimal
                                ? "The last row is the recommendation."
                                : "The last row is the recommendation. It was chosen by the goal and the "
                                  "limits, which the front does not weigh.")}};
}

}  // namespace

Document make_terminal_document(const Recommendation& recommendation, const Verification& verification) {
  Section notes = make_notes_section(recommendation.caveats);
  notes.add_block(
      Text{fmt::format("{} simulations; the full grid has {:.0f} points.",
                       format_value(recommendation.simulation_count), recommendation.grid_point_count)});
  return {"",
          "",
          {make_verdict_section(recommendation, verification), make_outcome_section(recommendation),
           make_checks_section(recommendation), make_importance_section(recommendation),
           make_front_section(recommendation), make_backtest_section(verification.backtest), notes}};
}

}  // namespace headroom::analysis::report
