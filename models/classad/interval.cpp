#include "models/classad/interval.h"

#include "models/classad/operators.h"

namespace headroom::classad {
namespace {

constexpr double kMaxExactInteger = 0x1p52;

Bounds make_non_numeric(int type_mask) { return {static_cast<uint8_t>(type_mask)}; }

// Returns the undefined and error results of a strict operator with non-numeric operands.
Bounds propagate_non_numeric(const Bounds& left, const Bounds& right) {
  const int type_mask = left.type_mask | right.type_mask;
  return make_non_numeric((type_mask & (Bounds::kUndefined | Bounds::kError)) |
                          (type_mask & Bounds::kOther ? Bounds::kError : 0));
}

Bounds bound_logical(Op op, const Bounds& left, const Bounds& right) {
  const bool short_circuit_value = op == Op::kOr;
  const auto may_short_circuit = [&](const Bounds& side) {
    return short_circuit_value ? side.may_be_true() : side.may_be_false();
  };
  const auto may_continue = [&](const Bounds& side) {
    return short_circuit_value ? side.may_be_false() : side.may_be_true();
  };
  const bool reaches_right = may_continue(left) || left.may_be(Bounds::kUndefined);
  const bool short_circuits = may_short_circuit(left) || (reaches_right && may_short_circuit(right));
  const bool continues = may_continue(left) && may_continue(right);
  Bounds result = short_circuit_value ? Bounds::from_booleans(continues, short_circuits)
                                      : Bounds::from_booleans(short_circuits, continues);
  constexpr int kErrorTypes = Bounds::kError | Bounds::kOther;
  if (left.may_be(kErrorTypes) || (reaches_right && right.may_be(kErrorTypes)))
    result |= Bounds::from_value(Value::make_error());
  if ((reaches_right && right.may_be(Bounds::kUndefined)) ||
      (left.may_be(Bounds::kUndefined) && may_continue(right)))
    result |= Bounds::from_value(Value::make_undefined());
  return result;
}

bool has_overlap(const Bounds& left, const Bounds& right) {
  return left.low <= right.high && right.low <= left.high;
}

Bounds bound_identity(const Bounds& left, const Bounds& right) {
  const int common = left.type_mask & right.type_mask;
  const bool may_be_equal = (common & ~Bounds::kNumber) != 0 || (common != 0 && has_overlap(left, right));
  Bounds result = Bounds::from_booleans(true, may_be_equal);
  return common & Bounds::kOther ? result |= make_non_numeric(Bounds::kError) : result;
}

Bounds bound_comparison(Op op, const Bounds& left, const Bounds& right) {
  if (std::isinf(left.low) || std::isinf(right.low))
    return Bounds::from_booleans(true, true);  // Possibly NaN.
  const bool less = left.low<right.high, greater = left.high> right.low, equal = has_overlap(left, right);
  switch (op) {
    case Op::kEqual: return Bounds::from_booleans(less || greater, equal);
    case Op::kNotEqual: return Bounds::from_booleans(equal, less || greater);
    case Op::kLess: return Bounds::from_booleans(greater || equal, less);
    case Op::kLessEqual: return Bounds::from_booleans(greater, less || equal);
    case Op::kGreater: return Bounds::from_booleans(less || equal, greater);
    default: return Bounds::from_booleans(less, greater || equal);
  }
}

Bounds bound_arithmetic(Op op, const Bounds& left, const Bounds& right) {
  constexpr int kIntegralTypes = Bounds::kBoolean | Bounds::kInteger;
  const bool may_be_integer = left.may_be(kIntegralTypes) && right.may_be(kIntegralTypes);
  const bool may_be_real = left.may_be(Bounds::kReal) || right.may_be(Bounds::kReal);
  const int type_mask = (may_be_integer ? Bounds::kInteger : 0) | (may_be_real ? Bounds::kReal : 0);
  if (std::isinf(left.low) || std::isinf(right.low)) return Bounds::make_unbounded();
  if (op == Op::kAdd) return make_interval(type_mask, left.low + right.low, left.high + right.high);
  if (op == Op::kSubtract) return make_interval(type_mask, left.low - right.high, left.high - right.low);
  if (op != Op::kMultiply && right.may_be_false()) return Bounds::make_unbounded();
  if (op == Op::kModulo) {
    if (may_be_real || left.low < 0 || right.low != right.high) return Bounds::make_unbounded();
    const double period = std::abs(right.low), first = std::fmod(left.low, period);
    const double last = first + (left.high - left.low);
    return last < period ? make_interval(type_mask, first, last) : make_interval(type_mask, 0, period - 1);
  }
  const auto apply_operator = [&](double a, double b) { return op == Op::kMultiply ? a * b : a / b; };
  auto [low, high] =
      std::minmax({apply_operator(left.low, right.low), apply_operator(left.low, right.high),
                   apply_operator(left.high, right.low), apply_operator(left.high, right.high)});
  if (op == Op::kDivide && may_be_integer) {
    low = may_be_real ? std::floor(low) : std::trunc(low);
    high = may_be_real ? std::ceil(high) : std::trunc(high);
  }
  return make_interval(type_mask, low, high);
}

}  // namespace

Bounds make_interval(int type_mask, double low, double high) {
  if (!(low >= -kMaxExactInteger && high <= kMaxExactInteger)) return Bounds::make_unbounded();
  const bool is_constant = low == high && type_mask == Bounds::kInteger;
  return {static_cast<uint8_t>(type_mask), low, high,
          is_constant ? Value::from_integer(static_cast<int64_t>(low)) : Value::make_absent()};
}

Bounds Bounds::from_value(Value value) {
  const auto type_bit = static_cast<uint8_t>(1 << std::min(static_cast<int>(value.get_type()), 5));
  if (!value.is_number()) return {type_bit, HUGE_VAL, -HUGE_VAL, value};
  const double number = value.get_number();
  return std::abs(number) <= kMaxExactInteger ? Bounds{type_bit, number, number, value}
                                              : Bounds{type_bit, -HUGE_VAL, HUGE_VAL, value};
}

Bounds Bounds::from_booleans(bool may_be_false, bool may_be_true) {
  if (may_be_false != may_be_true) return from_value(Value::from_boolean(may_be_true));
  return may_be_true ? Bounds{kBoolean, 0, 1} : Bounds{};
}

Bounds& Bounds::operator|=(const Bounds& other) {
  if (other.type_mask == 0) return *this;
  if (type_mask == 0) return *this = other;
  return *this = {static_cast<uint8_t>(type_mask | other.type_mask), std::min(low, other.low),
                  std::max(high, other.high), constant == other.constant ? constant : Value::make_absent()};
}

Bounds bound_unary(Op op, const Bounds& operand) {
  if (operand.is_exact()) return Bounds::from_value(apply_unary(op, operand.constant));
  Bounds result = propagate_non_numeric(operand, {});
  if (op == Op::kNot) return result |= Bounds::from_booleans(operand.may_be_true(), operand.may_be_false());
  if (op != Op::kNegate || operand.may_be(Bounds::kBoolean)) return Bounds::make_unbounded();
  if (!operand.may_be(Bounds::kNumber)) return result;
  return result |= make_interval(operand.type_mask & Bounds::kNumber, -operand.high, -operand.low);
}

Bounds bound_binary(Op op, const Bounds& left, const Bounds& right) {
  if (left.is_exact() && right.is_exact())
    return Bounds::from_value(apply_binary(op, left.constant, right.constant));
  if (op == Op::kOr || op == Op::kAnd) return bound_logical(op, left, right);
  if (op == Op::kIs) return bound_identity(left, right);
  if (op == Op::kIsnt) return bound_unary(Op::kNot, bound_identity(left, right));
  if (!is_comparison(op) && !is_arithmetic(op)) return Bounds::make_unbounded();
  Bounds result = propagate_non_numeric(left, right);
  if (is_comparison(op) && left.may_be(Bounds::kOther) && right.may_be(Bounds::kOther))
    result |= Bounds::from_booleans(true, true);
  if (!left.may_be(Bounds::kNumber) || !right.may_be(Bounds::kNumber)) return result;
  return result |= is_comparison(op) ? bound_comparison(op, left, right) : bound_arithmetic(op, left, right);
}

}  // namespace headroom::classad
