// `Name = expression` lines: -long output, the schedd's history file, and epoch history.
#include <absl/strings/ascii.h>

#include <set>

#include "io/text/text.h"
#include "io/trace/readers/readers.h"

namespace headroom::io::trace {
namespace {

// The length of the attribute name that `text` starts with.
size_t get_name_length(std::string_view text) {
  size_t length = 0;
  while (length < text.size() && (absl::ascii_isalnum(text[length]) || text[length] == '_')) ++length;
  return length;
}

class LongAdReader {
 public:
  LongAdReader(LineReader& lines, Trace& trace, const AdSink& sink)
      : lines_(lines), trace_(trace), sink_(sink) {
    ad_.origin = lines.get_location();
  }

  void read_ads() {
    for (std::string_view raw_line; lines_.read_line(raw_line);) {
      is_line_terminated_ = raw_line.data() + raw_line.size() != lines_.peek_buffer().data();
      const std::string_view line = trim(raw_line);
      if (line.starts_with("***")) {
        has_banners_ = true;
        end_ad(is_job_banner(line));
      } else if (line.empty()) {
        if (!has_banners_) end_ad(true);
      } else {
        add_line(line);
      }
    }
    if (attribute_count_ > 0 && is_last_ad_complete()) end_ad(true);
    if (attribute_count_ > 0 || !is_line_valid_)
      trace_.skip_truncated_record(attribute_count_ > 0 ? ad_.origin : lines_.get_location());
  }

 private:
  static bool is_job_banner(std::string_view line) {
    const std::string_view rest = trim(line.substr(3)), word = rest.substr(0, get_name_length(rest));
    return word != "SPAWN" && word != "INPUT" && word != "OUTPUT" && word != "CHECKPOINT" && word != "COMMON";
  }

  void add_line(std::string_view line) {
    const size_t equals = line.find('=');
    is_line_valid_ = is_line_terminated_ || equals != std::string_view::npos;
    if (equals == std::string_view::npos || line[0] == '-' || line[0] == '#') return;  // `-- Schedd: ...`
    if (attribute_count_++ == 0) ad_.origin.line = lines_.get_line_number();
    const std::string_view name = trim(line.substr(0, equals)), value = trim(line.substr(equals + 1));
    ad_.add_source(name, value);
    if (lines_.peek_buffer().size() < 2 || lines_.peek_buffer()[0] <= ' ' || lines_.peek_buffer()[0] == '*') {
      last_name_ = to_lower(name);
      last_value_ = value;
    }
  }

  void end_ad(bool is_job_ad) {
    if (attribute_count_ == 0) return;
    if (is_job_ad) {
      sink_(ad_);
    } else {
      trace_.skip_record("an epoch record of a transfer or a spawn, not of an attempt", ad_.origin);
    }
    min_attribute_count_ = std::min(min_attribute_count_, std::exchange(attribute_count_, 0));
    if (last_names_.size() < 1000) last_names_.insert(last_name_);
    ad_.clear();
  }

  // An unterminated last ad is complete if its final attribute or attribute count matches the earlier ads.
  bool is_last_ad_complete() const {
    if (has_banners_ || !is_line_valid_) return false;
    const bool value_closed = last_value_.size() > 1 && last_value_[0] == '"' && last_value_.back() == '"';
    if (last_names_.empty()) return true;
    if (!is_line_terminated_ && !value_closed &&
        (last_value_.empty() || last_value_[0] == '"' || !is_truncation_harmless()))
      return false;
    if (last_names_.contains(last_name_)) return true;
    const bool sorted_and_early = *last_names_.begin() >= "t" && last_name_ < *last_names_.begin();
    return attribute_count_ >= min_attribute_count_ && !sorted_and_early;
  }

  // A truncated number still parses, so reject truncation of the numeric attributes that are used.
  bool is_truncation_harmless() const {
    for (const char* part : {"memory", "size", "date", "time", "cpus", "status", "id"})
      if (last_name_.contains(part)) return false;
    return true;
  }

  LineReader& lines_;
  Trace& trace_;
  const AdSink& sink_;
  RawAd ad_;
  size_t attribute_count_ = 0, min_attribute_count_ = SIZE_MAX;
  std::string last_name_, last_value_;
  std::set<std::string> last_names_;
  bool has_banners_ = false, is_line_terminated_ = true, is_line_valid_ = true;
};

}  // namespace

void read_long_ads(LineReader& lines, Trace& trace, const AdSink& sink) {
  LongAdReader(lines, trace, sink).read_ads();
}

void read_labelled_ads(LineReader& lines, const AdSink& sink) {
  RawAd ad;
  for (std::string_view line; lines.read_line(line);) {
    ad.clear();
    ad.origin = lines.get_location();
    // Parse from the right, since a value extends to the next label.
    for (size_t equals = line.rfind(" = "); equals != std::string_view::npos; equals = line.rfind(" = ")) {
      const size_t begin = line.substr(0, equals).find_last_of(" \t") + 1;
      std::string_view value = trim(line.substr(equals + 3));
      if (value.ends_with(',')) value.remove_suffix(1);
      ad.add_source(line.substr(begin, equals - begin), value);
      line = line.substr(0, begin);
      if (begin == 0) sink(ad);
    }
  }
}

}  // namespace headroom::io::trace
