#include "analysis/metrics/constraints.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "io/text/text.h"

namespace headroom::analysis {
namespace {

// With `until`, the end time changes the final state of a few jobs.
constexpr double kAbandonedTolerance = 0.001, kCompletedTolerance = 0.02;

// Not a column of summary.csv, but the sum of several.
constexpr SummaryColumn kAbandonedColumn{"jobs left unfinished", nullptr, "Jobs that never finish"};

bool exceeds_max(double value, double max_value) { return value > max_value + 1e-9 * std::abs(max_value); }

}  // namespace

SummaryColumn read_column(std::string_view name, const sim::SourceLocation& origin) {
  std::vector<std::string> names;
  for (const SummaryColumn& column : get_summary_columns()) {
    if (io::is_same_key(column.name, name)) return column;
    names.emplace_back(column.name);
  }
  const std::string suggestion = io::format_suggestion(name, names);
  throw sim::InputError(
      origin,
      fmt::format("summary.csv has no column `{}`{}", name,
                  suggestion.empty() ? fmt::format("; it has {}", fmt::join(names, ", ")) : suggestion));
}

std::optional<Objective> read_objective(const io::YamlNode& objective) {
  if (objective.kind == io::YamlNode::Kind::kNull) return std::nullopt;
  const std::string direction = objective.kind == io::YamlNode::Kind::kMap && objective.children.size() == 1
                                    ? io::to_lower(objective.children[0].key)
                                    : "";
  const bool maximize = direction == "maximize" || direction == "maximise";
  if (!maximize && direction != "minimize" && direction != "minimise")
    objective.throw_error(
        "must be `{maximize: COLUMN}` or `{minimize: COLUMN}`, with one column of summary.csv");
  return Objective{read_column(objective.children[0].as_string(), objective.children[0].origin), maximize};
}

std::vector<Constraint> read_constraints(const io::YamlNode& limits) {
  std::vector<Constraint> constraints;
  for (const io::YamlNode& entry : limits.get_entries()) {
    const SummaryColumn column = read_column(entry.key, entry.origin);
    if (entry.is_off()) continue;
    const bool is_fraction = column.unit == Unit::kFraction;
    if (!is_fraction && entry.as_string().ends_with('%'))
      entry.throw_error(
          fmt::format("is {}, but the column is not a fraction; give an absolute value", entry.as_string()));
    constraints.push_back({column, column.unit == Unit::kSeconds
                                       ? sim::to_seconds(entry.as_duration())
                                       : entry.as_number(0, is_fraction ? 1 : 1e15)});
  }
  return constraints;
}

std::vector<ConstraintViolation> find_violations(const std::vector<Constraint>& limits,
                                                 const Summary& summary) {
  std::vector<ConstraintViolation> violations;
  for (const Constraint& constraint : limits)
    if (const double value = summary.*constraint.column.value; exceeds_max(value, constraint.max_value))
      violations.push_back({constraint, value});
  return violations;
}

double count_abandoned_jobs(const Summary& summary, bool is_time_limited) {
  return summary.failed + summary.held + summary.removed + summary.unmatched +
         (is_time_limited ? 0 : summary.unfinished);
}

ConstraintSet ConstraintSet::from_baseline(const Summary& baseline, std::vector<Constraint> limits,
                                           bool is_time_limited) {
  const double slack = is_time_limited ? std::floor(kAbandonedTolerance * baseline.jobs) : 0;
  return {std::move(limits), is_time_limited, count_abandoned_jobs(baseline, is_time_limited) + slack,
          is_time_limited ? std::floor((1 - kCompletedTolerance) * baseline.completed) : 0};
}

std::vector<double> ConstraintSet::get_values(const Summary& summary) const {
  std::vector<double> result = {count_abandoned_jobs(summary, is_time_limited),
                                is_time_limited ? -summary.completed : 0};
  for (const Constraint& constraint : limits) result.push_back(summary.*constraint.column.value);
  return result;
}

std::vector<double> ConstraintSet::get_upper_bounds() const {
  std::vector<double> result = {max_abandoned_count, -min_completed_count};
  for (const Constraint& constraint : limits) result.push_back(constraint.max_value);
  return result;
}

std::vector<ConstraintViolation> ConstraintSet::list_violations(const Summary& summary) const {
  std::vector<ConstraintViolation> violations = find_violations(limits, summary);
  if (const double value = count_abandoned_jobs(summary, is_time_limited);
      exceeds_max(value, max_abandoned_count)) {
    violations.push_back({{kAbandonedColumn, max_abandoned_count}, value});
  } else if (summary.completed < min_completed_count) {
    violations.push_back(
        {{kAbandonedColumn, summary.jobs - min_completed_count}, summary.jobs - summary.completed});
  }
  return violations;
}

// Abandoning jobs must never be the least infeasible choice, so its penalty exceeds any other violation's.
double ConstraintSet::compute_infeasibility(const Summary& summary) const {
  constexpr double kAbandonmentPenalty = 1000;
  double sum = 0;
  for (const auto& [constraint, value] : list_violations(summary)) {
    const double unit = constraint.column.unit == Unit::kFraction ? 1 / std::max(1.0, summary.jobs) : 1;
    sum += std::log1p((value - constraint.max_value) / std::max(constraint.max_value, unit)) +
           (constraint.column.value ? 0 : kAbandonmentPenalty);
  }
  return sum;
}

std::vector<ConstraintViolation> ConstraintSet::list_significant_violations(const PairedRuns& runs) const {
  std::vector<ConstraintViolation> violations;
  for (const Constraint& constraint : limits)
    if (const Interval value = compute_column_interval(runs.proposed, constraint.column.value);
        exceeds_max(value.low, constraint.max_value))
      violations.push_back({constraint, value.mean});
  std::vector<double> differences;
  for (size_t i = 0; i < runs.proposed.size(); ++i)
    differences.push_back(count_abandoned_jobs(runs.proposed[i], is_time_limited) -
                          from_baseline(runs.baseline[i], {}, is_time_limited).max_abandoned_count);
  if (compute_interval(differences).low > 0)
    violations.push_back(
        {{kAbandonedColumn, count_abandoned_jobs(compute_mean_summary(runs.baseline), is_time_limited)},
         count_abandoned_jobs(compute_mean_summary(runs.proposed), is_time_limited)});
  return violations;
}

}  // namespace headroom::analysis
