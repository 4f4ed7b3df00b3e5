#include "analysis/report/document/document.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <mustache.hpp>
#include <nlohmann/json.hpp>

#include "analysis/report/document/assets.h"
#include "io/text/text.h"

namespace headroom::analysis::report {
namespace {

using Data = kainjow::mustache::data;

template <class Items, class Convert>
Data make_list(const Items& items, Convert convert) {
  Data list(Data::type::list);
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

Data make_object(std::initializer_list<std::pair<const char*, Data>> members) {
  Data result;
  for (const auto& [key, value] : members) result.set(key, value);
  return result;
}

nlohmann::json to_json(const Record& record) {
  nlohmann::json json = nlohmann::json::object();
  for (const auto& [key, field_value] : record) {
    if (const double* number = std::get_if<double>(&field_value)) {
      json[key] = std::stod(fmt::format("{:.7g}", *number));
    } else {
      json[key] = std::get<std::string>(field_value);
    }
  }
  return json;
}

// Escapes `<`, so that the JSON cannot close its enclosing script element.
std::string to_chart_json(const Chart& chart) {
  nlohmann::json json = to_json(chart.options);
  for (const auto& [name, records] : chart.data) {
    nlohmann::json& rows = json[name] = nlohmann::json::array();
    for (const Record& record : records) rows.push_back(to_json(record));
  }
  return absl::StrReplaceAll(json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace),
                             {{"<", "\\u003c"}});
}

Data to_template_data(const Text& text) {
  constexpr const char* kStyles[] = {"paragraph", "note", "alert", "subheading"};
  return {kStyles[static_cast<size_t>(text.style)], Data("text", text.text)};
}

Data to_template_data(const List& list) {
  const auto item = [](const ListItem& element) {
    return make_object(
        {{"has_lead", !element.label.empty()}, {"lead", element.label}, {"text", element.text}});
  };
  return {"list", make_object({{"numbered", list.is_numbered}, {"items", make_list(list.items, item)}})};
}

Data to_template_data(const Tiles& tiles) {
  const auto tile = [](const Tile& element) {
    return make_object({{"label", element.label},
                        {"figure", element.value},
                        {"detail", element.detail},
                        {"tone", element.tone}});
  };
  return {"tiles", Data("items", make_list(tiles, tile))};
}

Data to_template_data(const Code& code) {
  const auto backtick_count = static_cast<size_t>(std::ranges::count(code.text, '`'));
  return {"code", make_object({{"caption", code.caption},
                               {"text", std::string(io::trim(code.text))},
                               {"fence", std::string(backtick_count + 3, '`')}})};
}

Data to_template_data(const Table& table) {
  Data columns(Data::type::list);
  for (size_t index = 0; index < table.columns.size(); ++index) {
    const Table::Column& column = table.columns[index];
    const bool is_numeric = !table.rows.empty() && table.rows[0].cells[index].value.has_value();
    Data heading =
        make_object({{"name", column.group.empty() ? column.name : column.group + " " + column.name},
                     {"numeric", is_numeric}});
    if (!column.summary_column.empty()) heading.set("summary_column", column.summary_column);
    columns.push_back(heading);
  }
  const auto cell = [](const Cell& element) {
    Data result("text", element.text);
    if (element.value) result.set("value", fmt::format("{:.13g}", *element.value));
    return result;
  };
  const auto row = [&](const Table::Row& element) {
    Data result =
        make_object({{"marked", element.is_highlighted}, {"cells", make_list(element.cells, cell)}});
    if (element.point) result.set("point", std::to_string(*element.point));
    return result;
  };
  return {"table", make_object({{"caption", table.caption},
                                {"folded", table.is_collapsed},
                                {"columns", columns},
                                {"rows", make_list(table.rows, row)}})};
}

Data to_template_data(const Charts& charts) {
  // In the order of ChartKind.
  static constexpr const char* kKindNames[] = {"load",  "bars",       "story", "requests", "pool_memory",
                                               "waits", "core_hours", "front", "lines",    "heat_map"};
  const auto chart = [](const Chart& element) {
    return make_object({{"kind", kKindNames[static_cast<size_t>(element.kind)]},
                        {"name", element.title},
                        {"caption", element.caption},
                        {"json", to_chart_json(element)}});
  };
  return {"charts", make_object({{"several", charts.size() > 1}, {"items", make_list(charts, chart)}})};
}

Data to_template_data(const Document& document, bool is_markdown) {
  const auto block = [](const Block& element) {
    return std::visit([](const auto& content) { return to_template_data(content); }, element);
  };
  Data sections(Data::type::list), contents(Data::type::list);
  for (const Section& section : document.sections) {
    if (section.blocks.empty() || (is_markdown && !section.is_in_markdown)) continue;
    const bool is_first = sections.is_empty_list();
    Data result = make_object({{"id", section.id}, {"heading", section.heading}, {"first", is_first}});
    if (!is_first) contents.push_back(result);
    result.set("blocks", make_list(section.blocks, block));
    sections.push_back(result);
  }
  return make_object({{"title", document.title},
                      {"subtitle", document.subtitle},
                      {"version", std::string(kVersion)},
                      {"sections", sections},
                      {"contents", contents}});
}

// An underscore inside a word, as in knob names, is not Markdown syntax and is left unescaped.
std::string escape_markdown(const std::string& text) {
  std::string escaped;
  for (size_t index = 0; index < text.size(); ++index) {
    const bool is_inside_word =
        index > 0 && absl::ascii_isalnum(text[index - 1]) && absl::ascii_isalnum(text[index + 1]);
    if (std::string_view("\\`*[]|~#$").find(text[index]) != std::string_view::npos ||
        (text[index] == '_' && !is_inside_word))
      escaped += '\\';
    escaped += absl::ascii_iscntrl(text[index]) ? ' ' : text[index];
  }
  return absl::StrReplaceAll(escaped, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

}  // namespace

std::string to_html(const Document& document) {
  Data data = to_template_data(document, false);
  data.set("style", std::string(kStyle));
  data.set("script", std::string(kScript));
  // Mustache would copy the large libraries repeatedly. User text cannot match the placeholder: `<` is
  // escaped.
  constexpr std::string_view kPlaceholder = "<libraries>";
  data.set("libraries", std::string(kPlaceholder));
  std::string page = kainjow::mustache::mustache(std::string(kHtmlTemplate)).render(data);
  return std::move(page.replace(page.find(kPlaceholder), kPlaceholder.size(), kChartLibraries));
}

std::string to_markdown(const Document& document) {
  kainjow::mustache::mustache page{std::string(kMarkdownTemplate)};
  page.set_custom_escape(escape_markdown);
  return page.render(to_template_data(document, true));
}

}  // namespace headroom::analysis::report
