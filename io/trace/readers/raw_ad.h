#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/trace/record.h"
#include "models/classad/name.h"
#include "sim/input_error.h"

namespace headroom::io::trace {

using namespace classad::literals;

// One job, slot or event ad in any syntax. Values are parsed on demand, since most are never read.
class RawAd {
 public:
  using Name = classad::Name;

  void clear();

  // ClassAd source, or a table's cell. `undefined` is the same as absent.
  void add_source(std::string_view name, std::string_view source) {
    add_entry(name, source, false, kUnknown);
  }
  void add_string(std::string_view name, std::string_view text) { add_entry(name, text, true, kUnknown); }
  void add_number(std::string_view name, double number) { add_entry(name, {}, false, number); }

  bool has_attribute(Name name) const { return find(name) != nullptr; }
  double get_number(Name name) const;  // kUnknown unless the value is a literal.
  double get_date_s(Name name) const;  // kUnknown also for 0, which means unset.
  // The error of the first value that get_date_s() could not parse since clear().
  const std::optional<sim::InputError>& get_date_error() const { return date_error_; }
  bool is_true(Name name) const;
  std::string get_text(Name name) const;    // Without quotes.
  std::string get_source(Name name) const;  // As an expression.

  template <class Visit>
  void for_each_name(const Visit& visit) const {
    for (const Entry& entry : entries_) visit(entry.name);
  }

  sim::SourceLocation origin;

 private:
  static constexpr size_t kMinBucketCount = 1024, kNameCacheBits = 11;

  struct Entry {
    Name name;
    size_t begin, size;
    double number;
    bool is_string;
  };

  // Four overlapping words and the size identify a spelling of 8 to 32 characters.
  struct CachedName {
    std::array<uint64_t, 4> words{};
    size_t size = 0;
    Name name = 0;
  };

  void add_entry(std::string_view name, std::string_view value, bool is_string, double number);
  Name get_name(std::string_view spelling);
  size_t find_bucket(Name name) const;
  const Entry* find(Name name) const;
  std::string_view get_value(const Entry& entry) const { return {values_.data() + entry.begin, entry.size}; }

  std::vector<Entry> entries_;
  // Open addressing; 0 is free, and i + 1 is entry i. A general hash map made reading half as fast.
  std::vector<uint32_t> index_ = std::vector<uint32_t>(kMinBucketCount);
  std::string values_;
  std::vector<CachedName> name_cache_ = std::vector<CachedName>(size_t{1} << kNameCacheBits);
  mutable std::optional<sim::InputError> date_error_;
};

using AdSink = std::function<void(const RawAd&)>;

void check_ad_size(size_t bytes, const sim::SourceLocation& origin);

}  // namespace headroom::io::trace
