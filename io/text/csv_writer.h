#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace headroom::io {

// Formats CSV rows into a buffer. A spreadsheet reads each text cell back as the same text, never as a
// formula.
class CsvWriter {
 public:
  CsvWriter& add_text(std::string_view text);
  CsvWriter& add_integer(int64_t number);

  // With at most `precision` significant digits.
  CsvWriter& add_number(double number, int precision);

  // With the fewest digits that read back exactly. NaN gives an empty cell.
  CsvWriter& add_number(double number);

  // `count` / 1000. The text equals add_number()'s, and is formatted much faster.
  CsvWriter& add_thousandths(int64_t count);

  // Appends the cells of the unfinished row in `prefix`, so that cells which repeat are escaped once.
  CsvWriter& add_cells(const CsvWriter& prefix) {
    buffer_ += prefix.buffer_;
    return *this;
  }

  // The row must have a cell.
  CsvWriter& end_row() {
    buffer_.back() = '\n';
    return *this;
  }

  const std::string& get_text() const { return buffer_; }
  void clear() { buffer_.clear(); }

 private:
  CsvWriter& add_unescaped(std::string_view cell) {
    buffer_.append(cell).push_back(',');
    return *this;
  }

  std::string buffer_;  // In an unfinished row, a comma follows every cell.
};

}  // namespace headroom::io
