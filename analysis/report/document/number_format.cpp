#include "analysis/report/document/number_format.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "io/text/quantities.h"

namespace headroom::analysis::report {
namespace {

std::string format_significant(double value, int digits) {
  if (value == 0) return "0";
  const int decimals = digits - 1 - static_cast<int>(std::floor(std::log10(value)));
  const double step = std::pow(10.0, -decimals), rounded = std::round(value / step) * step;
  if (decimals <= 0) return fmt::format("{}", fmt::group_digits(std::llround(rounded)));
  std::string text = fmt::format("{:.{}f}", rounded, decimals);
  text.erase(text.find_last_not_of('0') + 1);
  return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
}

std::string format_duration(double seconds) {
  const std::string text = io::format_duration(sim::from_seconds(seconds));
  return format_value(std::stod(text)) + text.substr(text.find(' '));
}

// A fraction strictly between 0 and 1 is never rounded to 0% or 100%.
std::string format_fraction(double fraction) {
  if (fraction > 0 && fraction < 1e-5) return "under 0.001%";
  if (fraction >= 0.9995 && fraction < 1) return "over 99.9%";
  return format_significant(100 * fraction, fraction >= 0.95 ? 3 : 2) + "%";
}

std::string format_detailed(double value, Unit unit) {
  if (value < 0) return "-" + format_detailed(-value, unit);
  if (unit == Unit::kSeconds) return io::format_duration(sim::from_seconds(value));
  if (unit == Unit::kFraction)
    return value > 0 && value < 0.001 ? format_fraction(value) : fmt::format("{:.1f}%", 100 * value);
  return unit != Unit::kMib && value < 100 ? format_significant(value, 3)
                                           : format_value(value, unit == Unit::kMib ? unit : Unit::kCount);
}

}  // namespace

std::string format_value(double value, Unit unit, Digits digits) {
  if (digits == Digits::kDetailed) return format_detailed(value, unit);
  if (value < 0)
    return format_value(-value, unit) == format_value(0, unit) ? format_value(0, unit)
                                                               : "−" + format_value(-value, unit);
  switch (unit) {
    case Unit::kFraction: return format_fraction(value);
    case Unit::kSeconds: return format_duration(value);
    case Unit::kMib:
      return value < 20480 ? format_value(std::ceil(value)) + " MiB"
                           : format_significant(value / 1024, 3) + " GiB";
    case Unit::kAmount:
      return value < 0.005 ? "0" : format_significant(value, value < 0.1 ? 1 : value < 10 ? 2 : 3);
    case Unit::kCount: break;
  }
  return value < 10 ? format_value(value, Unit::kAmount)
                    : fmt::format("{}", fmt::group_digits(std::llround(value)));
}

std::string format_signed_value(double value, Unit unit) {
  const std::string text = format_value(value, unit);
  return value > 0 && text != format_value(0, unit) ? "+" + text : text;
}

std::string format_change(const Interval& change, Unit unit) {
  return (change.mean > 0 ? "+" : "") + format_detailed(change.mean, unit) +
         (change.get_half_width() > 0 ? " ± " + format_detailed(change.get_half_width(), unit) : "") +
         (change.excludes_zero() ? " *" : "");
}

std::string pluralize(double count, std::string_view noun) {
  const std::string number = format_value(count);
  return fmt::format("{} {}{}", number, noun, number == "1" ? "" : "s");
}

std::string join_with_and(const std::vector<std::string>& items) {
  if (items.size() < 2) return items.empty() ? "" : items[0];
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::string capitalize(std::string text) {
  if (!text.empty()) text[0] = absl::ascii_toupper(text[0]);
  return text;
}

std::string get_unit_name(Unit unit) {
  return unit == Unit::kFraction ? "share" : unit == Unit::kSeconds ? "seconds" : "count";
}

std::string Metric::get_lowercase_title() const {
  return std::string(1, absl::ascii_tolower(title[0])) + title.substr(1);
}

Metric get_metric(double Summary::* column) {
  const SummaryColumn& descriptor = get_summary_column(column);
  return {std::string(descriptor.title), column, descriptor.unit};
}

Metric make_capacity_fraction_metric(double Summary::* column, std::string title) {
  return {std::move(title), column, Unit::kFraction, &Summary::capacity_core_hours};
}

std::string format_key_name(std::string_view key) {
  return absl::StrReplaceAll(
      std::string(key),
      {{"policy.", ""}, {"pool.", ""}, {"request_memory", "request"}, {".", " "}, {"_", " "}});
}

}  // namespace headroom::analysis::report
