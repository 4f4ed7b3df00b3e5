#pragma once

#include <functional>
#include <optional>

#include "io/text/csv_reader.h"
#include "io/trace/trace.h"

namespace headroom::io::trace {

// The header and separator of a table.
struct TableFormat {
  std::vector<std::string> header;
  int64_t header_line = 0;         // 0 when the names came from --columns.
  char separator = ' ';            // A space matches any run of spaces and tabs.
  bool is_printed = false;         // Unquoted program output, not CSV.
  std::string header_underline{};  // The dashes under the header that mark column widths, if any.

  size_t get_column_index(std::string_view name) const;
  bool has_column(std::string_view name) const { return get_column_index(name) != CsvReader::kMissingColumn; }
};

// Reads the rows of a CSV file or of printed columns.
class TableReader {
 public:
  TableReader(LineReader lines, TableFormat get_format);

  const TableFormat& get_format() const { return layout_; }
  const sim::SourceLocation& get_location() const {
    return table_ ? table_->get_location() : lines_->get_location();
  }

  // The index of the first of `names` that the header has, or kMissingColumn.
  size_t find_column(std::initializer_list<std::string_view> names) const;

  // Calls `on_row` for each row. Malformed rows, and those with an invalid value, are counted in `trace`.
  void for_each_row(Trace& trace, const std::function<void()>& on_row);

  // Whether a cell of the current row failed to parse. If so, `on_row` must return without using the row.
  bool has_invalid_value() const { return value_error_.has_value(); }

  // Empty also for a missing-value marker such as `undefined`, `NA` or `-`.
  std::string_view get_cell(size_t column) const;
  std::optional<double> try_read_number(size_t column);
  std::string read_attribute(size_t column);  // The cell's text, with a locale-formatted number normalized.

  // These return kUnknown for an empty or invalid cell. `unit` applies to a number without a suffix.
  double read_number(size_t column);
  double read_mib(size_t column, double unit);
  double read_duration_s(size_t column, double unit);
  double read_time_s(size_t column, double unit = kUnknown);  // Without `unit`, a number is a date.

 private:
  RowResult read_printed_row();
  bool split_fixed_width(std::string_view line);
  void join_excess_cells();
  // Both keep the first error of the row, and return kUnknown.
  double record_error(const std::string& message);
  double reject_cell(size_t column, std::string_view expected);

  TableFormat layout_;
  std::optional<CsvReader> table_;
  std::optional<LineReader> lines_;
  std::vector<std::string_view> cells_;
  std::string multiline_row_;
  std::optional<sim::InputError> value_error_;
};

}  // namespace headroom::io::trace
