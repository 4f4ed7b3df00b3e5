#include "io/text/cell_splitter.h"

#include <absl/strings/ascii.h>

#include "io/text/text.h"

namespace headroom::io {

SplitStatus split_cells(std::string_view line, char separator, CellSyntax syntax,
                        std::vector<std::string_view>& cells) {
  cells.clear();
  const bool is_csv = syntax != CellSyntax::kPrinted, splits_at_whitespace = separator == ' ',
             has_nesting = !is_csv && (splits_at_whitespace || separator == ',');
  bool is_quoted = syntax == CellSyntax::kCsvContinuation, is_cell_start = !is_quoted;
  size_t begin = 0;
  int depth = 0;
  const auto end_cell = [&](size_t end) {
    const std::string_view cell = trim(line.substr(begin, end - begin));
    if (!splits_at_whitespace || !cell.empty()) cells.push_back(cell);
    begin = end + 1;
    is_cell_start = true;
  };
  for (size_t i = 0; i < line.size(); ++i) {
    const char character = line[i];
    if (is_quoted) {
      if (character != '"') continue;
      is_quoted = line.substr(i + 1).starts_with('"');
      if (is_quoted) ++i;
    } else if (depth == 0 && (character == separator || (splits_at_whitespace && character == '\t'))) {
      end_cell(i);
      if (cells.size() > kMaxSplitCellCount) return SplitStatus::kTooManyCells;
    } else if (is_csv) {
      is_quoted = is_cell_start && character == '"';
      is_cell_start = is_cell_start && absl::ascii_isspace(character);
    } else if (has_nesting) {
      is_quoted = character == '"';
      depth += (character == '(' || character == '{') - (depth > 0 && (character == ')' || character == '}'));
    }
  }
  end_cell(line.size());
  return is_quoted ? SplitStatus::kUnclosedQuote : SplitStatus::kComplete;
}

std::string_view unquote_cell(std::string_view cell, std::string& buffer) {
  if (!cell.starts_with('"')) return cell;
  const size_t begin = buffer.size();
  cell.remove_prefix(1);
  for (size_t quote = cell.find('"'); quote != std::string_view::npos; quote = cell.find('"')) {
    buffer += cell.substr(0, quote);
    cell.remove_prefix(quote + 1);
    if (!cell.starts_with('"')) break;
    buffer += '"';
    cell.remove_prefix(1);
  }
  return trim(std::string_view(buffer.append(cell)).substr(begin));
}

}  // namespace headroom::io
