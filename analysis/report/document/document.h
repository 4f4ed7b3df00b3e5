#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// The document model, independent of the output format. All text is plain; the renderers escape it.
namespace headroom::analysis::report {

struct Text {
  enum class Style { kParagraph, kNote, kAlert, kSubheading };

  std::string text;
  Style style = Style::kParagraph;
};
inline Text make_note(std::string text) { return {std::move(text), Text::Style::kNote}; }
inline Text make_alert(std::string text) { return {std::move(text), Text::Style::kAlert}; }
inline Text make_subheading(std::string text) { return {std::move(text), Text::Style::kSubheading}; }

struct ListItem {
  std::string label, text;
};

struct List {
  std::vector<ListItem> items;
  bool is_numbered = false;
};

struct Tile {
  std::string label, value, detail;
  std::string tone{};  // `better`, `worse` or empty.
};
using Tiles = std::vector<Tile>;

struct Code {
  std::string caption, text;
};

struct Cell {
  std::string text;
  std::optional<double> value{};  // Unrounded, for sorting.
};

struct Table {
  struct Column {
    std::string name;
    std::string summary_column{};  // Set if the values come from summary.csv.
    std::string group{};           // Printed above `name` on the terminal, and before it elsewhere.
  };
  struct Row {
    std::vector<Cell> cells;
    bool is_highlighted = false;
    std::optional<size_t> point{};
  };

  std::string caption;
  std::vector<Column> columns;
  std::vector<Row> rows{};
  bool is_collapsed = false;  // Collapsed by default, and not printed while collapsed.
};

using FieldValue = std::variant<double, std::string>;
using Record = std::vector<std::pair<const char*, FieldValue>>;

enum class ChartKind : uint8_t {
  kLoad,
  kBars,
  kJobTimeline,
  kRequests,
  kPoolMemory,
  kWaits,
  kCoreHours,
  kFront,
  kLines,
  kHeatMap
};

// The input of the `chartKinds` function for `kind` in page/*.js.
struct Chart {
  ChartKind kind;
  std::string title, caption;
  Record options{};
  std::map<std::string, std::vector<Record>> data{};
};
using Charts = std::vector<Chart>;  // Side by side, under one legend.

using Block = std::variant<Text, List, Tiles, Code, Table, Charts>;

// The renderers omit a section with no blocks.
struct Section {
  std::string id, heading;
  std::vector<Block> blocks{};
  bool is_in_markdown = false;  // Also in report.md.

  void add_block(Block block) { blocks.push_back(std::move(block)); }
};

struct Document {
  std::string title, subtitle;
  std::vector<Section> sections;
};

std::string to_html(const Document& document);
std::string to_markdown(const Document& document);

}  // namespace headroom::analysis::report
