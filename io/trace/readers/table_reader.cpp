#include "io/trace/readers/table_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/text/cell_splitter.h"
#include "io/text/dates.h"
#include "io/text/quantities.h"
#include "io/text/text.h"

namespace headroom::io::trace {
namespace {

bool is_operator(std::string_view cell) {
  return cell != "-" && cell.find_first_not_of("+-*/<>=!?:&|") == std::string_view::npos;
}

bool is_free_text_column(const std::string& header) {
  const std::string key = CsvReader::normalize_header(header);
  return key.ends_with("reason") || key.starts_with("arg") || key.starts_with("condor") ||
         key.starts_with("periodic") || key == "requirements" || key == "jobname" || key == "jobbatchname";
}

std::string_view join_views(std::string_view first, std::string_view last) {
  return {first.data(), last.data() + last.size()};
}

// Parses `[[days-]hours:]minutes:seconds`, the duration format of Slurm and HTCondor.
std::optional<double> parse_clock_duration_s(std::string_view text) {
  const std::vector<std::string> parts = split(text, "-+:");
  if (parts.size() < 2 || parts.size() > 4 || text.starts_with('-')) return std::nullopt;
  constexpr double kUnits[] = {86400, 3600, 60, 1};
  double total = 0;
  for (size_t i = 0; i < parts.size(); ++i)
    total += parse_number(parts[i]).value_or(kUnknown) * kUnits[4 - parts.size() + i];
  return has_value(total) ? std::optional(total) : std::nullopt;
}

}  // namespace

size_t TableFormat::get_column_index(std::string_view name) const {
  return CsvReader::find_column(header, name);
}

TableReader::TableReader(LineReader lines, TableFormat get_format) : layout_(std::move(get_format)) {
  if (layout_.is_printed) {
    lines_.emplace(std::move(lines));
    for (std::string_view line; lines_->get_line_number() < layout_.header_line && lines_->read_line(line);)
      continue;
    return;
  }
  // The longest column name is the least likely to occur in a title line too.
  const std::string_view header_column = *std::ranges::max_element(layout_.header, {}, &std::string::size);
  layout_.header = table_.emplace(std::move(lines), std::span(&header_column, 1)).get_header();
}

size_t TableReader::find_column(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names)
    if (layout_.has_column(name)) return layout_.get_column_index(name);
  return CsvReader::kMissingColumn;
}

void TableReader::for_each_row(Trace& trace, const std::function<void()>& on_row) {
  std::optional<sim::InputError> malformed;  // Deferred: a malformed last row counts as truncated.
  const auto count_malformed = [&] {
    if (malformed)
      trace.skip_record("a row has too few or too many cells", malformed->location, malformed->cause);
    malformed.reset();
  };
  while (true) {
    const RowResult has_row = table_ ? table_->try_read_row() : read_printed_row();
    if (has_row && !*has_row) break;
    count_malformed();
    if (!has_row) {
      malformed = has_row.error();
      continue;
    }
    if (get_cell(0) == "Total" || get_cell(0) == "TOTAL" || get_cell(0) == "Sum") {
      trace.skip_record("a row of totals", get_location());
      continue;
    }
    on_row();
    if (value_error_) trace.skip_invalid_value(*value_error_);
    value_error_.reset();
  }
  if (malformed) trace.skip_truncated_record(malformed->location);
}

RowResult TableReader::read_printed_row() {
  const size_t column_count = layout_.header.size();
  for (std::string_view line; lines_->read_line(line);) {
    if (trim(line).empty() || line.starts_with("-- ") || line.starts_with('#') ||
        line.find_first_not_of("-=+| \t") == std::string_view::npos)
      continue;
    if (layout_.separator == '\n') {
      multiline_row_ = line;
      for (size_t line_count = 1; line_count < column_count && lines_->read_line(line); ++line_count)
        multiline_row_.append("\n").append(line);
      line = multiline_row_;
    }
    if (!split_fixed_width(line)) split_cells(line, layout_.separator, CellSyntax::kPrinted, cells_);
    if (std::ranges::equal(cells_, layout_.header)) continue;
    join_excess_cells();
    if (cells_.size() == column_count) return true;
    return std::unexpected(sim::InputError(
        get_location(), fmt::format("{} cells for {} columns; use -af:t to separate cells with tabs",
                                    cells_.size(), column_count)));
  }
  return false;
}

