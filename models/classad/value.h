#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace headroom::classad {

struct Bounds;
struct Node;
using Expr = const Node*;

enum class Type : uint8_t {
  kUndefined,
  kError,
  kBoolean,
  kInteger,
  kReal,
  kString,
  kList,
  kRecord,
  // Only attribute lookups return these types; no expression evaluates to them.
  kAbsent,
  kExpression,
  kRange,    // An integer in a range, for evaluation over a time interval.
  kBounded,  // Any value within a Bounds.
  kUnknown,  // Any value.
};

// A non-owning 16-byte value. Strings and nodes are stored in an Arena.
class Value {
 public:
  constexpr Value() = default;

  static constexpr Value make_undefined() { return {Type::kUndefined, 0}; }
  static constexpr Value make_error() { return {Type::kError, 0}; }
  static constexpr Value make_absent() { return {Type::kAbsent, 0}; }
  static constexpr Value make_unknown() { return {Type::kUnknown, 0}; }
  static constexpr Value from_boolean(bool value) { return {Type::kBoolean, value ? 1 : 0}; }
  static constexpr Value from_integer(int64_t value) { return {Type::kInteger, value}; }
  static constexpr Value from_real(double value) { return {Type::kReal, std::bit_cast<int64_t>(value)}; }
  static Value from_string(const std::string* text) { return {Type::kString, to_address(text)}; }
  static Value from_bounds(const Bounds* bounds) { return {Type::kBounded, to_address(bounds)}; }
  static Value from_expression(Expr node) { return {Type::kExpression, to_address(node)}; }

  // Elements are evaluated lazily, so `in_target` records the ad that defines the list or record.
  static Value from_container(Type type, Expr node, bool in_target) {
    return {type, to_address(node), in_target};
  }

  static constexpr Value from_range(int64_t low, int64_t high, bool maybe_absent = false) {
    if (low == high && !maybe_absent) return from_integer(low);
    if (high - low > int64_t{UINT32_MAX}) return make_unknown();
    return {Type::kRange, low, maybe_absent, static_cast<uint32_t>(high - low)};
  }

  constexpr Type get_type() const { return type_; }
  constexpr bool is(Type type) const { return type_ == type; }
  constexpr bool is_number() const { return type_ >= Type::kBoolean && type_ <= Type::kReal; }
  constexpr bool is_true() const { return is_number() && get_number() != 0; }

  constexpr int64_t get_integer() const { return bits_; }
  constexpr double get_number() const {
    return is(Type::kReal) ? std::bit_cast<double>(bits_) : static_cast<double>(bits_);
  }
  const std::string& get_text() const { return *reinterpret_cast<const std::string*>(bits_); }
  Expr get_node() const { return reinterpret_cast<Expr>(bits_); }
  const Bounds& get_bounds() const { return *reinterpret_cast<const Bounds*>(bits_); }
  constexpr bool is_in_target() const { return flag_; }
  constexpr bool may_be_absent() const { return flag_; }
  constexpr int64_t get_range_high() const { return bits_ + width_; }

  // Truncates a number to an integer, as HTCondor's daemons do for counts and sizes.
  constexpr std::optional<int64_t> to_integer() const {
    if (!is_number()) return std::nullopt;
    if (!is(Type::kReal)) return bits_;
    return get_number() > -0x1p63 && get_number() < 0x1p63 ? static_cast<int64_t>(get_number()) : INT64_MIN;
  }

  // Bitwise equality, not the ClassAd `==` operator.
  constexpr bool operator==(const Value&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, Value value) {
    return Hash::combine(std::move(hash), value.type_, value.bits_);
  }

 private:
  constexpr Value(Type tag, int64_t bits, bool flag = false, uint32_t width = 0)
      : type_(tag), flag_(flag), width_(width), bits_(bits) {}
  static int64_t to_address(const void* pointer) { return reinterpret_cast<int64_t>(pointer); }

  Type type_ = Type::kUndefined;
  bool flag_ = false;
  uint32_t width_ = 0;
  int64_t bits_ = 0;
};

}  // namespace headroom::classad
