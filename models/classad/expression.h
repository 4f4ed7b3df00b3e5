#pragma once

#include <absl/container/node_hash_set.h>

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "models/classad/name.h"
#include "models/classad/value.h"

namespace headroom::classad {

struct Function;

// clang-format off
enum class Op : uint8_t {
  kLiteral, kAttribute, kMember, kList, kRecord, kCall, kTime, kSelect, kSubscript,
  kConditional, kDefault, kOr, kAnd,
  kNot, kNegate, kPlus, kComplement,
  kIs, kIsnt, kEqual, kNotEqual, kLess, kLessEqual, kGreater, kGreaterEqual,
  kAdd, kSubtract, kMultiply, kDivide, kModulo,
  kBitOr, kBitXor, kBitAnd, kShiftLeft, kShiftRight, kShiftRightUnsigned,
};
// clang-format on

constexpr bool is_unary(Op op) { return op >= Op::kNot && op <= Op::kComplement; }
constexpr bool is_comparison(Op op) { return op >= Op::kIs && op <= Op::kGreaterEqual; }
constexpr bool is_arithmetic(Op op) { return op >= Op::kAdd && op <= Op::kModulo; }

enum class Scope : uint8_t { kUnqualified, kMy, kTarget };

// A compiled expression. A record's children are kMember nodes. A folded constant is a literal whose only
// child is the original expression, retained for printing and linting.
struct Node {
  Op op = Op::kLiteral;
  Scope scope = Scope::kUnqualified;
  bool parenthesized = false;
  int height = 1;
  Name name = 0;
  Value value{};
  std::vector<Expr> children{};
  const Function* function = nullptr;  // Null in a call to an unknown function.
  Expr member = nullptr;               // Set when an attribute names a member of an enclosing record.
  std::string spelling{};
};

// Owns nodes and strings, at stable addresses.
class Arena {
 public:
  Arena() = default;
  Arena(Arena&&) = default;
  Arena& operator=(Arena&&) = default;

  Node* add_node(Node node) { return &nodes_.emplace_back(std::move(node)); }
  Expr add_literal(Value value) { return add_node({.value = value}); }
  Value intern_string(std::string_view text) {
    return Value::from_string(&*strings_.emplace(absl::string_view(text.data(), text.size())).first);
  }

 private:
  std::deque<Node> nodes_;
  absl::node_hash_set<std::string> strings_;
};

// Returns the value that an ad stores for `Name = expr`.
inline Value to_attribute_value(Expr expr) {
  return expr->op == Op::kLiteral ? expr->value : Value::from_expression(expr);
}

// Returns the last definition of `name` in `members`, or null.
inline Expr find_member(const std::vector<Expr>& members, Name name) {
  const auto found = std::find_if(members.rbegin(), members.rend(), [&](Expr m) { return m->name == name; });
  return found == members.rend() ? nullptr : (*found)->children[0];
}

// Calls `visit` on every node in pre-order.
template <class Visit>
void for_each_node(Expr expr, const Visit& visit) {
  visit(*expr);
  for (const Expr child : expr->children) for_each_node(child, visit);
}

}  // namespace headroom::classad
