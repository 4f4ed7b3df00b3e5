#include <absl/strings/strip.h>
#include <fmt/format.h>

#include "analysis/report/sections/backtest_section.h"
#include "analysis/report/terminal/common_sections.h"
#include "analysis/report/terminal/terminal_documents.h"

namespace headroom::analysis::report {
namespace {

struct ComparisonColumn {
  const char *group, *name;
  double Summary::* value;
  bool is_always_shown = false;  // The others are omitted if they are zero in every row.
  bool is_fraction_of_capacity = false;
};

constexpr ComparisonColumn kComparisonColumns[] = {
    {"jobs", "completed", &Summary::completed, true},
    {"left", "held", &Summary::held, true},
    {"", "failed", &Summary::failed},
    {"", "removed", &Summary::removed},
    {"", "unmatched", &Summary::unmatched},
    {"", "unfinished", &Summary::unfinished},
    {"", "holds", &Summary::holds},
    {"", "evictions", &Summary::evictions},
    {"node OOM", "kills", &Summary::node_oom_kills},
    {"of them", "bystanders", &Summary::bystander_kills},
    {"cores", "useful", &Summary::useful_core_hours, true, true},
    {"cores", "lost", &Summary::lost_core_hours, true, true},
    {"cores", "stalled", &Summary::stalled_core_hours, false, true},
    {"cores", "stranded", &Summary::stranded_core_hours, true, true},
    {"cores", "blocked", &Summary::blocked_core_hours, false, true},
    {"wait", "mean", &Summary::wait_mean_s, true},
    {"wait", "p95", &Summary::wait_p95_s, true},
    {"", "makespan", &Summary::makespan_s, true},
};

constexpr double Summary::* kDifferenceMetrics[] = {&Summary::completed, &Summary::holds,
                                                    &Summary::wasted_core_hours, &Summary::jobs_per_day,
                                                    &Summary::wait_p95_s};

constexpr std::pair<double Summary::*, const char*> kJobStateNotes[] = {
    {&Summary::unmatched, "can never start, because no slot matches them"},
    {&Summary::looping, "were given up, because the policy sends them round in a loop"},
    {&Summary::refused, "were refused by a submit requirement, and count as removed"},
};

// One row for each point, with only its variant and swept values.
Table make_points_table(const Experiment& experiment) {
  const io::ScenarioFile& file = experiment.get_file();
  const bool has_variants = file.get_variants().size() > 1 || file.get_sweep().empty();
  Table table;
  if (has_variants) table.columns.push_back({"variant"});
  for (const io::SweepAxis& axis : file.get_sweep()) {
    const std::string key(absl::StripPrefix(axis.key, "policy."));
    const size_t dot = key.rfind('.');
    table.columns.push_back(
        {.name = key.substr(dot + 1), .group = dot == std::string::npos ? "" : key.substr(0, dot)});
  }
  for (size_t index = 0; index < experiment.get_point_count(); ++index) {
    const SweepPoint point = experiment.get_point(index);
    std::vector<Cell>& cells = table.rows.emplace_back().cells;
    if (has_variants) cells.push_back({point.variant});
    for (const std::string& value : point.swept_values) cells.push_back({value});
  }
  return table;
}

Table make_comparison_table(const Experiment& experiment, const std::vector<Summary>& means) {
  Table table = make_points_table(experiment);
  for (const ComparisonColumn& column : kComparisonColumns) {
    const auto is_informative = [&](const Summary& mean) {
      return mean.*column.value != (column.value == &Summary::holds ? mean.held : 0);
    };
    if (!column.is_always_shown && std::ranges::none_of(means, is_informative)) continue;
    table.columns.push_back({.name = column.name, .group = column.group});
    const Metric metric = column.is_fraction_of_capacity ? make_capacity_fraction_metric(column.value, "")
                                                         : get_metric(column.value);
    for (size_t index = 0; index < means.size(); ++index)
      table.rows[index].cells.push_back(make_detailed_cell(metric.get_value(means[index]), metric.unit));
  }
  return table;
}

Section make_differences_section(const Experiment& experiment, const std::vector<PointRuns>& points) {
  if (points.size() < 2 || points.front().summaries.size() < 2) return {};
  Table table{"", {{"change from the baseline"}}};
  for (const auto metric : kDifferenceMetrics)
    table.columns.push_back({std::string(get_summary_column(metric).name)});
  for (const auto& [index, summaries] : points) {
    if (index == experiment.get_baseline_index()) continue;
    table.rows.push_back({{{experiment.get_point(index).format_label()}}});
    for (const auto metric : kDifferenceMetrics) {
      const Interval change = compute_paired_difference(
          summaries, points[get_reference_point(experiment, index)].summaries, metric);
      table.rows.back().cells.push_back(
          {format_change(change, get_summary_column(metric).unit), change.mean});
    }
  }
  const bool is_crossed =
      experiment.get_file().get_variants().size() > 1 && !experiment.get_file().get_sweep().empty();
  return {
      "differences",
      "",
      {table,
       make_note(fmt::format("The baseline is {}{}.",
                             experiment.get_point(experiment.get_baseline_index()).format_label(),
                             is_crossed ? "; for another variant, it is the first at the same values" : "")),
       make_note(
           "Changes are paired by replication, with 95% intervals. A star marks one that is not noise.")}};
}

Section make_job_states_section(const Experiment& experiment, const std::vector<Summary>& means) {
  Section section{"remarks", ""};
  for (const auto& [metric, note_text] : kJobStateNotes) {
    const auto worst = std::ranges::max_element(means, {}, metric);
    if ((*worst).*metric == 0) continue;
    const std::string location =
        means.size() > 1
            ? fmt::format(" (the most, in {})", experiment.get_point(worst - means.begin()).format_label())
            : "";
    section.add_block(Text{fmt::format("{} job(s){} {}. `headroom explain` says why.",
                                       format_value(std::ceil((*worst).*metric)), location, note_text)});
  }
  return section;
}

}  // namespace

Document make_terminal_document(const Experiment& experiment, const CompiledScenario& baseline,
                                std::span<const Run> runs, const std::optional<BacktestResult>& backtest) {
  const std::vector<PointRuns> points = group_by_point(runs);
  std::vector<Summary> means;
  means.reserve(points.size());
  for (const PointRuns& point : points) means.push_back(compute_mean_summary(point.summaries));
  Section comparison{
      "comparison",
      "",
      {make_comparison_table(experiment, means),
       make_note("Cores are shares of all core-hours. Lost: in attempts that were killed. Stranded: free, "
                 "but short of memory.")}};
  if (const size_t replication_count = points.front().summaries.size(); replication_count > 1)
    comparison.add_block(make_note(fmt::format("Figures are means of {} replications.", replication_count)));
  return {baseline.scenario.name,
          fmt::format("{} jobs on {} cores",
                      format_value(points[experiment.get_baseline_index()].summaries.front().jobs),
                      format_value(static_cast<double>(baseline.built.pool.count_cores()))),
          {comparison, make_differences_section(experiment, points),
           make_job_states_section(experiment, means), make_backtest_section(backtest)}};
}

}  // namespace headroom::analysis::report