// Splits `line` at the gaps in the header underline. Returns false if a cell overflows its column.
bool TableReader::split_fixed_width(std::string_view line) {
  const std::string& underline = layout_.header_underline;
  cells_.clear();
  size_t begin = 0;
  for (size_t dash = underline.find('-'); dash != std::string::npos; dash = underline.find('-', begin)) {
    const size_t end = std::min(underline.find(' ', dash), underline.size());
    if (end < line.size() && line[end] != ' ') return false;
    cells_.push_back(trim(line.substr(std::min(begin, line.size()), end - begin)));
    begin = end;
  }
  return cells_.size() == layout_.header.size() && trim(line.substr(std::min(begin, line.size()))).empty();
}

// Rejoins unquoted expressions and free text that were split into several cells.
void TableReader::join_excess_cells() {
  const size_t column_count = layout_.header.size();
  while (cells_.size() > column_count && cells_.back().empty()) cells_.pop_back();
  const auto join = [&](size_t first, size_t count) {
    cells_[first] = join_views(cells_[first], cells_[first + count - 1]);
    cells_.erase(cells_.begin() + first + 1, cells_.begin() + first + count);
  };
  if (cells_.size() <= column_count || cells_.size() > std::min(50 * column_count, kMaxSplitCellCount))
    return;
  if (std::ranges::count_if(layout_.header, is_free_text_column) == 1)
    return join(std::ranges::find_if(layout_.header, is_free_text_column) - layout_.header.begin(),
                cells_.size() - column_count + 1);
  for (size_t i = 1; layout_.separator == ' ' && i + 1 < cells_.size(); ++i)
    if (is_operator(cells_[i])) join(--i, 3);
}

std::string_view TableReader::get_cell(size_t column) const {
  const std::string_view text = table_                   ? table_->get_cell(column)
                                : column < cells_.size() ? cells_[column]
                                                         : "";
  if (text.empty() || (text[0] >= '0' && text[0] <= '9')) return text;
  return is_missing_value(text) ? std::string_view() : text;
}

std::optional<double> TableReader::try_read_number(size_t column) {
  return table_ ? table_->try_read_number(column) : parse_number(get_cell(column));
}

std::string TableReader::read_attribute(size_t column) {
  const std::string_view text = get_cell(column);
  const bool is_formatted = !text.empty() && text.find_first_of("-0123456789") == 0 && !parse_number(text);
  const std::optional<double> value = is_formatted ? try_read_number(column) : std::nullopt;
  return value ? fmt::format("{}", *value) : std::string(text);
}

double TableReader::record_error(const std::string& message) {
  if (!value_error_) value_error_.emplace(get_location(), message);
  return kUnknown;
}

double TableReader::reject_cell(size_t column, std::string_view expected) {
  return record_error(fmt::format("`{}` must be {}, not `{}`", layout_.header[column], expected,
                                  get_cell(column).substr(0, 80)));
}

double TableReader::read_number(size_t column) {
  if (get_cell(column).empty()) return kUnknown;
  const std::optional<double> value = try_read_number(column);
  return value && *value >= 0 ? *value : reject_cell(column, "a number, 0 or more");
}

double TableReader::read_mib(size_t column, double unit) {
  const std::string_view text = get_cell(column);
  if (text.empty() || (text.back() >= '0' && text.back() <= '9')) return read_number(column) * unit;
  const std::optional<double> value =
      text.ends_with(" B") ? parse_mib(text.substr(0, text.size() - 2), 0x1p-20) : parse_mib(text);
  return value ? *value : reject_cell(column, "an amount of memory");
}

double TableReader::read_duration_s(size_t column, double unit) {
  const std::string_view text = get_cell(column);
  if (text.empty() || (!text.contains(':') && try_read_number(column))) return read_number(column) * unit;
  if (const auto span = parse_duration(text)) return sim::to_seconds(*span);
  const std::optional<double> value = parse_clock_duration_s(text);
  return value ? *value : reject_cell(column, "a duration");
}

double TableReader::read_time_s(size_t column, double unit) {
  const std::string_view text = get_cell(column);
  const bool is_number = text.find_first_of("-/:") == std::string_view::npos && try_read_number(column);
  if (!text.empty() && !is_number) {
    const DateResult date = parse_date_s(text);
    return date ? *date : record_error(date.error());
  }
  return has_value(unit) ? read_number(column) * unit : convert_numeric_date_s(read_number(column), true);
}

}  // namespace headroom::io::trace
