#include "models/classad/bounds.h"

#include "models/classad/functions.h"
#include "models/classad/interval.h"

namespace headroom::classad {
namespace {

class BoundsEvaluator {
 public:
  BoundsEvaluator(const Context& context, Evaluator& evaluator) : context_(context), evaluator_(evaluator) {}

  Bounds bound_root(Expr expr) {
    const Bounds result = visit_node(*expr, false);
    return reference_count_ > kMaxReferences ? Bounds::make_unbounded() : result;
  }

 private:
  // Lower than the evaluator's limits, so that no bounds are derived for an expression that exceeds those.
  static constexpr int kMaxDepth = Evaluator::kMaxDepth / 4;
  static constexpr int kMaxReferences = Evaluator::kMaxReferences / 20;

  Bounds visit_node(const Node& node, bool in_target) {
    const auto visit_child = [&](size_t index) { return visit_node(*node.children[index], in_target); };
    switch (node.op) {
      case Op::kLiteral: return Bounds::from_value(node.value);
      case Op::kAttribute: return bound_attribute(node, in_target);
      case Op::kTime: return bound_value(context_.now, in_target);
      case Op::kMember: return visit_child(0);
      case Op::kCall: return bound_call(node, in_target);
      case Op::kList:
      case Op::kRecord:
        if (!has_exact_children(node, in_target)) return {Bounds::kOther};
        return Bounds::from_value(
            Value::from_container(node.op == Op::kList ? Type::kList : Type::kRecord, &node, in_target));
      case Op::kSelect:
      case Op::kSubscript:
        return has_exact_children(node, in_target) ? evaluate_exactly(node, in_target)
                                                   : Bounds::make_unbounded();
      case Op::kConditional: return bound_conditional(node, in_target);
      case Op::kDefault: {
        Bounds first = visit_child(0);
        if (!first.may_be(Bounds::kUndefined)) return first;
        first.type_mask &= ~Bounds::kUndefined;
        return first |= visit_child(1);
      }
      default: {
        const Bounds first = visit_child(0);
        if (is_unary(node.op)) return bound_unary(node.op, first);
        const bool is_logical = node.op == Op::kOr || node.op == Op::kAnd;
        if (is_logical && first.constant == Value::from_boolean(node.op == Op::kOr)) return first;
        return bound_binary(node.op, first, visit_child(1));
      }
    }
  }

  Bounds follow_reference(Expr expr, bool in_target) {
    if (depth_ > kMaxDepth) reference_count_ = kMaxReferences;
    if (++reference_count_ > kMaxReferences) return Bounds::make_unbounded();
    depth_ += expr->height + 4;
    const Bounds result = visit_node(*expr, in_target);
    depth_ -= expr->height + 4;
    return result;
  }

  Bounds bound_value(Value found, bool side) {
    switch (found.get_type()) {
      case Type::kAbsent: return {};
      case Type::kUnknown: return Bounds::make_unbounded();
      case Type::kBounded: return found.get_bounds();
      case Type::kExpression: return follow_reference(found.get_node(), side);
      case Type::kRange:
        return make_interval(Bounds::kInteger, static_cast<double>(found.get_integer()),
                             static_cast<double>(found.get_range_high()));
      default: return Bounds::from_value(found);
    }
  }

  Bounds bound_attribute(const Node& node, bool in_target) {
    if (node.member) return follow_reference(node.member, in_target);
    const auto may_be_absent = [](Value found) {
      return found.is(Type::kAbsent) || (found.is(Type::kRange) && found.may_be_absent());
    };
    const bool side = in_target != (node.scope == Scope::kTarget);
    Value found = context_.get_ad(side).find(node.name);
    Bounds result = bound_value(found, side);
    if (may_be_absent(found) && node.scope == Scope::kUnqualified) {
      found = context_.get_ad(!side).find(node.name);
      if (found.is(Type::kAbsent) && node.name == "CurrentTime"_name) found = context_.now;
      result |= bound_value(found, !side);
    }
    // A function would evaluate the other ad's list elements in this ad's scope.
    const auto is_literal = [](Expr item) { return item->op == Op::kLiteral; };
    if (result.constant.is(Type::kList) && result.constant.is_in_target() != in_target &&
        !std::ranges::all_of(result.constant.get_node()->children, is_literal))
      result.constant = Value::make_absent();
    return may_be_absent(found) ? result |= Bounds::from_value(Value::make_undefined()) : result;
  }

  Bounds bound_conditional(const Node& node, bool in_target) {
    const Bounds condition = visit_node(*node.children[0], in_target);
    Bounds result;
    if (condition.may_be_true()) result |= visit_node(*node.children[1], in_target);
    if (condition.may_be_false()) result |= visit_node(*node.children[2], in_target);
    if (condition.may_be(Bounds::kUndefined)) result |= Bounds::from_value(Value::make_undefined());
    if (condition.may_be(Bounds::kError | Bounds::kOther)) result |= Bounds::from_value(Value::make_error());
    return result;
  }

