#include "io/text/csv_reader.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <set>

#include "io/file/limits.h"
#include "io/text/cell_splitter.h"
#include "io/text/text.h"

namespace headroom::io {
namespace {

constexpr int kMaxTitleLineCount = 50;

std::string format_width_error() {
  return fmt::format("this row has more than {} cells; remove unused columns", limits::kMaxColumnCount);
}

}  // namespace

CsvReader::CsvReader(LineReader lines, std::span<const std::string_view> header_columns)
    : lines_(std::move(lines)) {
  std::string_view line;
  while (lines_.get_line_number() < kMaxTitleLineCount && lines_.read_line(line))
    if (find_header(line, header_columns)) return;
  throw sim::InputError({get_location().file, 1}, fmt::format("found no header with a column named `{}`",
                                                              fmt::join(header_columns, "` or `")));
}

std::string CsvReader::normalize_header(std::string_view header) {
  std::string characters = to_lower(header);
  std::erase_if(characters, [](char character) { return !absl::ascii_isalnum(character); });
  return characters;
}

bool CsvReader::find_header(std::string_view line, std::span<const std::string_view> header_columns) {
  const auto is_header_column = [&](std::string_view cell) {
    return std::ranges::any_of(header_columns, [&](std::string_view header_column) {
      return normalize_header(header_column) == normalize_header(cell);
    });
  };
  for (const char separator : {',', ';', '\t', '|'}) {
    separator_ = separator;
    split_cells(line, separator_, CellSyntax::kCsv, cells_);
    if (cells_.size() > limits::kMaxColumnCount) throw_error(format_width_error());
    unquote_cells(line.size());
    if (std::ranges::none_of(cells_, is_header_column)) continue;
    // A single cell that contains another separator belongs to a header with that separator.
    if (cells_.size() == 1 && line.find_first_of(",;\t|") != std::string_view::npos) continue;
    header_.assign(cells_.begin(), cells_.end());
    while (header_.back().empty()) header_.pop_back();
    std::set<std::string> keys;
    for (const std::string& name : header_)
      if (!normalize_header(name).empty() && !keys.insert(normalize_header(name)).second)
        throw_error(fmt::format("two columns are named `{}`", name));
    header_location_ = get_location();
    number_parser_ = LocalizedNumberParser(separator);
    return true;
  }
  return false;
}

size_t CsvReader::find_column(const std::vector<std::string>& header, std::string_view name) {
  const auto found = std::ranges::find(header, normalize_header(name), normalize_header);
  return found == header.end() ? kMissingColumn : static_cast<size_t>(found - header.begin());
}

bool CsvReader::read_row() {
  const RowResult has_row = try_read_row();
  if (!has_row) throw sim::InputError(has_row.error());
  return *has_row;
}

RowResult CsvReader::try_read_row() {
  const auto is_nonempty = [](std::string_view cell) { return !cell.empty(); };
  for (std::string_view line; lines_.read_line(line);) {
    const bool is_comment = line.starts_with('#') || line.starts_with("```");
    if (!split_unquoted_row(line))
      if (const auto result = split_quoted_row(line); !result) return std::unexpected(result.error());
    if (std::ranges::none_of(cells_, is_nonempty) || is_repeated_header()) continue;
    if (cells_.size() == header_.size()) return true;
    if (cells_.size() < header_.size() && is_comment) continue;
    if (cells_.size() > header_.size() &&
        std::none_of(cells_.begin() + header_.size(), cells_.end(), is_nonempty))
      return true;
    return std::unexpected(sim::InputError(
        get_location(),
        fmt::format("this row has {} cells but the header has {}; {}", cells_.size(), header_.size(),
                    cells_.size() < header_.size() ? "complete it or remove it"
                                                   : "put quotes around a cell that holds the separator")));
  }
  number_parser_.check_unambiguous();
  return false;
}

bool CsvReader::is_repeated_header() const {
  return cells_.back().size() == header_.back().size() && std::ranges::equal(cells_, header_);
}

// SIMD fast path. Returns false if `line` needs split_cells(): embedded quotes, or too many cells.
bool CsvReader::split_unquoted_row(std::string_view line) {
  bool has_special_characters = false;
  const char* begin = line.data();
  size_t cell_count = 0;
  for (size_t offset = 0; offset < line.size(); offset += 64) {
    const padded::ScanResult scan = padded::scan_block(line.substr(offset, 64), separator_);
    has_special_characters |= scan.has_whitespace_or_quote;
    // The previous row usually left the right size, which saves a capacity check for each cell.
    const size_t required_count = cell_count + std::popcount(scan.separators) + 1;
    if (required_count > limits::kMaxColumnCount + 1) return false;
    if (cells_.size() < required_count) cells_.resize(required_count);
    std::string_view* const cells = cells_.data();
    for (uint64_t remaining_bits = scan.separators; remaining_bits != 0;
         remaining_bits &= remaining_bits - 1) {
      const char* end = line.data() + offset + std::countr_zero(remaining_bits);
      cells[cell_count++] = {begin, end};
      begin = end + 1;
    }
  }
  cells_.resize(cell_count + 1);
  cells_.back() = {begin, line.data() + line.size()};
  if (!has_special_characters) return true;
  // Quotes that only enclose a whole cell are stripped here, since many programs quote every string.
  for (std::string_view& cell : cells_) {
    cell = trim(cell);
    if (cell.size() > 1 && cell.front() == '"' && cell.back() == '"')
      cell = trim(cell.substr(1, cell.size() - 2));
    if (std::ranges::find(cell, '"') != cell.end()) return false;
  }
  return true;
}

std::expected<void, sim::InputError> CsvReader::split_quoted_row(std::string_view line) {
  if (split_cells(line, separator_, CellSyntax::kCsv, cells_) == SplitStatus::kUnclosedQuote) {
    const sim::SourceLocation start = get_location();
    multiline_row_ = line;
    // Each continuation line is scanned alone, so the time is linear in the length of the row.
    do {
      if (multiline_row_.size() >= limits::kMaxRecordBytes || !lines_.read_line(line))
        return std::unexpected(sim::InputError(start, "a quote is never closed"));
      multiline_row_.append("\n").append(line);
    } while (split_cells(line, separator_, CellSyntax::kCsvContinuation, cells_) ==
             SplitStatus::kUnclosedQuote);
    const size_t row_bytes = multiline_row_.size();
    line = std::string_view(multiline_row_.append(LineReader::kPaddingBytes, '\0')).substr(0, row_bytes);
    split_cells(line, separator_, CellSyntax::kCsv, cells_);
  }
  if (cells_.size() > limits::kMaxColumnCount)
    return std::unexpected(sim::InputError(get_location(), format_width_error()));
  unquote_cells(line.size());
  return {};
}

void CsvReader::unquote_cells(size_t row_bytes) {
  // `cells_` point into the buffer, so it must not reallocate.
  unquoted_.clear();
  unquoted_.reserve(row_bytes + LineReader::kPaddingBytes);
  for (std::string_view& cell : cells_) cell = unquote_cell(cell, unquoted_);
  unquoted_.append(LineReader::kPaddingBytes, '\0');
}

double CsvReader::read_formatted_number(size_t column, double max_value) {
  const std::string_view text = get_cell(column);
  const std::optional<double> value = try_read_number(column);
  if (text.empty()) throw_error(fmt::format("`{}` is empty; give it a number", header_[column]));
  if (!value)
    throw_error(fmt::format("`{}` must be a number, not `{}`", header_[column], text.substr(0, 80)));
  if (*value < 0 || *value > max_value)
    throw_error(fmt::format("`{}` must be from 0 to {:.0f}, not {}", header_[column], max_value, text));
  return *value;
}

bool is_missing_value(std::string_view cell) {
  constexpr std::string_view kMissingValues[] = {"undefined", "None", "NA",   "N/A",     "n/a", "NaN",
                                                 "nan",       "null", "NULL", "Unknown", "-"};
  return std::ranges::contains(kMissingValues, cell);
}

}  // namespace headroom::io
