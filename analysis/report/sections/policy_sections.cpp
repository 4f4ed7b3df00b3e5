#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/report/sections/sections.h"

namespace headroom::analysis::report {
namespace {

constexpr size_t kMaxComparedPolicyCount = 12, kMaxRowCount = 400, kMaxColumnCount = 9;

struct CoreHourCategory {
  double Summary::* hours;
  const char *name, *description;
};

constexpr CoreHourCategory kCoreHourCategories[] = {
    {&Summary::useful_core_hours, "Useful", nullptr},
    {&Summary::lost_core_hours, "Lost", "work thrown away when a job is killed"},
    {&Summary::stalled_core_hours, "Stalled", "jobs that are swapping or suspended"},
    {&Summary::stranded_core_hours, "Stranded", "free cores that waiting jobs cannot use for lack of memory"},
    {&Summary::blocked_core_hours, "Blocked", "cores that are draining, or that a START rule keeps free"},
    {&Summary::idle_core_hours, "No demand", nullptr},
};

using Policies = std::vector<const PolicyResult*>;

Policies select_policies(const ReportContext& context, size_t max_count) {
  if (context.policies.size() > max_count)
    return {context.charted_policies.begin(), context.charted_policies.end()};
  Policies all;
  for (const PolicyResult& policy : context.policies) all.push_back(&policy);
  return all;
}

bool has_nonzero_mean(const Policies& policies, double Summary::* column) {
  return std::ranges::any_of(policies, [&](const PolicyResult* policy) { return policy->mean.*column != 0; });
}

// Omits columns that are zero for every policy.
Table make_summary_table(const ReportContext& context, std::string caption, const Policies& policies,
                         const std::vector<double Summary::*>& columns) {
  Table table{std::move(caption), {{"Policy"}}};
  for (const PolicyResult* policy : policies)
    table.rows.push_back(
        {{{policy->label}}, policies.size() > 1 && policy == &context.get_baseline(), policy->index});
  for (double Summary::* column : columns) {
    if (!has_nonzero_mean(policies, column) && column != &Summary::completed) continue;
    const Metric metric = get_metric(column);
    table.columns.push_back({metric.title, std::string(get_summary_column(column).name)});
    for (size_t row = 0; row < policies.size(); ++row)
      table.rows[row].cells.push_back(make_cell(policies[row]->mean.*column, metric.unit));
  }
  return table;
}

void add_causes(const ReportContext& context, Section& section) {
  Table table{"What stopped jobs, in the first replay",
              {{"Policy"}, {"Stopped by"}, {"Times"}, {"Core-hours lost"}}};
  bool has_other_cause = false;
  for (const PolicyResult* policy : context.charted_policies)
    for (const auto& [cause, totals] : policy->chart_data->causes) {
      table.rows.push_back({{{policy->label},
                             {context.anonymizer.anonymize_text(describe_cause(totals.kill, cause))},
                             make_cell(totals.attempt_count),
                             make_cell(totals.core_hours, Unit::kAmount)}});
      // The summary table already has a column for each kind of OOM kill.
      has_other_cause |=
          totals.kill != condor::KillCause::kCgroupLimit && totals.kill != condor::KillCause::kNodeOom;
    }
  if (has_other_cause) section.add_block(table);
}

}  // namespace

Section make_core_hours_section(const ReportContext& context) {
  const Policies policies = select_policies(context, kMaxComparedPolicyCount);
  if (!has_nonzero_mean(policies, &Summary::capacity_core_hours)) return {};
  Chart chart{ChartKind::kCoreHours, "Share of the pool's time, by use",
              "Each bar is all of the pool's cores for the whole run."};
  for (const PolicyResult* policy : policies)
    for (size_t order = 0; order < std::size(kCoreHourCategories); ++order)
      chart.data["rows"].push_back(
          {{"name", policy->label},
           {"use", kCoreHourCategories[order].name},
           {"order", static_cast<double>(order)},
           {"hours", policy->mean.*kCoreHourCategories[order].hours},
           {"share",
            policy->compute_interval(make_capacity_fraction_metric(kCoreHourCategories[order].hours, ""))
                .mean}});
  std::vector<std::string> descriptions;
  for (const CoreHourCategory& category : kCoreHourCategories)
    if (category.description && has_nonzero_mean(policies, category.hours))
      descriptions.push_back(fmt::format("{}: {}.", category.name, category.description));
  Section section{"core-hours", "Where the core-hours go", {Charts{chart}}};
  if (!descriptions.empty())
    section.add_block(make_note(fmt::format("{} {} as wasted.", fmt::join(descriptions, " "),
                                            descriptions.size() > 1 ? "These count" : "This counts")));
  return section;
}

Section make_jobs_section(const ReportContext& context) {
  const Policies policies = select_policies(context, kMaxComparedPolicyCount);
  Section section{"jobs", "What becomes of the jobs", {}, true};
  std::vector state_columns{&Summary::jobs,    &Summary::completed, &Summary::held,      &Summary::failed,
                            &Summary::removed, &Summary::unmatched, &Summary::unfinished};
  const std::vector interruption_columns{
      &Summary::holds,           &Summary::evictions,  &Summary::cgroup_kills, &Summary::node_oom_kills,
      &Summary::bystander_kills, &Summary::wait_p50_s, &Summary::wait_p95_s};
  const Table states_table =
      make_summary_table(context, "Every job ends in one of these ways", policies, state_columns);
  state_columns.insert(state_columns.end(), interruption_columns.begin(), interruption_columns.end());
  if (const Table all = make_summary_table(context, "Where every job ends, and what it meets on the way",
                                           policies, state_columns);
      all.columns.size() <= kMaxColumnCount) {
    section.add_block(all);
  } else {
    section.add_block(states_table);
    section.add_block(make_summary_table(context, "Interruptions and waits", policies, interruption_columns));
  }
  std::string definitions = has_nonzero_mean(policies, &Summary::wait_p95_s)
                                ? "A wait runs from submission to the first start."
                                : "";
  if (has_nonzero_mean(policies, &Summary::holds))
    definitions += " A held job stays in the queue until a rule or a person releases it.";
  if (has_nonzero_mean(policies, &Summary::evictions))
    definitions += " An evicted job starts again by itself.";
  if (has_nonzero_mean(policies, &Summary::node_oom_kills))
    definitions +=
        " When a node's memory is full the kernel kills a job; a bystander is one that was within its "
        "request.";
  if (const size_t replication_count = context.get_baseline().runs.size(); replication_count > 1)
    definitions += fmt::format(" Figures are means of {} {}replays.", replication_count,
                               context.has_validation_runs ? "fresh " : "");
  if (!definitions.empty()) section.add_block(make_note(definitions));
  add_causes(context, section);
  return section;
}

Section make_all_metrics_section(const ReportContext& context) {
  std::vector<double Summary::*> columns;
  for (const SummaryColumn& column : get_summary_columns()) columns.push_back(column.value);
  const Policies policies = select_policies(context, kMaxRowCount);
  Table table =
      make_summary_table(context,
                         policies.size() == context.policies.size()
                             ? "Every figure for every policy"
                             : fmt::format("Every figure for the policies above; summary.csv has all {}",
                                           format_value(context.policies.size())),
                         policies, columns);
  table.is_collapsed = true;
  return {"figures", "All figures", {table}};
}

}  // namespace headroom::analysis::report
