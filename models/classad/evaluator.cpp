#include "models/classad/evaluator.h"

#include <absl/container/inlined_vector.h>

#include "models/classad/functions.h"
#include "models/classad/operators.h"
#include "models/classad/parser.h"
#include "models/classad/printer.h"
#include "models/classad/regex.h"

namespace headroom::classad {
namespace {

// Converts an attribute lookup result to a concrete value; a range gives its lower bound.
Value to_concrete_value(Value found) {
  if (found.is(Type::kRange)) return Value::from_integer(found.get_integer());
  return found.get_type() >= Type::kAbsent ? Value::make_undefined() : found;
}

// Returns the source text of an attribute of `ad`. As in HTCondor, a scoped name is not found.
Value unparse_attribute(const Node& argument, const Ad& ad, Arena& arena) {
  if (argument.op != Op::kAttribute) return Value::make_error();
  const Value found = argument.scope == Scope::kUnqualified ? ad.find(argument.name) : Value::make_absent();
  if (found.is(Type::kAbsent)) return arena.intern_string("");
  return arena.intern_string(to_source(found.is(Type::kExpression) ? found : to_concrete_value(found)));
}

}  // namespace

Evaluator::Evaluator(sim::RandomStreams random) : random_(random) {}
Evaluator::~Evaluator() = default;

Value Evaluator::evaluate(Expr expr, const Context& context, bool in_target) {
  if (expr->op == Op::kLiteral) return expr->value;
  context_ = &context;
  depth_ = reference_count_ = 0;
  draw_count_ = 0;
  const Value result = visit_node(*expr, in_target);
  return reference_count_ > kMaxReferences ? Value::make_error() : result;
}

Expr Evaluator::compile(const std::string& source) {
  const auto [entry, is_new] = compiled_.try_emplace(source, nullptr);
  if (!is_new) return entry->second;
  try {
    return entry->second = parse_leniently(source, arena_);
  } catch (const SyntaxError&) {
    return nullptr;
  }
}

Value Evaluator::visit_node(const Node& node, bool in_target) {
  const auto visit_child = [&](size_t index) {
    const Node& operand = *node.children[index];
    return operand.op == Op::kLiteral ? operand.value : visit_node(operand, in_target);
  };
  switch (node.op) {
    case Op::kLiteral: return node.value;
    case Op::kAttribute: return look_up_attribute(node, in_target);
    case Op::kList: return Value::from_container(Type::kList, &node, in_target);
    case Op::kRecord: return Value::from_container(Type::kRecord, &node, in_target);
    case Op::kCall: return call_function(node, in_target);
    case Op::kTime: return to_concrete_value(context_->now);
    default: break;
  }
  const Value first = visit_child(0);
  switch (node.op) {
    case Op::kSelect: return select_member(first, node.name);
    case Op::kSubscript: return apply_subscript(first, visit_child(1));
    case Op::kDefault: return first.is(Type::kUndefined) ? visit_child(1) : first;
    case Op::kConditional:
      if (first.is_number()) return visit_child(first.is_true() ? 1 : 2);
      return first.is(Type::kUndefined) ? first : Value::make_error();
    case Op::kOr:
    case Op::kAnd:
      if (first.is_number() && first.is_true() == (node.op == Op::kOr))
        return Value::from_boolean(first.is_true());
      [[fallthrough]];
    default:
      return is_unary(node.op) ? apply_unary(node.op, first) : apply_binary(node.op, first, visit_child(1));
  }
}

Value Evaluator::follow_reference(Expr expr, bool in_target) {
  if (depth_ > kMaxDepth) reference_count_ = kMaxReferences;
  if (++reference_count_ > kMaxReferences) return Value::make_error();
  // A reference uses stack frames in addition to those of the expression tree.
  const int cost = expr->height + 4;
  depth_ += cost;
  const Value result = visit_node(*expr, in_target);
  depth_ -= cost;
  return result;
}

Value Evaluator::look_up_attribute(const Node& node, bool in_target) {
  if (node.member) return follow_reference(node.member, in_target);
  bool side = in_target != (node.scope == Scope::kTarget);
  Value found = context_->get_ad(side).find(node.name);
  if (found.get_type() < Type::kAbsent) return found;
  if (found.is(Type::kAbsent) && node.scope == Scope::kUnqualified) {
    side = !side;
    found = context_->get_ad(side).find(node.name);
    if (found.is(Type::kAbsent) && node.name == "CurrentTime"_name) found = context_->now;
  }
  return found.is(Type::kExpression) ? follow_reference(found.get_node(), side) : to_concrete_value(found);
}

Value Evaluator::select_member(Value base, Name name) {
  if (!base.is(Type::kRecord)) return base.is(Type::kUndefined) ? base : Value::make_error();
  const Expr member = find_member(base.get_node()->children, name);
  return member ? follow_reference(member, base.is_in_target()) : Value::make_undefined();
}

Value Evaluator::apply_subscript(Value base, Value index) {
  if (base.is(Type::kError) || index.is(Type::kError)) return Value::make_error();
  if (base.is(Type::kUndefined) || index.is(Type::kUndefined)) return Value::make_undefined();
  if (base.is(Type::kRecord) && index.is(Type::kString))
    return select_member(base, hash_name(index.get_text()));
  if (!base.is(Type::kList) || !index.is(Type::kInteger)) return Value::make_error();
  const auto& items = base.get_node()->children;
  const auto position = static_cast<uint64_t>(index.get_integer());
  return position < items.size() ? follow_reference(items[position], base.is_in_target())
                                 : Value::make_error();
}

Value Evaluator::call_function(const Node& node, bool in_target) {
  const Function* function = node.function;
  const size_t count = node.children.size();
  if (!function || count < function->min_argument_count || count > function->max_argument_count)
    return Value::make_error();
  if (function->name == "unparse"_name)
    return unparse_attribute(*node.children[0], context_->get_ad(in_target), arena_);
  Values arguments;
  for (const Expr argument : node.children) arguments.push_back(visit_node(*argument, in_target));
  Call call(*this, arguments, in_target);
  return function->body(call);
}

Values Call::evaluate_elements(Value list) {
  Values values;
  for (const Expr item : list.get_node()->children)
    values.push_back(item->op == Op::kLiteral ? item->value : evaluator_.follow_reference(item, in_target_));
  return values;
}

Value Call::make_string(std::string_view text) {
  return text.size() > kMaxStringBytes ? Value::make_error() : evaluator_.arena_.intern_string(text);
}

Value Call::make_list(const std::vector<std::string>& items) {
  std::string key = "\n";  // The prefix keeps the key distinct from source text passed to eval().
  for (const std::string& item : items) key.append(item).push_back('\0');
  Expr& list = evaluator_.compiled_[key + '\0'];
  if (!list) {
    Node node{.op = Op::kList};
    for (const std::string& item : items)
      node.children.push_back(evaluator_.arena_.add_literal(make_string(item)));
    list = evaluator_.arena_.add_node(std::move(node));
  }
  return Value::from_container(Type::kList, list, false);
}

Value Call::evaluate_text(const std::string& source) {
  const Expr expr = evaluator_.compile(source);
  return expr ? evaluator_.follow_reference(expr, in_target_) : Value::make_error();
}

Regex& Call::get_regex(const std::string& pattern, const std::string& options) {
  auto& regex = evaluator_.regexes_[options + '\0' + pattern];
  if (!regex) regex = std::make_unique<Regex>(pattern, options);
  return *regex;
}

double Call::draw_uniform() {
  const Context& context = *evaluator_.context_;
  const uint64_t entity_id = context.my.get_identity() << 32 ^ context.target.get_identity();
  const uint64_t index = static_cast<uint64_t>(context.now.get_integer()) << 16 ^ evaluator_.draw_count_++;
  return evaluator_.random_.draw_uniform(sim::RandomStreamId::kExpression, entity_id, index);
}

}  // namespace headroom::classad