  Bounds bound_call(const Node& node, bool in_target) {
    const Function* function = node.function;
    const size_t count = node.children.size();
    if (!function || count < function->min_argument_count || count > function->max_argument_count)
      return Bounds::from_value(Value::make_error());
    if (function->bounding_rule == BoundingRule::kOpaque) return Bounds::make_unbounded();
    if (count == 0) return evaluate_exactly(node, in_target);
    const Bounds first = visit_node(*node.children[0], in_target);
    if (!has_exact_children(node, in_target, 1)) return Bounds::make_unbounded();
    if (first.is_exact()) return evaluate_exactly(node, in_target);
    switch (function->bounding_rule) {
      case BoundingRule::kPure: return Bounds::make_unbounded();
      case BoundingRule::kTypeTest:
        return first.may_be(Bounds::kOther) ? Bounds::from_booleans(true, true)
                                            : bound_at_endpoints(node, first, in_target);
      case BoundingRule::kNonDecreasing: {
        if (first.may_be(Bounds::kOther) || std::isinf(first.low)) return Bounds::make_unbounded();
        Bounds result = bound_at_endpoints(node, first, in_target);
        // Between the endpoints, quantize() may return integer or real list elements.
        return count == 1 || result.is_exact() ? result
                                               : result |= {Bounds::kNumber, result.low, result.high};
      }
      default:
        if (node.children[0]->op != Op::kList) return Bounds::make_unbounded();
        return bound_aggregate(function->bounding_rule, *node.children[0], in_target);
    }
  }

  // Calls the function on each type and endpoint of `first`. The other arguments must be constant.
  Bounds bound_at_endpoints(const Node& node, const Bounds& first, bool in_target) {
    Bounds result;
    const auto apply = [&](int type_bits, Value value) {
      if (!first.may_be(type_bits)) return;
      Values arguments{value};
      for (size_t i = 1; i < node.children.size(); ++i)
        arguments.push_back(evaluator_.evaluate(node.children[i], context_, in_target));
      Call call(evaluator_, arguments, in_target);
      result |= Bounds::from_value(node.function->body(call));
    };
    apply(Bounds::kUndefined, Value::make_undefined());
    apply(Bounds::kError, Value::make_error());
    for (const double end : {std::floor(first.low), std::ceil(first.high)})
      apply(Bounds::kInteger, Value::from_integer(*Value::from_real(end).to_integer()));
    for (const double end : {first.low, first.high}) apply(Bounds::kReal, Value::from_real(end));
    for (const bool end : {false, true}) apply(Bounds::kBoolean, Value::from_boolean(end));
    return result;
  }

  // Bounds min(), max() or sum() of a list literal. These functions skip undefined elements.
  Bounds bound_aggregate(BoundingRule rule, const Node& list, bool in_target) {
    const double sign = rule == BoundingRule::kMinimum ? -1 : 1;
    double floor = -HUGE_VAL, lowest = HUGE_VAL, highest = -HUGE_VAL, low_sum = 0, high_sum = 0;
    int type_mask = 0;
    for (const Expr element : list.children) {
      const Bounds item = visit_node(*element, in_target);
      if (item.type_mask == Bounds::kUndefined) continue;
      if (item.may_be(Bounds::kError | Bounds::kOther) || std::isinf(item.low))
        return Bounds::make_unbounded();
      const bool may_be_undefined = item.may_be(Bounds::kUndefined);
      const auto [low, high] = std::minmax({sign * item.low, sign * item.high});
      type_mask |= item.type_mask & Bounds::kNumber;
      if (!may_be_undefined) floor = std::max(floor, low);
      lowest = std::min(lowest, low);
      highest = std::max(highest, high);
      low_sum += may_be_undefined ? std::min(low, 0.0) : low;
      high_sum += may_be_undefined ? std::max(high, 0.0) : high;
    }
    if (rule == BoundingRule::kSum) return make_interval(type_mask | Bounds::kInteger, low_sum, high_sum);
    if (type_mask == 0) return Bounds::from_value(Value::make_undefined());
    const auto [low, high] = std::minmax({sign * std::max(floor, lowest), sign * highest});
    Bounds result =
        make_interval(type_mask | (type_mask & Bounds::kBoolean ? Bounds::kInteger : 0), low, high);
    return std::isinf(floor) ? result |= Bounds::from_value(Value::make_undefined()) : result;
  }

  bool has_exact_children(const Node& node, bool in_target, size_t first_index = 0) {
    return std::all_of(node.children.begin() + first_index, node.children.end(),
                       [&](Expr visit_child) { return visit_node(*visit_child, in_target).is_exact(); });
  }

  Bounds evaluate_exactly(const Node& node, bool in_target) {
    return Bounds::from_value(evaluator_.evaluate(&node, context_, in_target));
  }

  const Context& context_;
  Evaluator& evaluator_;
  int depth_ = 0;
  int reference_count_ = 0;
};

}  // namespace

Bounds compute_bounds(Expr expr, const Context& context, Evaluator& evaluator) {
  return BoundsEvaluator(context, evaluator).bound_root(expr);
}

}  // namespace headroom::classad
