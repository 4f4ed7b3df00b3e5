#include "analysis/optimize/recommendation_files.h"

#include <fmt/format.h>

#include "analysis/experiment/result_files.h"
#include "analysis/metrics/result_json.h"
#include "analysis/optimize/load_format.h"

namespace headroom::analysis {
namespace {

Json build_json(const Interval& interval) {
  return {{"mean", interval.mean}, {"low", interval.low}, {"high", interval.high}};
}

Json build_json(const ParameterValues& parameters) {
  Json settings = Json::object();
  for (const auto& [key, value] : parameters) settings[key] = value;
  return settings;
}

Json build_json(const std::vector<Constraint>& limits) {
  Json map = Json::object();
  for (const Constraint& limit : limits) map[std::string(limit.column.name)] = limit.max_value;
  return map;
}

Json build_json(const std::vector<ConstraintViolation>& violations) {
  Json list = Json::array();
  for (const auto& [limit, value] : violations)
    list.push_back({{"column", limit.column.name}, {"limit", limit.max_value}, {"value", value}});
  return list;
}

Json build_json(const LoadLimit& limit) {
  return {{"sustained", limit.sustained},
          {"interval", limit.by_replication.empty() ? Json() : build_json(limit.get_interval())},
          {"breaks_at", limit.first_infeasible_load ? Json(*limit.first_infeasible_load) : Json()},
          {"broken", build_json(limit.violations)}};
}

void add_comparison(Json& json, const PairedRuns& first_replication, const PairedRuns& validation) {
  json["replications"] = validation.baseline.size();
  for (const SummaryColumn& column : get_summary_columns()) {
    const std::string name(column.name);
    json["baseline"][name] = build_json(compute_column_interval(validation.baseline, column.value));
    json["baseline"][name]["as_given"] = first_replication.baseline[0].*column.value;
    json["recommended"][name] = build_json(compute_column_interval(validation.proposed, column.value));
    json["recommended"][name]["as_given"] = first_replication.proposed[0].*column.value;
    json["difference"][name] = build_json(validation.compute_difference(column.value));
  }
}

Json build_json(const PoolPlan& pool) {
  Json nodes = Json::object();
  for (const NodeCount& node_type : pool.nodes) nodes[node_type.group] = node_type.count;
  return {{"load", pool.load},
          {"feasible", pool.is_feasible},
          {"cost", pool.cost},
          {"nodes", nodes},
          {"settings", build_json(pool.settings)},
          {"broken", build_json(pool.violations)},
          {"summary", build_metrics_json(pool.summary)}};
}

}  // namespace

std::string_view get_verdict_name(RecommendationStatus verdict) {
  constexpr std::string_view kNames[] = {"change", "keep", "infeasible"};
  return kNames[static_cast<size_t>(verdict)];
}

std::string to_json(const Recommendation& recommendation) {
  Json json = {{"verdict", get_verdict_name(recommendation.verdict)},
               {"reason", recommendation.reason},
               {"settings", build_json(recommendation.settings)},
               {"simulations", recommendation.simulation_count},
               {"grid_points", recommendation.grid_point_count},
               {"limits", build_json(recommendation.limits)},
               {"caveats", recommendation.caveats},
               {"equivalent_nodes", build_json(recommendation.equivalent_nodes)},
               {"checks", Json::array()},
               {"pareto_front", Json::array()}};
  json["goal"][recommendation.objective.maximize ? "maximize" : "minimize"] =
      recommendation.objective.column.name;
  if (recommendation.verdict == RecommendationStatus::kInfeasible)
    json["nearest_miss"] = {{"settings", build_json(recommendation.settings)},
                            {"broken", build_json(recommendation.violations)}};
  for (const RobustnessCheck& check : recommendation.checks)
    json["checks"].push_back({{"name", check.name},
                              {"passed", check.has_passed},
                              {"broken", build_json(check.violations)},
                              {"goal_difference", build_json(check.runs.compute_difference(
                                                      recommendation.objective.column.value))}});
  for (const auto& [key, fraction] : recommendation.importance) json["importance"][key] = fraction;
  for (const Trial& trial : recommendation.trials)
    if (trial.is_pareto_optimal)
      json["pareto_front"].push_back({{"settings", build_json(trial.settings)},
                                      {"feasible", trial.is_feasible},
                                      {"whole_trace", trial.is_full_trace},
                                      {"jobs_per_day", trial.summary.jobs_per_day},
                                      {"lost_core_hours", trial.summary.lost_core_hours},
                                      {"holds", trial.summary.holds},
                                      {"wait_p95_s", trial.summary.wait_p95_s}});
  add_comparison(json, recommendation.first_replication, recommendation.validation);
  return serialize_json(json);
}

std::string to_json(const CapacityPlan& plan) {
  Json json = {{"verdict", get_verdict_name(plan.verdict)},
               {"settings", build_json(plan.plans[0].settings)},
               {"simulations", plan.simulation_count},
               {"limits", build_json(plan.limits)},
               {"caveats", plan.caveats},
               {"cost", plan.plans[0].cost},
               {"cost_today", plan.baseline_cost},
               {"load_limit", build_json(plan.load_limit)},
               {"better_purchase", get_upgrade_name(plan.better_upgrade)}};
  for (const UpgradeOption& upgrade_option : plan.upgrade_options) {
    Json& entry = json["purchases"][get_upgrade_name(upgrade_option.upgrade)] =
        build_json(upgrade_option.load_limit);
    entry["gain"] = upgrade_option.gain.sample_count == 0 ? Json() : build_json(upgrade_option.gain);
  }
  for (const PoolPlan& pool : plan.plans) json["plans"].push_back(build_json(pool));
  add_comparison(json, plan.first_replication, plan.validation);
  return serialize_json(json);
}

std::string format_summary_csv(const PairedRuns& first_replication, const PairedRuns& validation) {
  std::string text = format_summary_header(io::CsvWriter().add_text("variant").add_text("replication"));
  for (const auto side : {&PairedRuns::baseline, &PairedRuns::proposed}) {
    int replication = 0;
    for (const PairedRuns* runs : {&first_replication, &validation})
      for (const Summary& summary : runs->*side)
        text += format_summary_row(io::CsvWriter()
                                       .add_text(side == &PairedRuns::baseline ? "baseline" : "recommended")
                                       .add_integer(++replication),
                                   summary);
  }
  return text;
}

std::string format_trials_csv(const Recommendation& recommendation) {
  io::CsvWriter csv;
  for (const Importance& axis : recommendation.importance) csv.add_text(axis.key);
  std::string text = format_summary_header(csv.add_text("period").add_text("feasible").add_text("on_front"));
  for (const Trial& trial : recommendation.trials) {
    csv.clear();
    for (const Importance& axis : recommendation.importance) {
      const auto parameter = std::ranges::find(trial.settings, axis.key, &ParameterValue::key);
      csv.add_text(parameter == trial.settings.end() ? "" : parameter->value);
    }
    csv.add_text(trial.is_full_trace ? "whole" : "earlier");
    for (const bool flag : {trial.is_feasible, trial.is_pareto_optimal})
      csv.add_text(flag ? "true" : "false");
    text += format_summary_row(csv, trial.summary);
  }
  return text;
}

}  // namespace headroom::analysis
