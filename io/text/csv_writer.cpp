#include "io/text/csv_writer.h"

#include <absl/strings/str_replace.h>
#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

#include "io/text/quantities.h"

namespace headroom::io {

CsvWriter& CsvWriter::add_text(std::string_view text) {
  const bool is_formula =
      !text.empty() && std::string_view("=+-@\t\r").contains(text[0]) && !parse_number(text);
  // All special characters but the semicolon precede the digits, so this test is usually enough.
  if (!is_formula &&
      std::ranges::all_of(text, [](char character) { return character > ',' && character != ';'; }))
    return add_unescaped(text);
  std::string cell = (is_formula ? "'" : "") + std::string(text);
  std::ranges::replace(cell, '\0', '?');  // Readers reject a file that contains NUL.
  if (cell.find_first_of(",;\"\r\n") == std::string::npos) return add_unescaped(cell);
  return add_unescaped('"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"');
}

CsvWriter& CsvWriter::add_integer(int64_t number) {
  const fmt::format_int digits(number);
  return add_unescaped({digits.data(), digits.size()});
}

CsvWriter& CsvWriter::add_number(double number, int precision) {
  return add_unescaped(fmt::format("{:.{}g}", number, precision));
}

CsvWriter& CsvWriter::add_number(double number) {
  // Most numbers are whole, and an integer is formatted several times faster.
  if (std::abs(number) < 1e15 && number == static_cast<double>(static_cast<int64_t>(number)))
    return add_integer(static_cast<int64_t>(number));
  if (!std::isnan(number)) fmt::format_to(std::back_inserter(buffer_), FMT_COMPILE("{}"), number);
  return add_unescaped({});
}

CsvWriter& CsvWriter::add_thousandths(int64_t count) {
  if (count % 1000 == 0) return add_integer(count / 1000);
  if (count < 0) buffer_.push_back('-');
  add_integer(std::abs(count) / 1000);
  buffer_.back() = '.';
  for (int64_t rest = std::abs(count) % 1000; rest > 0; rest = rest % 100 * 10)
    buffer_.push_back(static_cast<char>('0' + rest / 100));
  return add_unescaped({});
}

}  // namespace headroom::io
