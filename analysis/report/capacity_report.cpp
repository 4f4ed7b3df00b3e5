#include <fmt/format.h>

#include "analysis/experiment/key_category.h"
#include "analysis/optimize/load_format.h"
#include "analysis/report/report.h"
#include "analysis/report/sections/config_changes.h"
#include "analysis/report/sections/recommendation_sections.h"
#include "analysis/report/sections/sections.h"

namespace headroom::analysis::report {
namespace {

constexpr size_t kMaxLoadChartCount = 2;

std::string format_cost(double cost) { return cost < 100 ? fmt::format("{:.4g}", cost) : format_value(cost); }

double sum_node_counts(const PoolPlan& pool, int NodeCount::* count) {
  double total = 0;
  for (const NodeCount& group : pool.nodes) total += group.*count;
  return total;
}

std::string format_heading(const ReportContext& context, const CapacityPlan& plan) {
  if (plan.verdict == RecommendationStatus::kKeep) return "Change nothing: no cheaper pool meets the limits";
  if (plan.verdict == RecommendationStatus::kInfeasible) return "No pool tried meets the limits";
  const PoolPlan& pool = plan.plans.front();
  std::vector<std::string> changes;
  for (const NodeCount& group : pool.nodes) {
    const int count_change = group.count - group.baseline_count;
    const std::string noun = pool.nodes.size() > 1
                                 ? fmt::format("“{}” node", context.anonymizer.anonymize_name(group.group))
                                 : "node";
    if (count_change != 0)
      changes.push_back((count_change > 0 ? "add " : "do without ") +
                        pluralize(std::abs(count_change), noun));
  }
  return changes.empty() ? "Change to " + describe_choices(context, pool.settings)
                         : capitalize(join_with_and(changes));
}

std::string describe_headroom(const CapacityPlan& plan) {
  const LoadLimit& limit = plan.load_limit;
  std::string text = limit.sustained == 0
                         ? "Today's pool breaks the limits at every load tried."
                         : fmt::format("Today's pool meets the limits at {} of today's load{}.",
                                       format_sustained_load(limit), format_load_interval(limit));
  if (limit.first_infeasible_load && limit.sustained > 0)
    text += fmt::format(" At {} it does not ({}).", format_load(*limit.first_infeasible_load),
                        describe_violations(limit.violations));
  return text;
}

std::string describe_upgrades(const CapacityPlan& plan) {
  std::string text = format_better_upgrade(plan);
  for (const UpgradeOption& upgrade_option : plan.upgrade_options)
    if (upgrade_option.load_limit.sustained > 0)
      text += fmt::format(" With a quarter more {} in each node, the pool takes {} of the load{}.",
                          get_upgrade_name(upgrade_option.upgrade),
                          format_sustained_load(upgrade_option.load_limit), format_load_gain(upgrade_option));
  return text;
}

Section make_summary_section(const ReportContext& context, const CapacityPlan& plan) {
  const PoolPlan& pool = plan.plans.front();
  const PolicyResult& policy = context.has_comparison() ? *context.compared : context.get_baseline();
  const Metric wait = get_metric(&Summary::wait_p95_s);
  Section summary_section{"answer", format_heading(context, plan), {}, true};
  if (plan.verdict == RecommendationStatus::kInfeasible)
    summary_section.add_block(Text{fmt::format("The figures are those of the nearest miss ({}).",
                                               describe_violations(pool.violations))});
  if (plan.verdict == RecommendationStatus::kChange)
    summary_section.add_block(
        Text{"That makes the cheapest pool found that meets the limits at today's load."});
  const auto make_tile = [](std::string label, const std::string& value, const std::string& baseline_value) {
    return Tile{std::move(label), value, value == baseline_value ? "as today" : "today: " + baseline_value};
  };
  summary_section.add_block(Tiles{
      make_tile("Nodes", format_value(sum_node_counts(pool, &NodeCount::count)),
                format_value(sum_node_counts(pool, &NodeCount::baseline_count))),
      make_tile("Cost, in the scenario's units", format_cost(pool.cost), format_cost(plan.baseline_cost)),
      make_tile(wait.title, wait.format(pool.summary), wait.format(pool.baseline_summary)),
      {"Today's pool can take", format_sustained_load(plan.load_limit), "of today's load"}});
  List list;
  if (context.has_comparison())
    list.items = {{"On fresh replays of the jobs.", describe_change(policy, context.get_baseline(), true)},
                  {"Who is hurt.", describe_regressions(context)}};
  list.items.push_back({"Room to grow.", describe_headroom(plan)});
  list.items.push_back({"Memory or cores?", describe_upgrades(plan)});
  summary_section.add_block(list);
  for (const std::string& caveat : plan.caveats)
    summary_section.add_block(make_alert(expand_column_names(caveat)));
  const auto is_policy = [](const ParameterValue& choice) {
    return get_key_category(choice.key) == KeyCategory::kPolicy;
  };
  if (plan.verdict == RecommendationStatus::kChange && std::ranges::any_of(pool.settings, is_policy))
    add_config_changes(context, summary_section);
  summary_section.add_block(make_note(fmt::format(
      "The limits{}: {}, and as many jobs finished as today.",
      plan.has_default_limits ? ", as the scenario gives none" : "", describe_constraints(plan.limits))));
  return summary_section;
}

Table make_pools_table(const ReportContext& context, const CapacityPlan& plan) {
  const PoolPlan& first = plan.plans.front();
  Table table{"The cheapest pool for each load", {{"Pool"}}};
  for (const NodeCount& group : first.nodes)
    table.columns.push_back(
        {fmt::format("{} nodes ({}, {} GiB)", context.anonymizer.anonymize_name(group.group),
                     pluralize(group.cpus, "core"), format_value(group.memory_gib, Unit::kAmount))});
  table.columns.push_back({"Cost"});
  for (const Constraint& limit : plan.limits) table.columns.push_back({get_metric(limit.column.value).title});
  table.columns.push_back({"Within the limits"});
  const auto add_row = [&](std::string name, const PoolPlan& pool, bool is_baseline, bool is_feasible) {
    std::vector<Cell>& cells = table.rows.emplace_back(Table::Row{{{std::move(name)}}, is_baseline}).cells;
    for (const NodeCount& group : pool.nodes)
      cells.push_back(make_cell(is_baseline ? group.baseline_count : group.count));
    const double cost = is_baseline ? plan.baseline_cost : pool.cost;
    cells.push_back({format_cost(cost), cost});
    for (const Constraint& limit : plan.limits)
      cells.push_back(make_cell((is_baseline ? pool.baseline_summary : pool.summary).*limit.column.value,
                                get_metric(limit.column.value).unit));
    cells.push_back({is_feasible ? "yes" : "no"});
  };
  add_row("Today's pool", first, true, plan.load_limit.sustained >= 1);
  for (const PoolPlan& pool : plan.plans)
    add_row(pool.load == 1 ? "For today's load" : fmt::format("For {} more", format_load(pool.load - 1)),
            pool, false, pool.is_feasible);
  return table;
}

Chart make_load_chart(const CapacityPlan& plan, const Constraint& limit) {
  const Metric metric = get_metric(limit.column.value);
  Chart chart{ChartKind::kLoad,
              metric.title + " as the load grows",
              "Each dot is a simulation. A pool is large enough until its line crosses the limit.",
              {{"title", metric.title}, {"unit", get_unit_name(metric.unit)}, {"limit", limit.max_value}}};
  const auto add_series = [&](const std::string& series, const LoadLimit& curve) {
    for (const LoadPoint& point : curve.points)
      chart.data["rows"].push_back(
          {{"series", series}, {"load", point.load}, {"value", metric.get_value(point.summary)}});
  };
  add_series("Today's pool", plan.load_limit);
  for (const UpgradeOption& upgrade_option : plan.upgrade_options)
    add_series("With a quarter more " + get_upgrade_name(upgrade_option.upgrade), upgrade_option.load_limit);
  return chart;
}

Section make_growth_section(const ReportContext& context, const CapacityPlan& plan) {
  Charts charts;
  for (const Constraint& limit : plan.limits)
    if (charts.size() < kMaxLoadChartCount) charts.push_back(make_load_chart(plan, limit));
  return {"growth", "Planning for growth", {make_pools_table(context, plan), charts}, true};
}

}  // namespace

Document make_report(Experiment& experiment, const CapacityPlan& plan, const ReportRequest& request) {
  const PoolPlan& pool = plan.plans.front();
  ReportContext context(experiment, request, experiment.get_file().get_variants().front().overrides);
  for (const NodeCount& group : pool.nodes) context.anonymizer.register_names(group.group, "nodes");
  set_policies(context, plan.first_replication, plan.validation,
               pool.is_feasible ? "Planned pool" : "Nearest miss", plan.proposed_scenario);
  const Section summary_section = make_summary_section(context, plan);
  const Section backtest = make_backtest_section(request.verification.backtest, context.anonymizer);
  const Section rollout =
      plan.verdict != RecommendationStatus::kChange
          ? Section{}
          : make_rollout_section(
                context, pool.cost < plan.baseline_cost
                             ? "Drain the nodes that you would do without, but keep them ready to return."
                             : "Borrow or rent the new nodes before you buy them.");
  return assemble_report(
      context, {summary_section, rollout, make_growth_section(context, plan), backtest,
                make_core_hours_section(context), make_jobs_section(context),
                make_requests_section(context, request.peak_classes), make_pool_memory_section(context),
                make_waits_section(context), make_owners_section(context)});
}

}  // namespace headroom::analysis::report
