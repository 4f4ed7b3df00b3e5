#pragma once

#include <expected>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/file/line_reader.h"
#include "io/text/number_style.h"
#include "io/text/simd_scan.h"

namespace headroom::io {

// True if a row was read, false at the end of the file, or the error of a malformed row.
using RowResult = std::expected<bool, sim::InputError>;

// Streams a CSV file. Accepts `,` `;` tab or `|` as the separator, title lines above the header, empty rows,
// and column names in any case.
class CsvReader {
 public:
  static constexpr size_t kMissingColumn = SIZE_MAX;

  // The header is the first line that contains one of `header_columns` as a cell.
  CsvReader(LineReader lines, std::span<const std::string_view> header_columns);

  // Returns `header` in lower case, without whitespace or punctuation.
  static std::string normalize_header(std::string_view header);

  const std::vector<std::string>& get_header() const { return header_; }
  size_t get_column_index(std::string_view name) const { return find_column(header_, name); }
  static size_t find_column(const std::vector<std::string>& header, std::string_view name);

  // Reading can continue after a malformed row. Throws InputError if the file as a whole is invalid.
  RowResult try_read_row();
  // Throws InputError for a malformed row too.
  bool read_row();
  std::string_view get_cell(size_t column) const {
    return column < cells_.size() ? cells_[column] : std::string_view();
  }

  // Parses the cell as a number from 0 to `max_value`. Throws InputError if it is empty or invalid.
  [[gnu::always_inline]] double read_number(size_t column, double max_value) {
    // Fast path: most cells of a large file are plain digits.
    const auto digits = static_cast<double>(padded::parse_digits(get_cell(column)));
    return digits >= 0 && digits <= max_value ? digits : read_formatted_number(column, max_value);
  }
  // Parses the cell in the file's number format. Returns nullopt if it is not a number.
  std::optional<double> try_read_number(size_t column) {
    return number_parser_.parse_cell(get_cell(column), get_location());
  }

  const sim::SourceLocation& get_location() const { return lines_.get_location(); }
  const sim::SourceLocation& get_header_location() const { return header_location_; }
  [[noreturn]] void throw_error(const std::string& message) const {
    throw sim::InputError(get_location(), message);
  }

 private:
  bool find_header(std::string_view line, std::span<const std::string_view> header_columns);
  double read_formatted_number(size_t column, double max_value);
  bool split_unquoted_row(std::string_view line);
  std::expected<void, sim::InputError> split_quoted_row(std::string_view line);
  void unquote_cells(size_t row_bytes);
  bool is_repeated_header() const;

  LineReader lines_;
  char separator_ = ',';
  LocalizedNumberParser number_parser_;
  sim::SourceLocation header_location_;
  std::vector<std::string> header_;
  std::vector<std::string_view> cells_;  // Each is followed by LineReader::kPaddingBytes readable bytes.
  std::string multiline_row_, unquoted_;
};

// Whether `cell` is a common missing-value marker, such as `NA` or `null`.
bool is_missing_value(std::string_view cell);

}  // namespace headroom::io
