#include "io/text/number_style.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>

#include "io/text/quantities.h"

namespace headroom::io {
namespace {

// Whether `delimiter` can be a thousands separator in `integer_part`.
bool is_digit_grouping(std::string_view integer_part, char delimiter) {
  const size_t first = integer_part.find(delimiter);
  if (first == 0 || first > 3 || integer_part[0] == '0' || (integer_part.size() - first) % 4 != 0)
    return false;
  for (size_t i = first; i < integer_part.size(); ++i)
    if ((i - first) % 4 == 0 ? integer_part[i] != delimiter : integer_part[i] < '0' || integer_part[i] > '9')
      return false;
  return true;
}

}  // namespace

std::optional<double> LocalizedNumberParser::parse_cell(std::string_view text,
                                                        const sim::SourceLocation& origin) {
  if (separator_ == ',' || point_.is_decimal || !text.contains('.'))
    if (const auto plain = parse_number(text)) return plain;

  std::string digits =
      absl::StrReplaceAll(std::string(text), {{"\u00a0", " "}, {"\u202f", " "}, {"\u2019", " "}, {"'", " "}});
  const size_t last = digits.find_last_of(".,");
  if (is_digit_grouping(digits.substr(0, last), ' ')) std::erase(digits, ' ');
  if (last == std::string::npos) return parse_number(digits);

  const char delimiter = digits[digits.find_last_of(".,")], other = delimiter == '.' ? ',' : '.';
  SeparatorUsage& usage = delimiter == '.' ? point_ : comma_;
  if (is_digit_grouping(digits, delimiter) &&
      (std::ranges::count(digits, delimiter) > 1 || delimiter == separator_)) {
    usage.is_thousands = true;
    std::erase(digits, delimiter);
    return parse_number(digits);
  }
  if (!is_digit_grouping(digits, delimiter)) {
    usage.is_decimal = true;
  } else if (!usage.ambiguity_error) {
    usage.ambiguity_error.emplace(origin,
                                  fmt::format("`{}` could have decimals or thousands; save the file without "
                                              "thousands separators, or with commas between its columns",
                                              text));
  }
  if (is_digit_grouping(digits.substr(0, digits.rfind(delimiter)), other)) std::erase(digits, other);
  std::ranges::replace(digits, delimiter, '.');
  return parse_number(digits);
}

void LocalizedNumberParser::check_unambiguous() const {
  // With a tab or bar separator, a point is decimal unless another number in the file contradicts that.
  const bool is_point_ambiguous = separator_ == ';' || point_.is_thousands || comma_.is_decimal;
  if (is_point_ambiguous && point_.ambiguity_error && !point_.is_decimal)
    throw sim::InputError(*point_.ambiguity_error);
  if (comma_.ambiguity_error && !comma_.is_decimal) throw sim::InputError(*comma_.ambiguity_error);
}

}  // namespace headroom::io
