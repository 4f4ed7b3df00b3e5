#include "io/text/quantities.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "io/text/text.h"

namespace headroom::io {
namespace {

// Removes a leading number and the whitespace after it from `text`, and returns the number.
std::optional<double> consume_number(std::string_view& text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || !std::isfinite(value)) return std::nullopt;
  text = trim(text.substr(end - text.data()));
  return value;
}

std::optional<double> parse_time_unit_s(std::string unit) {
  if (unit == "ms") return 1e-3;
  if (unit.size() > 2 && unit.ends_with('s')) unit.pop_back();
  if (unit == "s" || unit == "sec" || unit == "second") return 1;
  if (unit == "m" || unit == "min" || unit == "minute") return 60;
  if (unit == "h" || unit == "hr" || unit == "hour") return 3600;
  if (unit == "d" || unit == "day") return 86400;
  if (unit == "w" || unit == "week") return 7 * 86400;
  return std::nullopt;
}

std::optional<double> parse_seconds(std::string_view text) {
  if (const auto plain_number = parse_number(text)) return plain_number;
  if (text.empty() || text.contains('-')) return std::nullopt;
  double total = 0;
  if (const auto fields = split(text, ":"); fields.size() == 3) {
    for (const std::string& field : fields) total = total * 60 + parse_number(field).value_or(NAN);
    return total;
  }
  while (!text.empty()) {
    const auto count = consume_number(text);
    const size_t end = std::min(text.find_first_of("0123456789 "), text.size());
    const auto unit = parse_time_unit_s(to_lower(text.substr(0, end)));
    if (!count || !unit) return std::nullopt;
    total += *count * *unit;
    text = trim(text.substr(end));
  }
  return total;
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  text = trim(text);
  const auto value = consume_number(text);
  return text.empty() ? value : std::nullopt;
}

std::optional<double> parse_mib(std::string_view text, double default_unit_mib) {
  text = trim(text);
  const auto count = consume_number(text);
  if (!count || *count < 0) return std::nullopt;
  if (text.empty()) return *count * default_unit_mib;
  const std::string unit = to_lower(text);
  const size_t power = std::string_view("kmgt").find(unit[0]);
  const std::string rest = unit.substr(1);
  if (power == std::string_view::npos || (!rest.empty() && rest != "b" && rest != "ib")) return std::nullopt;
  return std::ldexp(*count, 10 * (static_cast<int>(power) - 1));
}

std::optional<sim::Duration> parse_duration(std::string_view text) {
  const auto seconds = parse_seconds(trim(text));
  if (!seconds || !(*seconds >= 0 && *seconds <= sim::to_seconds(kMaxDuration))) return std::nullopt;
  return sim::from_seconds(*seconds);
}

std::string format_duration(sim::Duration duration) {
  const double seconds = sim::to_seconds(duration);
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  if (seconds < 6000) return fmt::format("{:.1f} min", seconds / 60);
  return seconds < 48 * 3600 ? fmt::format("{:.1f} h", seconds / 3600)
                             : fmt::format("{:.1f} d", seconds / 86400);
}

}  // namespace headroom::io
