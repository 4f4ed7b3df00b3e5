#include "models/classad/references.h"

#include "models/classad/functions.h"

namespace headroom::classad {

void References::add_expression(Expr expr, const Ad& definitions) {
  const auto record_node = [&](const Node& node) {
    reads_time =
        reads_time || node.op == Op::kTime || (node.op == Op::kAttribute && node.name == "CurrentTime"_name);
    is_opaque = is_opaque || (node.function && node.function->bounding_rule == BoundingRule::kOpaque);
    const auto is_same_attribute = [&](Expr recorded) {
      return recorded->name == node.name && recorded->scope == node.scope;
    };
    if (node.op == Op::kAttribute && !node.member && std::ranges::none_of(attributes, is_same_attribute))
      attributes.push_back(&node);
  };
  size_t next_index = attributes.size();
  if (expr) for_each_node(expr, record_node);
  for (; next_index < attributes.size(); ++next_index)
    if (const Value found = definitions.find(attributes[next_index]->name); found.is(Type::kExpression))
      for_each_node(found.get_node(), record_node);
}

}  // namespace headroom::classad
