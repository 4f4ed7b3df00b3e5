#pragma once

#include <absl/container/inlined_vector.h>

#include <span>
#include <utility>
#include <vector>

#include "models/classad/name.h"
#include "models/classad/value.h"

namespace headroom::classad {

// Attribute lookup interface. The model's ads are views of its state, so evaluation copies nothing.
class Ad {
 public:
  virtual Value find(Name name) const = 0;

  // Selects the random stream that random() uses for this ad.
  virtual uint64_t get_identity() const { return 0; }

 protected:
  ~Ad() = default;
};

// A 64-bit Bloom filter of names: false positives are possible, false negatives are not.
struct NameFilter {
  uint64_t bits = 0;

  static constexpr uint64_t get_bits(Name name) {
    return uint64_t{1} << name % 64 | uint64_t{1} << (name >> 32) % 64;
  }

  void add(Name name) { bits |= get_bits(name); }
  bool may_contain(Name name) const { return (~bits & get_bits(name)) == 0; }
  NameFilter operator|(NameFilter other) const { return {bits | other.bits}; }
};

// An ad that stores its attributes. Their count is small, so a linear search is faster than hashing.
class Attributes final : public Ad {
 public:
  Value find(Name name) const override {
    if (names_.may_contain(name))
      for (const auto& [key, value] : entries_)
        if (key == name) return value;
    return Value::make_absent();
  }
  void set(Name name, Value value) {
    if (names_.may_contain(name))
      for (auto& entry : entries_)
        if (entry.first == name) return void(entry.second = value);
    names_.add(name);
    entries_.emplace_back(name, value);
  }
  void clear() {
    if (!empty()) entries_.clear();
    names_ = {};
  }
  bool empty() const { return names_.bits == 0; }
  NameFilter get_names() const { return names_; }
  std::span<const std::pair<Name, Value>> get_entries() const { return {entries_.data(), entries_.size()}; }

 private:
  NameFilter names_;
  absl::InlinedVector<std::pair<Name, Value>, 2> entries_;
};

// An ad that returns the same value for every name.
class ConstantAd final : public Ad {
 public:
  constexpr explicit ConstantAd(Value value) : value_(value) {}
  Value find(Name) const override { return value_; }

 private:
  Value value_;
};

// Looks up a name in `overrides` first, then in `base`.
class OverlayAd final : public Ad {
 public:
  OverlayAd(const Ad& base, std::span<const std::pair<Name, Value>> overrides)
      : base_(base), overrides_(overrides) {}
  Value find(Name name) const override {
    const auto found = std::ranges::find(overrides_, name, &std::pair<Name, Value>::first);
    return found == overrides_.end() ? base_.find(name) : found->second;
  }
  uint64_t get_identity() const override { return base_.get_identity(); }

 private:
  const Ad& base_;
  std::span<const std::pair<Name, Value>> overrides_;
};

inline constexpr ConstantAd kEmptyAd{Value::make_absent()};
inline constexpr ConstantAd kUnknownAd{Value::make_unknown()};

}  // namespace headroom::classad
