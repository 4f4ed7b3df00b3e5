#include "analysis/report/terminal/common_sections.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace headroom::analysis::report {

std::string format_limits(const std::vector<Constraint>& limits, bool are_defaults) {
  std::string text = are_defaults ? "Default limits: " : "Limits: ";
  for (const auto& [column, max_value] : limits)
    text +=
        fmt::format("{} at most {}; ", column.name, format_value(max_value, column.unit, Digits::kDetailed));
  return text + "no more jobs left unfinished than today.";
}

std::string format_violations(const std::vector<ConstraintViolation>& violations) {
  std::vector<std::string> parts;
  parts.reserve(violations.size());
  for (const auto& [limit, value] : violations)
    parts.push_back(fmt::format("{} is {} against a limit of {}", limit.column.name,
                                format_value(value, limit.column.unit, Digits::kDetailed),
                                format_value(limit.max_value, limit.column.unit, Digits::kDetailed)));
  return fmt::format("{}", fmt::join(parts, "; "));
}

List make_settings_list(const ParameterValues& settings) {
  List list;
  for (const auto& [key, value] : settings) list.items.push_back({"", fmt::format("  {} = {}", key, value)});
  return list;
}

Section make_notes_section(const std::vector<std::string>& caveats) {
  List list;
  for (const std::string& caveat : caveats) list.items.push_back({"Note:", caveat});
  return {"notes", "", {list}};
}

Section make_paired_section(const PairedRuns& runs, const std::string& baseline_label,
                            const std::string& proposed_label, std::vector<double Summary::*> extra_metrics) {
  std::vector<double Summary::*> metrics = std::move(extra_metrics);
  metrics.insert(metrics.end(), {&Summary::completed, &Summary::held, &Summary::failed, &Summary::removed,
                                 &Summary::unmatched, &Summary::unfinished, &Summary::holds,
                                 &Summary::evictions, &Summary::node_oom_kills, &Summary::bystander_kills,
                                 &Summary::jobs_per_day, &Summary::wait_p95_s, &Summary::lost_core_hours,
                                 &Summary::stranded_core_hours, &Summary::allocated_gib_hours});
  const Summary baseline = compute_mean_summary(runs.baseline),
                proposed = compute_mean_summary(runs.proposed);
  const size_t column_count = proposed_label.empty() ? 2 : 4;
  Table table{"", {{""}, {baseline_label}, {proposed_label}, {"change"}}};
  table.columns.resize(column_count);
  for (const SummaryColumn& column : get_summary_columns()) {
    if (!std::ranges::contains(metrics, column.value) || baseline.*column.value + proposed.*column.value <= 0)
      continue;
    const Interval change = runs.compute_difference(column.value);
    table.rows.push_back({{{std::string(column.name)},
                           make_metric_cell(column, baseline),
                           make_metric_cell(column, proposed),
                           {format_change(change, column.unit), change.mean}}});
    table.rows.back().cells.resize(column_count);
  }
  Section section{"comparison", "", {table}};
  if (runs.baseline.size() > 1 && !proposed_label.empty())
    section.add_block(make_note(fmt::format(
        "Means of {} fresh replications, with paired 95% intervals. A star marks a change that is not noise.",
        runs.baseline.size())));
  return section;
}

}  // namespace headroom::analysis::report
