#include <fmt/format.h>

#include "analysis/report/report.h"
#include "analysis/report/sections/config_changes.h"
#include "analysis/report/sections/recommendation_sections.h"
#include "analysis/report/sections/sections.h"

namespace headroom::analysis::report {
namespace {

constexpr size_t kMaxHeadingLength = 110;

std::string format_heading(const ReportContext& context, const Recommendation& recommendation) {
  if (recommendation.verdict == RecommendationStatus::kKeep) return "Change nothing";
  if (recommendation.verdict == RecommendationStatus::kInfeasible) return "No settings tried meet the limits";
  if (describe_choices(context, recommendation.settings).size() > kMaxHeadingLength)
    return "Change " + pluralize(recommendation.settings.size(), "setting");
  std::vector<std::string> changes;
  for (const auto& [key, value] : recommendation.settings)
    changes.push_back(context.describe_setting(key, value, " to "));
  return "Set " + join_with_and(changes);
}

void add_config(const ReportContext& context, const Recommendation& recommendation,
                Section& summary_section) {
  add_pool_changes(context, summary_section);
  // The comments in recommended.config contain the site's name and file paths.
  if (context.anonymizer.is_anonymizing()) return add_config_changes(context, summary_section);
  summary_section.add_block(Code{"recommended.config", recommendation.config});
}

Section make_summary_section(const ReportContext& context, const Recommendation& recommendation) {
  Section summary_section{"answer", format_heading(context, recommendation), {}, true};
  const std::string reason = expand_column_names(recommendation.reason);
  if (!context.has_comparison()) {
    summary_section.add_block(Text{reason + " " + describe_outcome(context.get_baseline())});
    summary_section.add_block(make_summary_tiles(context.get_baseline(), nullptr));
  } else {
    const std::string settings = describe_choices(context, recommendation.settings);
    summary_section.add_block(Text{recommendation.verdict == RecommendationStatus::kInfeasible
                                       ? fmt::format("{} The nearest miss is {} ({}).", reason, settings,
                                                     describe_violations(recommendation.violations))
                                   : settings.size() > kMaxHeadingLength
                                       ? fmt::format("{} They are {}.", reason, settings)
                                       : reason});
    summary_section.add_block(make_summary_tiles(*context.compared, &context.get_baseline()));
    summary_section.add_block(make_impact_list(context, recommendation.equivalent_nodes));
  }
  for (const RobustnessCheck& check : recommendation.checks)
    if (!check.has_passed)
      summary_section.add_block(
          make_alert(fmt::format("The change does not hold up in one test: {}.", check.name)));
  if (recommendation.verdict == RecommendationStatus::kChange)
    add_config(context, recommendation, summary_section);
  summary_section.add_block(make_note(fmt::format(
      "The goal was to {} {}, finishing as many jobs as today{}.",
      recommendation.objective.maximize ? "raise" : "lower",
      get_metric(recommendation.objective.column.value).get_lowercase_title(),
      recommendation.limits.empty() ? "" : ", with " + describe_constraints(recommendation.limits))));
  return summary_section;
}

Section make_robustness_section(const Recommendation& recommendation) {
  if (recommendation.checks.empty()) return {};
  const Metric objective = get_metric(recommendation.objective.column.value);
  Table table{objective.title + " in each test",
              {{"Test"}, {"Today"}, {"Recommended"}, {"Change (95% interval)"}, {"Holds up"}}};
  for (const RobustnessCheck& check : recommendation.checks) {
    const Interval change = check.runs.compute_difference(objective.value);
    table.rows.push_back(
        {{{capitalize(check.name)},
          make_cell(objective.get_value(compute_mean_summary(check.runs.baseline)), objective.unit),
          make_cell(objective.get_value(compute_mean_summary(check.runs.proposed)), objective.unit),
          {format_signed_value(change.mean, objective.unit) + format_interval_suffix(change, objective.unit),
           change.mean},
          {check.has_passed           ? "yes"
           : check.violations.empty() ? "no: worse than today"
                                      : "no: " + describe_violations(check.violations)}},
         !check.has_passed});
  }
  return {"checks", "Does it hold up?", {table}, true};
}

Section make_search_section(const ReportContext& context, const Recommendation& recommendation) {
  Section section{"search", "What the search tried"};
  section.add_block(
      Text{fmt::format("It took {}, of {}.", pluralize(recommendation.simulation_count, "simulation"),
                       pluralize(recommendation.grid_point_count, "possible combination"))});
  std::vector<ParetoPoint> points{{"Today", context.get_baseline().first_replication, PointRole::kBaseline}};
  if (context.has_comparison())
    points.push_back({describe_choices(context, recommendation.settings), context.compared->first_replication,
                      PointRole::kChosen});
  for (const Trial& trial : recommendation.trials)
    points.push_back({describe_choices(context, trial.settings), trial.summary});
  add_pareto_charts(points, context.has_comparison() ? context.compared->label : "", section);
  if (section.blocks.size() > 1 && !std::ranges::all_of(recommendation.trials, &Trial::is_full_trace))
    section.add_block(make_note("Most dots come from the earlier part of the trace, scaled to the whole."));

  Chart importance_chart{ChartKind::kBars,
                         "Which settings matter",
                         "Each setting's share of the variation in the goal.",
                         {{"title", "Share of the variation"}, {"unit", "share"}}};
  for (const auto& [key, fraction] : recommendation.importance)
    importance_chart.data["rows"].push_back(
        {{"name", capitalize(format_key_name(context.anonymizer.anonymize_code(key)))},
         {"value", fraction},
         {"tone", ""}});
  if (recommendation.importance.size() > 1 && recommendation.importance.front().fraction > 0)
    section.add_block(Charts{importance_chart});
  return section;
}

}  // namespace

Document make_report(Experiment& experiment, const Recommendation& recommendation,
                     const ReportRequest& request) {
  ReportContext context(experiment, request, experiment.get_file().get_variants().front().overrides);
  set_policies(context, recommendation.first_replication, recommendation.validation,
               recommendation.verdict == RecommendationStatus::kChange ? "Recommended" : "Nearest miss",
               recommendation.proposed_scenario);
  const Section summary_section = make_summary_section(context, recommendation);
  const Section backtest = make_backtest_section(request.verification.backtest, context.anonymizer);
  std::vector<std::string> caveats = recommendation.caveats;
  for (std::string& caveat : caveats) caveat = expand_column_names(caveat);
  return assemble_report(
      context,
      {summary_section,
       recommendation.verdict == RecommendationStatus::kChange ? make_rollout_section(context) : Section{},
       make_robustness_section(recommendation), backtest, make_core_hours_section(context),
       make_jobs_section(context), make_job_timelines_section(context),
       make_search_section(context, recommendation), make_requests_section(context, request.peak_classes),
       make_pool_memory_section(context), make_waits_section(context), make_owners_section(context)},
      caveats);
}

}  // namespace headroom::analysis::report
