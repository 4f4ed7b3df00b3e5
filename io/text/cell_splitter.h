#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/file/limits.h"

namespace headroom::io {

enum class CellSyntax : uint8_t {
  kCsv,              // A quote opens only at the start of a cell, and `""` is an escaped quote.
  kCsvContinuation,  // As kCsv, for a line that starts inside a quoted cell.
  kPrinted,          // With a space or comma separator, quotes and brackets keep a cell together.
};

enum class SplitStatus : uint8_t { kComplete, kUnclosedQuote, kTooManyCells };

// Exceeds the column limit, because each word of unquoted free text is a cell until it is rejoined.
constexpr size_t kMaxSplitCellCount = 4 * limits::kMaxColumnCount;

// Replaces `cells` with the trimmed cells of `line`, which keep their quotes. A space as `separator` matches
// any run of spaces and tabs.
SplitStatus split_cells(std::string_view line, char separator, CellSyntax syntax,
                        std::vector<std::string_view>& cells);

// Returns `cell` without its CSV quoting. The text of a quoted cell is appended to `buffer`, and the result
// points into it.
std::string_view unquote_cell(std::string_view cell, std::string& buffer);

}  // namespace headroom::io
