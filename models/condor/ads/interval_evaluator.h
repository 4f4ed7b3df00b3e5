#pragma once

#include "models/classad/false_proof_cache.h"

namespace headroom::condor {

// Bounds expressions over a TimeInterval. For an exact interval the bounds are the value, so the same policy
// code decides what happens now and proves that nothing happens during an interval.
// A null expression evaluates to undefined.
class IntervalEvaluator {
 public:
  IntervalEvaluator(classad::Evaluator& evaluator, const classad::Context& context, bool is_exact,
                    classad::FalseProofCache* proof_cache = nullptr)
      : evaluator_(evaluator), context_(context), is_exact_(is_exact), proof_cache_(proof_cache) {}

  classad::Bounds get_bounds(classad::Expr expr) const {
    if (!expr) return classad::Bounds::from_value({});
    if (is_exact_ || expr->op == classad::Op::kLiteral)
      return classad::Bounds::from_value(evaluator_.evaluate(expr, context_));
    return classad::compute_bounds(expr, context_, evaluator_);
  }
  classad::Bounds get_bounds(classad::Value attribute) const {
    return attribute.is(classad::Type::kExpression)
               ? get_bounds(attribute.get_node())
               : classad::Bounds::from_value(evaluator_.resolve_value(attribute, context_));
  }

  bool may_be_true(classad::Expr expr) const {
    if (is_exact_ || !proof_cache_ || !expr || expr->op == classad::Op::kLiteral)
      return get_bounds(expr).may_be_true();
    return proof_cache_->may_be_true(expr, context_, evaluator_);
  }

 private:
  classad::Evaluator& evaluator_;
  classad::Context context_;
  bool is_exact_;
  classad::FalseProofCache* proof_cache_;
};

// The numeric limits of `bounds`. A value that is not a number counts as `fallback`.
inline double get_lower_bound(const classad::Bounds& bounds, double fallback) {
  if (bounds.constant.is_number()) return bounds.constant.get_number();
  return bounds.may_be(~classad::Bounds::kNumber) ? std::min(bounds.low, fallback) : bounds.low;
}
inline double get_upper_bound(const classad::Bounds& bounds, double fallback) {
  if (bounds.constant.is_number()) return bounds.constant.get_number();
  return bounds.may_be(~classad::Bounds::kNumber) ? std::max(bounds.high, fallback) : bounds.high;
}

}  // namespace headroom::condor
