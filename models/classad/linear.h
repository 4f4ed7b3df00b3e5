#pragma once

#include <array>
#include <optional>

#include "models/classad/evaluator.h"

namespace headroom::classad {

// constant + slopes[0] x + slopes[1] y + slopes[2] z. The coefficients are integers small enough that the
// result equals the expression's exactly for x, y <= 2^30 and z = 0.
struct LinearForm {
  double constant = 0;
  std::array<double, 3> slopes{};

  double evaluate_at(double x, double y) const { return constant + slopes[0] * x + slopes[1] * y; }
};

// Returns `expr` as a linear function of the MY attributes `variables`, or nullopt unless it is linear in
// them and all other subexpressions are provably constant.
std::optional<LinearForm> to_linear_form(Expr expr, std::array<Name, 3> variables, const Context& context,
                                         Evaluator& evaluator);

}  // namespace headroom::classad
