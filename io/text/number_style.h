#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/input_error.h"

namespace headroom::io {

// Parses one table's numbers with any decimal and thousands separators. `1,234` is a decimal only if another
// number in the file uses a decimal comma.
class LocalizedNumberParser {
 public:
  explicit LocalizedNumberParser(char separator = ',') : separator_(separator) {}

  std::optional<double> parse_cell(std::string_view text, const sim::SourceLocation& origin);

  // Call at the end of the file. Throws InputError if a number is still ambiguous.
  void check_unambiguous() const;

 private:
  struct SeparatorUsage {
    bool is_decimal = false, is_thousands = false;
    std::optional<sim::InputError> ambiguity_error;
  };

  char separator_;
  SeparatorUsage point_, comma_;
};

}  // namespace headroom::io
