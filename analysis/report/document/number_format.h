#pragma once

#include "analysis/metrics/statistics.h"
#include "analysis/report/document/document.h"

// Formats numbers for display, rounded to the precision of a simulation.
namespace headroom::analysis::report {

using analysis::Unit;

// kRounded is for reading one value. kDetailed keeps enough digits to distinguish the rows of a column.
enum class Digits : uint8_t { kRounded, kDetailed };

// Counts are rounded to integers, unless they are below 10. Amounts have three significant digits.
std::string format_value(double value, Unit unit = Unit::kCount, Digits digits = Digits::kRounded);
std::string format_signed_value(double value, Unit unit = Unit::kCount);
inline std::string format_percent(double fraction) { return format_value(fraction, Unit::kFraction); }
inline Cell make_cell(double value, Unit unit = Unit::kCount) { return {format_value(value, unit), value}; }

inline Cell make_detailed_cell(double value, Unit unit = Unit::kCount) {
  return {format_value(value, unit, Digits::kDetailed), value};
}

// `+120 ± 30 *`, with the star if the interval excludes zero.
std::string format_change(const Interval& change, Unit unit);

// `1 job`, `2,000 jobs`
std::string pluralize(double count, std::string_view noun);

// `a, b and c`
std::string join_with_and(const std::vector<std::string>& items);

std::string capitalize(std::string text);

// The name of `unit` in page/*.js.
std::string get_unit_name(Unit unit);

// A column of summary.csv or, if `denominator` is set, the ratio of two columns.
struct Metric {
  std::string title;
  double Summary::* value;
  Unit unit = Unit::kCount;
  double Summary::* denominator = nullptr;

  double get_value(const Summary& run) const {
    return denominator ? compute_fraction(run.*value, run.*denominator) : run.*value;
  }
  std::string get_lowercase_title() const;
  std::string format(const Summary& run) const { return report::format_value(get_value(run), unit); }
};

Metric get_metric(double Summary::* column);
Metric make_capacity_fraction_metric(double Summary::* column, std::string title);
inline Metric get_waste_metric() {
  return make_capacity_fraction_metric(&Summary::wasted_core_hours, "Core-hours wasted");
}

// `default request` for `policy.default_request_memory`.
std::string format_key_name(std::string_view key);

}  // namespace headroom::analysis::report
