#include "io/text/dates.h"

#include <absl/strings/ascii.h>
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <array>
#include <charconv>
#include <chrono>
#include <sstream>

namespace headroom::io {
namespace {

constexpr double kDayS = 86400;
constexpr double kYearS = 365.25 * kDayS;
constexpr double kDefaultReferenceTimeS = 993'945'600;  // 1 July 2001; the adjacent years are not leap years.

// Parses up to three numbers delimited by `separator` into `fields`. Returns their count, or 0 on error.
size_t parse_fields(std::string_view text, char separator, std::array<double, 3>& fields) {
  const char *position = text.data(), *end = position + text.size();
  for (size_t count = 1; count <= fields.size(); ++count) {
    const auto [next, error] = std::from_chars(position, end, fields[count - 1], std::chars_format::fixed);
    if (error != std::errc() || !(fields[count - 1] >= 0 && fields[count - 1] < 10000)) return 0;
    if (next == end) return count;
    if (*next != separator) return 0;
    position = next + 1;
  }
  return 0;
}

double compute_midnight_s(int year, unsigned month, unsigned day) {
  return kDayS *
         std::chrono::sys_days(std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day))
             .time_since_epoch()
             .count();
}

double parse_time_of_day_s(std::string_view text) {
  if (text.ends_with('Z')) text.remove_suffix(1);
  std::array<double, 3> part{};
  if (parse_fields(text, ':', part) < 2 || part[0] > 24 || part[1] >= 60 || part[2] >= 61) return kUnknown;
  return part[0] * 3600 + part[1] * 60 + part[2];
}

// Fast path for ISO 8601, the format of nearly all dates in large logs.
double parse_iso_date_s(std::string_view day, std::string_view time) {
  std::array<double, 3> part{};
  if (parse_fields(day, '-', part) != 3 || part[0] < 1000 || part[1] > 12 || part[2] > 31) return kUnknown;
  const auto civil =
      std::chrono::year(static_cast<int>(part[0])) / static_cast<int>(part[1]) / static_cast<int>(part[2]);
  if (!civil.ok()) return kUnknown;
  return kDayS * std::chrono::sys_days(civil).time_since_epoch().count() + parse_time_of_day_s(time);
}

// From 2000 to 2099.
bool is_spreadsheet_day(double number) { return number > 36526 && number < 73050; }

double parse_with_format_s(const std::string& text, const std::string& format) {
  std::istringstream stream(text);
  std::chrono::sys_time<std::chrono::microseconds> time;
  stream >> std::chrono::parse(format, time);
  if (stream.fail() || stream.peek() != EOF || time.time_since_epoch().count() < 0) return kUnknown;
  return static_cast<double>(time.time_since_epoch().count()) / 1e6;
}

}  // namespace

DateResult parse_date_s(std::string_view text) {
  if (text.size() > 11 && (text[10] == ' ' || text[10] == 'T'))
    if (const double iso = parse_iso_date_s(text.substr(0, 10), text.substr(11)); has_value(iso)) return iso;
  const std::string date_text(text.substr(0, 60));
  // Trying a format is slow, so only formats with the same punctuation as `text` are tried.
  const size_t colon = date_text.find(':'), second = date_text.find(':', colon + 1);
  const bool has_seconds =
      second != std::string::npos && second <= colon + 3 && absl::ascii_isdigit(date_text[second + 1]);
  const bool has_meridiem = date_text.ends_with('M') || date_text.ends_with('m');
  const std::string clock = std::string(has_meridiem ? "%I" : "%H") + (has_seconds ? ":%M:%S" : ":%M");
  const auto has_separators = [&](const std::string& day) {
    return std::ranges::all_of(day, [&](char separator) {
      return !absl::ascii_ispunct(separator) || separator == '%' || date_text.find(separator) < colon;
    });
  };
  const auto parse_any_format = [&](std::initializer_list<const char*> days) {
    for (const std::string day : days) {
      if (!has_separators(day) || day.starts_with("%b") != absl::ascii_isalpha(date_text[0])) continue;
      if (colon == std::string::npos && has_value(parse_with_format_s(date_text, day)))
        return parse_with_format_s(date_text, day);
      for (const char* delimiter : {" ", "T"})
        for (const char* suffix : {has_meridiem ? " %p" : "", "%Ez", " %Ez", " %z", " UTC", "Z"})
          if (const double seconds = parse_with_format_s(date_text, day + delimiter + clock + suffix);
              has_value(seconds))
            return seconds;
    }
    return kUnknown;
  };
  if (const double plain = parse_any_format(
          {"%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y"});
      has_value(plain))
    return plain;
  const bool is_ambiguous =
      has_value(parse_any_format({"%m/%d/%Y", "%d/%m/%Y", "%d-%m-%Y", "%m/%d/%y", "%d/%m/%y"}));
  return std::unexpected(
      fmt::format("`{}` {}; write dates as 2024-05-31 17:05:00, or in Unix seconds", date_text,
                  is_ambiguous ? "could have the day or the month first" : "is not a date"));
}

bool is_fractional_spreadsheet_date(double number) {
  return is_spreadsheet_day(number) && number != std::floor(number);
}

double convert_numeric_date_s(double number, bool is_date_column) {
  constexpr double kSpreadsheetDayOf1970 = 25569, kMaxUnixTimeS = 1e11;
  if (is_date_column ? is_spreadsheet_day(number) : is_fractional_spreadsheet_date(number))
    return std::round((number - kSpreadsheetDayOf1970) * kDayS);
  return number > 1000 * kMaxUnixTimeS ? kUnknown : number > kMaxUnixTimeS ? number / 1000 : number;
}

std::string format_date(double unix_s) {
  return fmt::format("{:%F %T} UTC", fmt::gmtime(static_cast<std::time_t>(unix_s)));
}

DateResult LogTimestampParser::parse_timestamp(std::string_view day, std::string_view time) {
  std::array<double, 3> part{};
  double seconds = parse_iso_date_s(day, time);
  if (!has_value(seconds) && parse_fields(day, '/', part) == 2 && part[0] >= 1 && part[0] <= 12 &&
      part[1] <= 31)
    seconds =
        infer_year(static_cast<unsigned>(part[0]), static_cast<unsigned>(part[1]), parse_time_of_day_s(time));
  const DateResult date = has_value(seconds) ? seconds : parse_date_s(fmt::format("{} {}", day, time));
  if (!date) return date;
  first_in_file_ = false;
  return previous_s_ = *date;
}

double LogTimestampParser::infer_year(unsigned month, unsigned day, double offset_s) {
  if (!has_value(offset_s)) return kUnknown;
  // Timestamps within a file increase, apart from clock adjustments.
  const double earliest =
      value_or(previous_s_, kDefaultReferenceTimeS) - (first_in_file_ ? kYearS / 2 : kYearS / 4);
  for (int year = 1969 + static_cast<int>(earliest / kYearS);; ++year) {
    const bool after_leap_day =
        extra_leap_year_ > 0 && (year > extra_leap_year_ || (year == extra_leap_year_ && month > 2));
    const double seconds = compute_midnight_s(year, month, day) + (after_leap_day ? kDayS : 0) + offset_s;
    if (seconds < earliest) continue;
    if (month == 2 && day == 29 && !std::chrono::year(year).is_leap()) extra_leap_year_ = year;
    return seconds;
  }
}

}  // namespace headroom::io
