#include "io/trace/readers/raw_ad.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "io/file/limits.h"
#include "io/text/dates.h"
#include "io/text/quantities.h"

namespace headroom::io::trace {
namespace {

bool is_quoted(std::string_view source) {
  return source.size() >= 2 && source.front() == '"' && source.back() == '"';
}

}  // namespace

void check_ad_size(size_t bytes, const sim::SourceLocation& origin) {
  if (bytes > limits::kMaxRecordBytes)
    throw sim::InputError(origin, fmt::format("this record is larger than {} MiB; is its end missing?",
                                              limits::kMaxRecordBytes >> 20));
}

void RawAd::clear() {
  entries_.clear();
  index_.assign(kMinBucketCount, 0);
  values_.clear();
  date_error_.reset();
}

void RawAd::add_entry(std::string_view name, std::string_view value, bool is_string, double number) {
  if (!is_string && !has_value(number) && (value.empty() || value == "undefined")) return;
  const Name key = get_name(name);
  entries_.push_back({key, values_.size(), value.size(), number, is_string});
  values_ += value;
  index_[find_bucket(key)] = static_cast<uint32_t>(entries_.size());
  check_ad_size(values_.size() + entries_.size() * sizeof(Entry), origin);
  if (2 * entries_.size() <= index_.size()) return;
  index_.assign(4 * index_.size(), 0);
  for (uint32_t i = 0; i < entries_.size(); ++i) index_[find_bucket(entries_[i].name)] = i + 1;
}

// Hashing names is a fifth of an import, and every ad repeats the same few hundred.
RawAd::Name RawAd::get_name(std::string_view spelling) {
  const size_t size = spelling.size();
  if (size < 8 || size > 32) return classad::hash_name(spelling);
  const auto load_word = [&](size_t offset) {
    uint64_t word = 0;
    std::memcpy(&word, spelling.data() + offset, sizeof word);
    return word;
  };
  const uint64_t first = load_word(0), second = load_word(std::min<size_t>(8, size - 8)),
                 third = load_word(std::max<size_t>(size, 16) - 16), last = load_word(size - 8);
  CachedName& cached =
      name_cache_[(first + 3 * second + 5 * last + size) * 0x9E3779B97F4A7C15 >> (64 - kNameCacheBits)];
  const auto& words = cached.words;
  if (((words[0] ^ first) | (words[1] ^ second) | (words[2] ^ third) | (words[3] ^ last) |
       (cached.size ^ size)) != 0)
    cached = {{first, second, third, last}, size, classad::hash_name(spelling)};
  return cached.name;
}

size_t RawAd::find_bucket(Name name) const {
  const size_t mask = index_.size() - 1;
  size_t bucket = (name ^ name >> 29) & mask;
  while (index_[bucket] != 0 && entries_[index_[bucket] - 1].name != name) bucket = (bucket + 1) & mask;
  return bucket;
}

const RawAd::Entry* RawAd::find(Name name) const {
  const uint32_t found = index_[find_bucket(name)];
  return found == 0 ? nullptr : &entries_[found - 1];
}

double RawAd::get_number(Name name) const {
  const Entry* entry = find(name);
  if (!entry) return kUnknown;
  return has_value(entry->number) ? entry->number : parse_number(get_value(*entry)).value_or(kUnknown);
}

double RawAd::get_date_s(Name name) const {
  const double seconds = get_number(name);
  if (has_value(seconds) || !has_attribute(name))
    return seconds > 0 ? convert_numeric_date_s(seconds) : kUnknown;
  const DateResult date = parse_date_s(get_text(name));
  if (!date && !date_error_) date_error_.emplace(origin, date.error());
  return date.value_or(kUnknown);
}

bool RawAd::is_true(Name name) const {
  return get_number(name) > 0 || classad::hash_name(get_text(name)) == "true"_name;
}

std::string RawAd::get_text(Name name) const {
  const Entry* entry = find(name);
  if (!entry) return "";
  if (has_value(entry->number)) return fmt::format("{}", entry->number);
  const std::string_view raw_value = get_value(*entry);
  if (entry->is_string || !is_quoted(raw_value)) return std::string(raw_value);
  const std::string unquoted(raw_value.substr(1, raw_value.size() - 2));
  return !unquoted.contains('\\') ? unquoted
                                  : absl::StrReplaceAll(unquoted, {{"\\\"", "\""}, {"\\\\", "\\"}});
}

std::string RawAd::get_source(Name name) const {
  const Entry* entry = find(name);
  if (!entry) return "";
  if (entry->is_string)
    return '"' + absl::StrReplaceAll(get_text(name), {{"\"", "\\\""}, {"\\", "\\\\"}}) + '"';
  return has_value(entry->number) ? get_text(name) : std::string(get_value(*entry));
}

}  // namespace headroom::io::trace
