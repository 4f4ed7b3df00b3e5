#include "analysis/report/document/terminal_renderer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/text/text.h"

namespace headroom::analysis::report {
namespace {

using TextRows = std::vector<std::vector<std::string>>;

size_t count_code_points(const std::string& text) {
  return static_cast<size_t>(std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

std::string align_columns(const TextRows& rows, const std::vector<bool>& is_right_aligned,
                          size_t header_row_count) {
  std::vector<size_t> widths(rows.front().size());
  for (const auto& row : rows)
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], count_code_points(row[column]));
  std::string text;
  const auto append_row = [&](const std::vector<std::string>& row) {
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - count_code_points(row[column]), ' ');
      text += (column > 0 ? "  " : "") + (is_right_aligned[column]
                                              ? padding + sanitize_for_terminal(row[column])
                                              : sanitize_for_terminal(row[column]) + padding);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  };
  std::vector<std::string> underline;
  underline.reserve(widths.size());
  for (const size_t width : widths) underline.emplace_back(width, '-');
  for (size_t index = 0; index < rows.size(); ++index) {
    append_row(rows[index]);
    if (index + 1 == header_row_count) append_row(underline);
  }
  return text;
}

std::string render_line(std::string_view text) {
  return text.empty() ? "" : sanitize_for_terminal(text) + "\n";
}

std::string render_block(const Text& text) { return render_line(text.text); }

std::string render_block(const List& list) {
  std::string text;
  for (const auto& [label, body] : list.items) text += render_line(label.empty() ? body : label + " " + body);
  return text;
}

std::string render_block(const Tiles& tiles) {
  std::string text;
  for (const Tile& tile : tiles)
    text += render_line(fmt::format("{}: {} ({})", tile.label, tile.value, tile.detail));
  return text;
}

std::string render_block(const Code& code) {
  std::string text = render_line(code.caption);
  for (const std::string& line : io::split(code.text, "\n")) text += render_line("  " + line);
  return text;
}

std::string render_block(const Table& table) {
  const bool has_groups =
      std::ranges::any_of(table.columns, [](const Table::Column& column) { return !column.group.empty(); });
  TextRows rows(has_groups ? 2 : 1);
  for (const Table::Column& column : table.columns) {
    if (has_groups) rows.front().push_back(column.group);
    rows.back().push_back(column.name);
  }
  std::vector<bool> is_numeric(table.columns.size());
  for (const Table::Row& row : table.rows) {
    std::vector<std::string>& texts = rows.emplace_back();
    for (const Cell& cell : row.cells) {
      if (cell.value) is_numeric[texts.size()] = true;
      texts.push_back(cell.text);
    }
  }
  return render_line(table.caption) + align_columns(rows, is_numeric, has_groups ? 2 : 1);
}

std::string render_block(const Charts&) { return ""; }

}  // namespace

std::string to_terminal(const Section& section) {
  std::string text;
  bool follows_table = false;
  for (const Block& block : section.blocks) {
    const bool is_table = std::holds_alternative<Table>(block);
    if (!text.empty() && (is_table || follows_table)) text += '\n';
    text += std::visit([](const auto& content) { return render_block(content); }, block);
    follows_table = is_table;
  }
  return text.empty() ? "" : render_line(section.heading) + text;
}

std::string to_terminal(const Document& document) {
  std::vector<std::string> parts = {render_line(document.title) + render_line(document.subtitle)};
  for (const Section& section : document.sections) parts.push_back(to_terminal(section));
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, "\n"));
}

std::string sanitize_for_terminal(std::string_view text) {
  std::string escaped(text);
  std::ranges::replace_if(escaped, [](char byte) { return (byte >= 0 && byte < ' ') || byte == 0x7F; }, ' ');
  return escaped;
}

}  // namespace headroom::analysis::report
