// Ads as `<c>` elements: -xml output, and event logs in XML.
#include <pugixml.hpp>

#include "io/trace/readers/readers.h"

namespace headroom::io::trace {
namespace {

void add_attributes(pugi::xml_node element, RawAd& ad, bool outermost) {
  for (const pugi::xml_node attribute : element.children("a")) {
    const std::string_view name = attribute.attribute("n").value();
    const pugi::xml_node value = attribute.first_child();
    const std::string_view type = value.name();
    if (type == "s") {
      ad.add_string(name, value.child_value());
    } else if (type == "b") {
      ad.add_source(name, value.attribute("v").value()[0] == 't' ? "true" : "false");
    } else if (type == "l") {
      std::string list;
      for (const pugi::xml_node item : value) list.append(list.empty() ? "" : ",").append(item.child_value());
      ad.add_source(name, "{" + list + "}");
    } else if (type != "c") {
      ad.add_source(name, value.child_value());
    } else if (outermost && name == "ExecuteProps") {
      add_attributes(value, ad, false);
    }
  }
}

}  // namespace

void read_xml_ads(LineReader& lines, Trace& trace, const AdSink& sink) {
  RawAd ad;
  ad.origin = lines.get_location();
  pugi::xml_document document;
  std::string text;
  const auto parse = [&] {
    const pugi::xml_parse_result result =
        document.load_buffer_inplace(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!result) return trace.skip_record("not valid XML", ad.origin, result.description());
    ad.clear();
    add_attributes(document.first_child(), ad, true);
    sink(ad);
  };
  // Finds the outermost elements, so that only one is in memory at a time.
  int64_t depth = 0;
  for (std::string_view line; lines.read_line(line, "</c>");) {
    size_t begin = 0;
    for (size_t end = line.find("c>"); end != std::string_view::npos; end = line.find("c>", end + 2)) {
      const std::string_view before = line.substr(0, end);
      if (before.ends_with('<') && depth++ == 0) {
        begin = end - 1;
        text.clear();
        ad.origin.line = lines.get_line_number();
      } else if (before.ends_with("</") && depth > 0 && --depth == 0) {
        text += line.substr(begin, end + 2 - begin);
        parse();
      }
    }
    if (depth == 0) continue;
    text.append(line.substr(begin)).push_back('\n');
    check_ad_size(text.size(), ad.origin);
  }
  if (depth > 0) trace.skip_truncated_record(ad.origin);
}

}  // namespace headroom::io::trace
