// Ads as JSON objects: in an array, one a line, or one after another as condor_adstash writes them.
#include <simdjson.h>

#include "io/trace/readers/readers.h"

namespace headroom::io::trace {
namespace {

namespace dom = simdjson::dom;

class JsonReader {
 public:
  JsonReader(LineReader& lines, Trace& trace, const AdSink& sink)
      : lines_(lines), trace_(trace), sink_(sink) {
    ad_.origin = lines.get_location();
  }

  void read_ads() {
    int64_t number = 0;
    for (std::string_view line; lines_.read_line(line, "}");) {
      if (std::exchange(number, lines_.get_line_number()) != lines_.get_line_number()) start_line(line);
      scan_line(line);
    }
    if (depth_ > 0) trace_.skip_truncated_record(ad_.origin);
  }

 private:
  void start_line(std::string_view line) {
    in_string_ = false;
    // In JSON Lines, a line that starts an object implies that the previous object is truncated.
    if (depth_ == 0 || !is_json_lines_ || !line.starts_with('{')) return;
    trace_.skip_record("not valid JSON", ad_.origin);
    depth_ = 0;
    ad_depth_ = kNoAd;
  }

  // Finds the ads, so that only one is in memory at a time. Each is an outermost object or, in what
  // Elasticsearch gives, a `_source` inside one.
  void scan_line(std::string_view line) {
    size_t begin = 0;
    for (size_t i = in_string_ ? find_string_end(line, 0) + 1 : 0; i < line.size(); ++i) {
      if (line[i] == '"') {
        after_source_ = line.substr(i).starts_with("\"_source\"");
        i = find_string_end(line, i + 1);
      } else if (line[i] == '{') {
        if (depth_ == 0) outer_line_ = lines_.get_line_number();
        if (std::exchange(after_source_, false) || depth_ == 0) {
          ad_depth_ = depth_;
          begin = i;
          text_.clear();
          ad_.origin.line = lines_.get_line_number();
        }
        ++depth_;
      } else if (line[i] == '}' && depth_ > 0) {
        if (--depth_ == 0) is_json_lines_ = outer_line_ == lines_.get_line_number();
        if (depth_ != ad_depth_) continue;
        ad_depth_ = kNoAd;
        text_ += line.substr(begin, i + 1 - begin);
        parse_ad();
      }
    }
    if (ad_depth_ == kNoAd) return;
    text_ += line.substr(begin);
    check_ad_size(text_.size(), ad_.origin);
  }

  size_t find_string_end(std::string_view line, size_t position) {
    while (position < line.size() && line[position] != '"') position += line[position] == '\\' ? 2 : 1;
    in_string_ = position >= line.size();
    return position;
  }

  void parse_ad() {
    // HTCondor leaves some control characters raw in strings, which JSON forbids.
    for (char& character : text_) character = character >= 0 && character < ' ' ? ' ' : character;
    dom::object object;
    if (const auto error = parser_.parse(text_).get(object)) {
      trace_.skip_record("not valid JSON", ad_.origin, simdjson::error_message(error));
    } else {
      emit_ad(object);
    }
  }

  void emit_ad(dom::object object) {
    ad_.clear();
    for (const auto [name, value] : object) {
      if (name == "index" && object.size() == 1) return;  // The action line of an Elasticsearch bulk request.
      add_attribute(name, value);
    }
    sink_(ad_);
  }

  void add_attribute(std::string_view name, dom::element value) {
    std::string_view text;
    double number = 0;
    bool boolean = false;
    dom::object members;
    if (!value.get(number)) {
      ad_.add_number(name, number);
    } else if (!value.get(boolean)) {
      ad_.add_source(name, boolean ? "true" : "false");
    } else if (!value.get(text)) {
      add_text(name, text);
    } else if (name == "ExecuteProps" && !value.get(members)) {
      for (const auto [member, member_value] : members) add_attribute(member, member_value);
    } else if (value.is_array()) {
      const std::string list = simdjson::minify(value);
      ad_.add_source(name, "{" + list.substr(1, list.size() - 2) + "}");
    }
  }

  void add_text(std::string_view name, std::string_view text) {
    if (text.starts_with("/Expr(") && text.ends_with(")/"))
      return ad_.add_source(name, text.substr(6, text.size() - 8));
    if (name.ends_with("_EXPR")) return ad_.add_source(name.substr(0, name.size() - 5), text);
    ad_.add_string(name, text);
  }

  LineReader& lines_;
  Trace& trace_;
  const AdSink& sink_;
  dom::parser parser_;
  RawAd ad_;
  std::string text_;
  static constexpr int64_t kNoAd = -1;
  int64_t depth_ = 0, ad_depth_ = kNoAd, outer_line_ = 0;
  bool is_json_lines_ = false, in_string_ = false, after_source_ = false;
};

}  // namespace

void read_json_ads(LineReader& lines, Trace& trace, const AdSink& sink) {
  JsonReader(lines, trace, sink).read_ads();
}

}  // namespace headroom::io::trace
