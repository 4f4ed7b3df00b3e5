#include "models/classad/linear.h"

#include "models/classad/bounds.h"

namespace headroom::classad {
namespace {

std::optional<LinearForm> keep_if_exact(LinearForm form) {
  const auto is_small_integer = [](double value, double max_magnitude) {
    return std::abs(value) <= max_magnitude && value == std::floor(value);
  };
  if (is_small_integer(form.constant, 0x1p50) && is_small_integer(form.slopes[0], 0x1p20) &&
      is_small_integer(form.slopes[1], 0x1p20) && is_small_integer(form.slopes[2], 0x1p50))
    return form;
  return std::nullopt;
}

std::optional<LinearForm> add_scaled(LinearForm sum, const LinearForm& term, double factor) {
  sum.constant += factor * term.constant;
  for (size_t i = 0; i < sum.slopes.size(); ++i) sum.slopes[i] += factor * term.slopes[i];
  return keep_if_exact(sum);
}

bool is_constant(const LinearForm& form) { return form.slopes == std::array<double, 3>{}; }

}  // namespace

std::optional<LinearForm> to_linear_form(Expr expr, std::array<Name, 3> variables, const Context& context,
                                         Evaluator& evaluator) {
  if (!expr) return std::nullopt;
  if (const Value constant_value = compute_bounds(expr, context, evaluator).constant;
      constant_value.is_number())
    return keep_if_exact({constant_value.get_number()});
  if (expr->op == Op::kAttribute && expr->scope != Scope::kTarget && !expr->member) {
    LinearForm form;
    for (size_t i = 0; i < variables.size(); ++i) form.slopes[i] = expr->name == variables[i] ? 1 : 0;
    if (!is_constant(form)) return form;
  }
  if (expr->op != Op::kNegate && expr->op != Op::kAdd && expr->op != Op::kSubtract &&
      expr->op != Op::kMultiply)
    return std::nullopt;
  const std::optional<LinearForm> left = to_linear_form(expr->children[0], variables, context, evaluator);
  if (!left) return std::nullopt;
  if (expr->op == Op::kNegate) return is_constant(*left) ? std::nullopt : add_scaled({}, *left, -1);
  const std::optional<LinearForm> right = to_linear_form(expr->children[1], variables, context, evaluator);
  if (!right) return std::nullopt;
  if (expr->op != Op::kMultiply) return add_scaled(*left, *right, expr->op == Op::kAdd ? 1 : -1);
  if (is_constant(*left)) return add_scaled({}, *right, left->constant);
  return is_constant(*right) ? add_scaled({}, *left, right->constant) : std::nullopt;
}

}  // namespace headroom::classad
