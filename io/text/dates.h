#pragma once

#include <expected>
#include <string>
#include <string_view>

#include "io/text/optional_number.h"

namespace headroom::io {

// Unix seconds, or an error message.
using DateResult = std::expected<double, std::string>;

// Parses a date that has a year. It is UTC unless `text` has an offset.
DateResult parse_date_s(std::string_view text);

// Converts Unix seconds, Unix milliseconds or a spreadsheet day number to Unix seconds. An integer counts as
// a day number only if `is_date_column`, since it could be relative seconds.
double convert_numeric_date_s(double number, bool is_date_column = false);
bool is_fractional_spreadsheet_date(double number);

// `2024-05-01 00:27:30 UTC`
std::string format_date(double unix_s);

// Parses event log timestamps. A missing year is inferred from the previous timestamp.
class LogTimestampParser {
 public:
  explicit LogTimestampParser(double reference_s) : previous_s_(reference_s) {}

  void start_file() { first_in_file_ = true; }
  DateResult parse_timestamp(std::string_view day, std::string_view time);

 private:
  double infer_year(unsigned month, unsigned day, double offset_s);

  double previous_s_;
  bool first_in_file_ = true;
  int extra_leap_year_ = 0;  // An inferred non-leap year in which the log has a 29 February.
};

}  // namespace headroom::io
