#include "models/classad/operators.h"

#include <strings.h>

#include <cmath>

namespace headroom::classad {
namespace {

// clang-format off
constexpr Operator kOperators[] = {
    {"!", Op::kNot, 0}, {"-", Op::kNegate, 0}, {"+", Op::kPlus, 0}, {"~", Op::kComplement, 0},
    {"||", Op::kOr, 1}, {"&&", Op::kAnd, 2}, {"|", Op::kBitOr, 3}, {"^", Op::kBitXor, 4}, {"&", Op::kBitAnd, 5},
    {"==", Op::kEqual, 6}, {"!=", Op::kNotEqual, 6},
    {"=?=", Op::kIs, 6}, {"=!=", Op::kIsnt, 6}, {"is", Op::kIs, 6}, {"isnt", Op::kIsnt, 6},
    {"<", Op::kLess, 7}, {"<=", Op::kLessEqual, 7}, {">", Op::kGreater, 7}, {">=", Op::kGreaterEqual, 7},
    {"<<", Op::kShiftLeft, 8}, {">>", Op::kShiftRight, 8}, {">>>", Op::kShiftRightUnsigned, 8},
    {"+", Op::kAdd, 9}, {"-", Op::kSubtract, 9},
    {"*", Op::kMultiply, 10}, {"/", Op::kDivide, 10}, {"%", Op::kModulo, 10},
};
// clang-format on

template <class T>
Value compare_values(Op op, T left, T right) {
  switch (op) {
    case Op::kEqual: return Value::from_boolean(left == right);
    case Op::kNotEqual: return Value::from_boolean(left != right);
    case Op::kLess: return Value::from_boolean(left < right);
    case Op::kLessEqual: return Value::from_boolean(left <= right);
    case Op::kGreater: return Value::from_boolean(left > right);
    default: return Value::from_boolean(left >= right);
  }
}

Value test_identity(Value left, Value right) {
  if (left.get_type() != right.get_type()) return Value::from_boolean(false);
  if (left.is(Type::kList) || left.is(Type::kRecord)) return Value::make_error();
  if (left.is(Type::kString)) return Value::from_boolean(left.get_text() == right.get_text());
  return Value::from_boolean(left.is(Type::kReal) ? left.get_number() == right.get_number() : left == right);
}

Value apply_logical(Op op, Value left, Value right) {
  const bool short_circuit_value = op == Op::kOr;
  if (left.is_number() && left.is_true() == short_circuit_value)
    return Value::from_boolean(short_circuit_value);
  for (const Value side : {left, right})
    if (!side.is_number() && !side.is(Type::kUndefined)) return Value::make_error();
  if (right.is_number() && right.is_true() == short_circuit_value)
    return Value::from_boolean(short_circuit_value);
  return left.is_number() && right.is_number() ? Value::from_boolean(!short_circuit_value)
                                               : Value::make_undefined();
}

// Integer overflow wraps around, which C++ defines only for unsigned arithmetic.
Value wrap_to_integer(uint64_t bits) { return Value::from_integer(static_cast<int64_t>(bits)); }

Value apply_integer_arithmetic(Op op, int64_t left, int64_t right) {
  const auto a = static_cast<uint64_t>(left), b = static_cast<uint64_t>(right);
  switch (op) {
    case Op::kAdd: return wrap_to_integer(a + b);
    case Op::kSubtract: return wrap_to_integer(a - b);
    case Op::kMultiply: return wrap_to_integer(a * b);
    default:
      if (right == 0) return Value::make_error();
      if (left == INT64_MIN && right == -1) return Value::from_integer(op == Op::kDivide ? INT64_MAX : 0);
      return Value::from_integer(op == Op::kDivide ? left / right : left % right);
  }
}

// HTCondor rejects positive infinity only.
Value apply_real_arithmetic(Op op, double left, double right) {
  double result = HUGE_VAL;
  if (op == Op::kAdd) result = left + right;
  if (op == Op::kSubtract) result = left - right;
  if (op == Op::kMultiply) result = left * right;
  if (op == Op::kDivide) result = left / right;
  return result == HUGE_VAL ? Value::make_error() : Value::from_real(result);
}

Value apply_bitwise(Op op, int64_t left, int64_t right) {
  const auto shift = static_cast<int>(right & 63);
  switch (op) {
    case Op::kBitOr: return Value::from_integer(left | right);
    case Op::kBitXor: return Value::from_integer(left ^ right);
    case Op::kBitAnd: return Value::from_integer(left & right);
    case Op::kShiftLeft: return wrap_to_integer(static_cast<uint64_t>(left) << shift);
    case Op::kShiftRight:
      return Value::from_integer(left >> (left < 0 ? std::clamp<int64_t>(right, 0, 63) : shift));
    default: return wrap_to_integer(static_cast<uint64_t>(left) >> shift);
  }
}

}  // namespace

std::span<const Operator> get_operators() { return kOperators; }

Value apply_unary(Op op, Value operand) {
  if (operand.is(Type::kUndefined)) return operand;
  if (op == Op::kNot)
    return operand.is_number() ? Value::from_boolean(!operand.is_true()) : Value::make_error();
  if (operand.is(Type::kInteger)) {
    const auto bits = static_cast<uint64_t>(operand.get_integer());
    return op == Op::kPlus ? operand : wrap_to_integer(op == Op::kNegate ? -bits : ~bits);
  }
  if (!operand.is(Type::kReal) || op == Op::kComplement) return Value::make_error();
  return op == Op::kPlus ? operand : Value::from_real(-operand.get_number());
}

Value apply_binary(Op op, Value left, Value right) {
  if (op == Op::kOr || op == Op::kAnd) return apply_logical(op, left, right);
  if (op == Op::kIs) return test_identity(left, right);
  if (op == Op::kIsnt) return apply_unary(Op::kNot, test_identity(left, right));
  if (left.is_number() && right.is_number()) {
    const bool is_real = left.is(Type::kReal) || right.is(Type::kReal);
    if (is_comparison(op))
      return is_real ? compare_values(op, left.get_number(), right.get_number())
                     : compare_values(op, left.get_integer(), right.get_integer());
    if (is_arithmetic(op))
      return is_real ? apply_real_arithmetic(op, left.get_number(), right.get_number())
                     : apply_integer_arithmetic(op, left.get_integer(), right.get_integer());
    const bool both_integers = left.is(Type::kInteger) && right.is(Type::kInteger);
    return both_integers ? apply_bitwise(op, left.get_integer(), right.get_integer()) : Value::make_error();
  }
  if (left.is(Type::kError) || right.is(Type::kError)) return Value::make_error();
  if (left.is(Type::kUndefined) || right.is(Type::kUndefined)) return Value::make_undefined();
  if (is_comparison(op) && left.is(Type::kString) && right.is(Type::kString))
    return compare_values(op, strcasecmp(left.get_text().c_str(), right.get_text().c_str()), 0);
  return Value::make_error();
}

}  // namespace headroom::classad
