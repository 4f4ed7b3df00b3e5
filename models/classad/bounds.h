#pragma once

#include <cmath>

#include "models/classad/evaluator.h"

namespace headroom::classad {

// An over-approximation of an expression's values: a set of types, and one interval for the numeric types.
struct Bounds {
  enum TypeBit : uint8_t {
    kUndefined = 1,
    kError = 2,
    kBoolean = 4,
    kInteger = 8,
    kReal = 16,
    kOther = 32,
    kNumber = kBoolean | kInteger | kReal,
    kAll = 63,
  };

  uint8_t type_mask = 0;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  Value constant = Value::make_absent();  // Absent unless exactly one value is possible.

  static Bounds from_value(Value value);
  static Bounds make_unbounded() { return {kAll, -HUGE_VAL, HUGE_VAL}; }
  static Bounds from_booleans(bool may_be_false, bool may_be_true);

  bool is_exact() const { return !constant.is(Type::kAbsent); }
  bool may_be(int type_bits) const { return (type_mask & type_bits) != 0; }
  bool may_be_true() const { return may_be(kNumber) && (low != 0 || high != 0); }
  bool may_be_false() const { return may_be(kNumber) && low <= 0 && high >= 0; }
  bool is_always_true() const { return !may_be(~kNumber) && !may_be_false(); }

  // Widens these bounds to include `other`.
  Bounds& operator|=(const Bounds& other);
};

// Bounds `expr`. Attributes and `context.now` may be of type kRange, kBounded or kUnknown.
Bounds compute_bounds(Expr expr, const Context& context, Evaluator& evaluator);

}  // namespace headroom::classad
