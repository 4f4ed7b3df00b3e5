#pragma once

#include <span>
#include <string_view>

#include "models/classad/expression.h"

namespace headroom::classad {

struct Operator {
  std::string_view symbol;
  Op op;
  int precedence;  // Higher binds tighter; 0 for a prefix operator.
};

std::span<const Operator> get_operators();

Value apply_unary(Op op, Value operand);

// Does not short-circuit: for `&&` and `||`, both operands are already evaluated.
Value apply_binary(Op op, Value left, Value right);

}  // namespace headroom::classad
