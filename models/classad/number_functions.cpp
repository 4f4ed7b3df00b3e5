#include <cmath>
#include <cstdlib>

#include "models/classad/functions.h"
#include "models/classad/operators.h"

namespace headroom::classad {
namespace {

Value truncate_to_integer(double value) { return Value::from_integer(*Value::from_real(value).to_integer()); }

Value to_integer(Call& call) {
  if (call[0].is(Type::kInteger)) return call[0];
  const Value real = to_real(call[0]);
  return real.is_number() ? truncate_to_integer(real.get_number()) : real;
}

Value to_boolean(Call& call) {
  if (call[0].is_number()) return Value::from_boolean(call[0].is_true());
  if (!call[0].is(Type::kString)) return call[0].is(Type::kUndefined) ? call[0] : Value::make_error();
  const Name word = hash_name(call[0].get_text());
  return word == "true"_name || word == "false"_name ? Value::from_boolean(word == "true"_name)
                                                     : Value::make_undefined();
}

template <double (*kRound)(double)>
Value round_to_integer(Call& call) {
  if (call[0].is(Type::kInteger)) return call[0];
  const Value real = to_real(call[0]);
  return real.is_number() ? truncate_to_integer(kRound(real.get_number())) : Value::make_error();
}

Value compute_power(Call& call) {
  const Value base = to_real(call[0]), exponent = to_real(call[1]);
  if (!base.is_number() || !exponent.is_number()) return Value::make_error();
  const double result = std::pow(base.get_number(), exponent.get_number());
  // Adding 0.5 before truncating is wrong for negative results, but matches HTCondor.
  return call.has_all_of_type(Type::kInteger) && exponent.get_number() >= 0
             ? truncate_to_integer(result + 0.5)
             : Value::from_real(result);
}

Value round_up_to_multiple(Value amount, Value quantum) {
  const Value step = to_real(quantum);
  if (!step.is_number()) return Value::make_error();
  if (std::abs(step.get_number()) <= 1e-8) return amount;
  if (!amount.is(Type::kInteger) || !quantum.is(Type::kInteger))
    return Value::from_real(std::ceil(to_real(amount).get_number() / step.get_number()) * step.get_number());
  const Value padded =
      apply_binary(Op::kSubtract, apply_binary(Op::kAdd, amount, quantum), Value::from_integer(1));
  return apply_binary(Op::kMultiply, apply_binary(Op::kDivide, padded, quantum), quantum);
}

Value quantize_number(Call& call) {
  const Value amount = to_real(call[0]);
  if (!amount.is_number()) return Value::make_error();
  if (!call[1].is(Type::kList)) return round_up_to_multiple(call[0], call[1]);
  Value last = Value::from_integer(0);
  for (const Value element : call.evaluate_elements(call[1])) {
    if (!to_real(element).is_number()) return Value::make_error();
    if (to_real(element).get_number() >= amount.get_number()) return element;
    last = element;
  }
  return round_up_to_multiple(call[0], last);
}

Value draw_random(Call& call) {
  const Value range = call.size() == 0 ? Value::from_real(1) : call[0];
  if (range.is(Type::kInteger)) return truncate_to_integer(call.draw_uniform() * range.get_number());
  return range.is(Type::kReal) ? Value::from_real(call.draw_uniform() * range.get_number())
                               : Value::make_error();
}

constexpr Function kNumberFunctions[] = {
    {"int"_name, 1, 1, to_integer, BoundingRule::kNonDecreasing},
    {"real"_name, 1, 1, [](Call& call) { return to_real(call[0]); }, BoundingRule::kNonDecreasing},
    {"bool"_name, 1, 1, to_boolean},
    {"floor"_name, 1, 1, round_to_integer<::floor>, BoundingRule::kNonDecreasing},
    {"ceil"_name, 1, 1, round_to_integer<::ceil>, BoundingRule::kNonDecreasing},
    {"ceiling"_name, 1, 1, round_to_integer<::ceil>, BoundingRule::kNonDecreasing},
    {"round"_name, 1, 1, round_to_integer<::rint>, BoundingRule::kNonDecreasing},
    {"pow"_name, 2, 2, compute_power},
    {"quantize"_name, 2, 2, quantize_number, BoundingRule::kNonDecreasing},
    {"random"_name, 0, 1, draw_random, BoundingRule::kOpaque},
};

}  // namespace

Value to_real(Value value) {
  if (value.is_number()) return Value::from_real(value.get_number());
  if (!value.is(Type::kString)) return value.is(Type::kUndefined) ? value : Value::make_error();
  char* end = nullptr;
  const double prefix = std::strtod(value.get_text().c_str(), &end);
  return end == value.get_text().c_str() ? Value::make_error() : Value::from_real(prefix);
}

std::span<const Function> get_number_functions() { return kNumberFunctions; }

}  // namespace headroom::classad
