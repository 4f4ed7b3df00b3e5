#include <fmt/format.h>

#include "analysis/optimize/load_format.h"
#include "analysis/optimize/recommendation_files.h"
#include "analysis/report/sections/backtest_section.h"
#include "analysis/report/terminal/common_sections.h"
#include "analysis/report/terminal/terminal_documents.h"

namespace headroom::analysis::report {
namespace {

std::string describe_capacity_verdict(const CapacityPlan& plan) {
  const PoolPlan& first = plan.plans.front();
  if (plan.verdict == RecommendationStatus::kKeep) return "No cheaper pool meets the limits at today's load.";
  if (plan.verdict == RecommendationStatus::kInfeasible)
    return fmt::format("No pool tried meets the limits. In the nearest miss, {}:",
                       format_violations(first.violations));
  return fmt::format("The cheapest pool that meets the limits costs {:.10g}, against {:.10g} today.",
                     first.cost, plan.baseline_cost);
}

Table make_plans_table(const CapacityPlan& plan) {
  const PoolPlan& first = plan.plans.front();
  Table table{"", {{"pool"}}};
  for (const NodeCount& group : first.nodes) table.columns.push_back({group.group});
  table.columns.push_back({"cost"});
  for (const Constraint& limit : plan.limits) table.columns.push_back({std::string(limit.column.name)});
  table.columns.push_back({"in limits"});
  const auto add_row = [&](const std::string& label, const PoolPlan& pool, int NodeCount::* count,
                           double cost, const Summary& summary, bool is_feasible) {
    std::vector<Cell>& cells = table.rows.emplace_back(Table::Row{{{label}}}).cells;
    for (const NodeCount& group : pool.nodes) cells.push_back(make_cell(group.*count));
    cells.push_back({fmt::format("{:.10g}", cost), cost});
    for (const Constraint& limit : plan.limits) cells.push_back(make_metric_cell(limit.column, summary));
    cells.push_back({is_feasible ? "yes" : "no"});
  };
  add_row("today's", first, &NodeCount::baseline_count, plan.baseline_cost, first.baseline_summary,
          plan.load_limit.sustained >= 1);
  for (const PoolPlan& pool : plan.plans)
    add_row(fmt::format("for {} of the load", format_load(pool.load)), pool, &NodeCount::count, pool.cost,
            pool.summary, pool.is_feasible);
  return table;
}

Section make_load_section(const CapacityPlan& plan) {
  const LoadLimit& limit = plan.load_limit;
  std::string text = fmt::format("Today's pool meets the limits at {} of today's load{}.",
                                 format_sustained_load(limit), format_load_interval(limit));
  if (limit.first_infeasible_load)
    text += fmt::format(" At {}, {}.", format_load(*limit.first_infeasible_load),
                        format_violations(limit.violations));
  Section section{"load", "", {Text{text}}};
  for (const UpgradeOption& upgrade_option : plan.upgrade_options)
    section.add_block(Text{fmt::format(
        "With 25% more {} in each node: {} of today's load{}.", get_upgrade_name(upgrade_option.upgrade),
        format_sustained_load(upgrade_option.load_limit), format_load_gain(upgrade_option))});
  section.add_block(Text{format_better_upgrade(plan)});
  return section;
}

}  // namespace

Document make_terminal_document(const CapacityPlan& plan, const Verification& verification) {
  Section verdict{
      "verdict", "",
      describe_verdict(verification, get_verdict_name(plan.verdict), describe_capacity_verdict(plan))};
  verdict.add_block(make_settings_list(plan.plans.front().settings));
  const Section plans{
      "plans", "", {Text{format_limits(plan.limits, plan.has_default_limits)}, make_plans_table(plan)}};
  Section notes = make_notes_section(plan.caveats);
  notes.add_block(Text{format_value(plan.simulation_count) + " simulations."});
  return {
      "", "", {verdict, plans, make_load_section(plan), make_backtest_section(verification.backtest), notes}};
}

}  // namespace headroom::analysis::report
