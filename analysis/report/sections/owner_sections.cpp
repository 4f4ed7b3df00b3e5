#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/report/sections/sections.h"

namespace headroom::analysis::report {
namespace {

constexpr size_t kMaxOwnerRowCount = 50, kMaxBarCount = 14;

// One owner's or group's jobs under the baseline, and under the policy compared with it.
struct OwnerComparison {
  std::string name;
  const BreakdownRow *before, *after;
};

// `get_severity` is positive for a regression, negative for an improvement, and 0 for an insignificant
// change.
struct RegressionKind {
  const char *title, *description, *amount_format;
  Unit unit;
  double (*get_severity)(const OwnerComparison&);
  double sign;  // The sign of the metric's change in a regression.
};

double count_interruptions(const BreakdownRow& row) {
  return std::max(row.holds + row.evictions, row.cgroup_kills + row.node_oom_kills);
}

double compute_wait_increase(const OwnerComparison& comparison) {
  const double change = comparison.after->wait_p95_s - comparison.before->wait_p95_s;
  return std::abs(change) > std::max(300.0, 0.1 * comparison.before->wait_p95_s) ? change : 0;
}

// In descending order of severity.
constexpr RegressionKind kRegressionKinds[] = {
    {"Change in jobs finished", "fewer jobs finish", "{} fewer", Unit::kCount,
     [](const OwnerComparison& comparison) {
       return comparison.before->completed - comparison.after->completed;
     },
     -1},
    {"Change in holds and kills", "jobs are held or killed more often", "{} more", Unit::kCount,
     [](const OwnerComparison& comparison) {
       return count_interruptions(*comparison.after) - count_interruptions(*comparison.before);
     },
     1},
    {"Change in 95th percentile wait", "the 95th percentile wait grows", "by {}", Unit::kSeconds,
     compute_wait_increase, 1},
};

// Sorted by descending magnitude of change, then by useful core-hours.
std::vector<OwnerComparison> compare_breakdowns(const ReportContext& context, Dimension dimension) {
  std::map<std::string_view, const BreakdownRow*> after;
  for (const BreakdownRow& row :
       (context.has_comparison() ? context.compared : &context.get_baseline())->chart_data->breakdown)
    if (row.dimension == dimension) after[row.name] = &row;
  std::vector<OwnerComparison> comparisons;
  for (const BreakdownRow& row : context.get_baseline().chart_data->breakdown)
    if (row.dimension == dimension && after.contains(row.name))
      comparisons.push_back({context.anonymizer.anonymize_name(row.name), &row, after[row.name]});
  std::ranges::sort(comparisons, std::greater{}, [](const OwnerComparison& comparison) {
    return std::tuple(std::abs(kRegressionKinds[0].get_severity(comparison)),
                      std::abs(kRegressionKinds[1].get_severity(comparison)),
                      std::abs(kRegressionKinds[2].get_severity(comparison)),
                      comparison.before->useful_core_hours, std::string_view(comparison.name));
  });
  return comparisons;
}

Chart make_regression_chart(std::vector<OwnerComparison> comparisons, const RegressionKind& regression) {
  std::erase_if(comparisons,
                [&](const OwnerComparison& comparison) { return regression.get_severity(comparison) == 0; });
  std::ranges::stable_sort(comparisons, std::greater{}, regression.get_severity);
  Chart chart{ChartKind::kBars,
              regression.title,
              "",
              {{"title", regression.title}, {"unit", get_unit_name(regression.unit)}}};
  if (comparisons.size() > kMaxBarCount) {
    chart.caption = fmt::format("The largest losses and gains, of {} owners with a change.",
                                format_value(comparisons.size()));
    const size_t regressed_count = std::ranges::count_if(comparisons, [&](const OwnerComparison& comparison) {
      return regression.get_severity(comparison) > 0;
    });
    const size_t improved_count = std::min(comparisons.size() - regressed_count,
                                           kMaxBarCount - std::min(regressed_count, kMaxBarCount / 2));
    comparisons.erase(comparisons.begin() + (kMaxBarCount - improved_count),
                      comparisons.end() - improved_count);
  }
  for (const OwnerComparison& comparison : comparisons)
    chart.data["rows"].push_back({{"name", comparison.name},
                                  {"value", regression.sign * regression.get_severity(comparison)},
                                  {"tone", regression.get_severity(comparison) > 0 ? "worse" : "better"}});
  return chart;
}

Table make_owner_table(const ReportContext& context, const std::vector<OwnerComparison>& comparisons,
                       const std::string& dimension_name) {
  using Row = const BreakdownRow&;
  struct ColumnSpec {
    const char* name;
    Unit unit;
    double (*get_value)(Row);
  };
  constexpr ColumnSpec kColumns[] = {
      {"Finished", Unit::kCount, [](Row row) { return row.completed; }},
      {"Holds and kills", Unit::kCount, count_interruptions},
      {"Median wait", Unit::kSeconds, [](Row row) { return row.wait_p50_s; }},
      {"95th percentile wait", Unit::kSeconds, [](Row row) { return row.wait_p95_s; }},
      {"Memory used, of allocated", Unit::kFraction,
       [](Row row) { return compute_fraction(row.used_gib_hours, row.allocated_gib_hours); }},
  };
  Table table{fmt::format("By {}{}", dimension_name,
                          context.has_comparison() ? ": baseline → " + context.compared->label : ""),
              {{capitalize(dimension_name)}, {"Jobs"}}};
  if (comparisons.size() > kMaxOwnerRowCount)
    table.caption +=
        fmt::format(" (the {} {} of {})", kMaxOwnerRowCount,
                    context.has_comparison() ? "most affected" : "largest", format_value(comparisons.size()));
  for (const ColumnSpec& column : kColumns) table.columns.push_back({column.name});
  for (const OwnerComparison& comparison :
       std::span(comparisons).first(std::min(comparisons.size(), kMaxOwnerRowCount))) {
    std::vector<Cell>& cells =
        table.rows.emplace_back(Table::Row{{{comparison.name}, make_cell(comparison.before->jobs)}}).cells;
    for (const ColumnSpec& column : kColumns) {
      Cell& current = cells.emplace_back(make_cell(column.get_value(*comparison.after), column.unit));
      if (const std::string previous = format_value(column.get_value(*comparison.before), column.unit);
          previous != current.text)
        current.text = previous + " → " + current.text;
    }
  }
  return table;
}

}  // namespace

std::string describe_regressions(const ReportContext& context) {
  const std::vector<OwnerComparison> owners = compare_breakdowns(context, Dimension::kOwner);
  std::vector<std::string> sentences;
  std::string previous_sole_owner;
  for (const RegressionKind& regression : kRegressionKinds) {
    const auto affected_count = std::ranges::count_if(
        owners, [&](const OwnerComparison& comparison) { return regression.get_severity(comparison) > 0; });
    if (affected_count == 0) continue;
    const OwnerComparison& worst = *std::ranges::max_element(owners, {}, regression.get_severity);
    const std::string amount = fmt::format(fmt::runtime(regression.amount_format),
                                           format_value(regression.get_severity(worst), regression.unit));
    const std::string sole_owner = affected_count == 1 ? worst.name : "";
    if (affected_count > 1) {
      sentences.push_back(fmt::format("For {} of {}, {} (most for “{}”: {}).", format_value(affected_count),
                                      pluralize(owners.size(), "owner"), regression.description, worst.name,
                                      amount));
    } else if (!sentences.empty() && sole_owner == previous_sole_owner) {
      sentences.back().insert(sentences.back().size() - 1,
                              fmt::format(", and {} ({})", regression.description, amount));
    } else {
      sentences.push_back(
          fmt::format("For the owner “{}”, {} ({}).", sole_owner, regression.description, amount));
    }
    previous_sole_owner = sole_owner;
  }
  const double bystanders = context.compared->mean.bystander_kills;
  if (bystanders > context.get_baseline().mean.bystander_kills)
    sentences.push_back(
        fmt::format("Full nodes kill {} that kept within the request, against {} in the baseline.",
                    pluralize(bystanders, "job"), format_value(context.get_baseline().mean.bystander_kills)));
  return sentences.empty()
             ? "Nobody: no owner finishes fewer jobs, is interrupted more often or waits clearly longer."
             : fmt::format("{}", fmt::join(sentences, " "));
}

Section make_waits_section(const ReportContext& context) {
  std::vector<std::pair<const PolicyResult*, const BreakdownRow*>> rows;
  double max_wait_s = 0;
  for (const PolicyResult* policy : context.charted_policies)
    for (const BreakdownRow& row : policy->chart_data->breakdown) {
      // Skip size classes in which no job started: they have no wait times.
      if (row.dimension != Dimension::kRequestSize || (row.allocated_gib_hours == 0 && row.completed == 0))
        continue;
      rows.emplace_back(policy, &row);
      max_wait_s = std::max(max_wait_s, row.wait_p95_s);
    }
  if (max_wait_s < 120 || rows.size() < 2) return {};
  std::ranges::stable_sort(rows, {}, [](const auto& row) { return row.second->size_exponent; });
  Chart chart{ChartKind::kWaits, "Wait by memory requested",
              "The dot is the median wait, and the line reaches the 95th percentile. Jobs that never start "
              "are left out."};
  for (const PolicyResult* policy : context.charted_policies)
    chart.data["policies"].push_back({{"name", policy->label}});
  for (const auto& [policy, row] : rows)
    chart.data["rows"].push_back({{"policy", policy->label},
                                  {"size", row->name},
                                  {"jobs", row->jobs},
                                  {"p50", row->wait_p50_s},
                                  {"p95", row->wait_p95_s}});
  return {"waits", "How long jobs wait", {Charts{chart}}};
}

Section make_owners_section(const ReportContext& context) {
  Section section{"owners", context.has_comparison() ? "Winners and losers" : "Results by owner"};
  const std::vector<OwnerComparison> owners = compare_breakdowns(context, Dimension::kOwner),
                                     groups = compare_breakdowns(context, Dimension::kGroup);
  if (owners.size() > 1) {
    Charts charts;
    for (const RegressionKind& regression : kRegressionKinds)
      if (Chart chart = make_regression_chart(owners, regression); !chart.data.empty() && charts.size() < 2)
        charts.push_back(chart);
    if (!charts.empty()) {
      section.add_block(Text{fmt::format(
          "Each owner's jobs under “{}”, against the same jobs in the baseline, in the first replay.",
          context.compared->label)});
      section.add_block(charts);
    }
    section.add_block(make_owner_table(context, owners, "owner"));
  }
  if (groups.size() > 1) section.add_block(make_owner_table(context, groups, "group"));
  return section;
}

}  // namespace headroom::analysis::report
