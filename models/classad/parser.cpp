#include "models/classad/parser.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include "models/classad/functions.h"
#include "models/classad/operators.h"

namespace headroom::classad {
namespace {

constexpr size_t kMaxSourceBytes = 1 << 20;

class Parser {
 public:
  Parser(std::string_view source, Arena& arena, Dialect dialect)
      : lexer_(source), token_(lexer_.read_token()), arena_(arena), dialect_(dialect) {}

  Expr parse_root() {
    const Expr expr = parse_conditional();
    if (is_at_symbol("=")) throw_error("`=` assigns; compare with `==`");
    if (token_.kind != Token::Kind::kEnd) throw_error(fmt::format("unexpected `{}`", token_.text));
    return expr;
  }

 private:
  // Limits the recursion depth to kMaxNesting, to prevent a stack overflow.
  class DepthGuard {
   public:
    explicit DepthGuard(Parser& parser) : depth_(parser.depth_) {
      if (++depth_ > kMaxNesting)
        parser.throw_error(fmt::format("the nesting depth exceeds the maximum of {}", kMaxNesting));
    }
    ~DepthGuard() { --depth_; }

   private:
    int& depth_;
  };

  Node* parse_conditional() {
    const DepthGuard depth_guard(*this);
    Node* condition = parse_binary(1);
    if (accept_symbol("?:")) return make_node(Op::kDefault, {condition, parse_conditional()});
    if (!accept_symbol("?")) return condition;
    if (accept_symbol(":")) return make_node(Op::kDefault, {condition, parse_conditional()});
    const Expr if_true = parse_conditional();
    expect_symbol(":");
    return make_node(Op::kConditional, {condition, if_true, parse_conditional()});
  }

  Node* parse_binary(int min_precedence) {
    Node* left = parse_unary();
    for (const Operator* found = nullptr;
         (found = find_operator(false)) && found->precedence >= min_precedence;) {
      consume_token();
      left = make_node(found->op, {left, parse_binary(found->precedence + 1)});
    }
    return left;
  }

  Node* parse_unary() {
    const Operator* found = find_operator(true);
    if (!found) return parse_postfix();
    const DepthGuard depth_guard(*this);
    consume_token();
    return make_node(found->op, {parse_unary()});
  }

  Node* parse_postfix() {
    Node* base = parse_primary();
    while (true) {
      if (accept_symbol("[")) {
        base = make_node(Op::kSubscript, {base, parse_conditional()});
        expect_symbol("]");
      } else if (accept_symbol(".")) {
        base = set_name(make_node(Op::kSelect, {base}), parse_identifier());
      } else if (dialect_ == Dialect::kTightDefault && accept_symbol("?:")) {
        const DepthGuard depth_guard(*this);
        base = make_node(Op::kDefault, {base, parse_unary()});
      } else {
        return base;
      }
    }
  }

  Node* parse_primary() {
    if (token_.kind == Token::Kind::kNumber) return make_literal(consume_token().number);
    if (token_.kind == Token::Kind::kString) return make_literal(arena_.intern_string(consume_token().text));
    if (token_.kind == Token::Kind::kQuotedIdentifier)
      return make_attribute(Scope::kUnqualified, parse_identifier());
    if (token_.kind == Token::Kind::kIdentifier) return parse_after_identifier(parse_identifier());
    if (accept_symbol("{")) return make_node(Op::kList, parse_items("}"));
    if (accept_symbol("[")) return parse_record();
    if (!accept_symbol("("))
      throw_error(token_.kind == Token::Kind::kEnd ? "missing operand" : "expected a value");
    Node* inner = parse_conditional();
    expect_symbol(")");
    inner->parenthesized = true;
    return inner;
  }

  Node* parse_after_identifier(const std::string& spelling) {
    const Name name = hash_name(spelling);
    if (name == "true"_name || name == "false"_name)
      return make_literal(Value::from_boolean(name == "true"_name));
    if (name == "undefined"_name) return make_literal(Value::make_undefined());
    if (name == "error"_name) return make_literal(Value::make_error());
    if (accept_symbol("(")) return parse_call(spelling);
    if ((name == "my"_name || name == "target"_name) && accept_symbol("."))
      return make_attribute(name == "my"_name ? Scope::kMy : Scope::kTarget, parse_identifier());
    return make_attribute(Scope::kUnqualified, spelling);
  }

  Node* parse_call(const std::string& spelling) {
    std::vector<Expr> arguments = parse_items(")");
    const Name name = hash_name(spelling);
    if (name == "ifThenElse"_name && arguments.size() == 3)
      return set_name(make_node(Op::kConditional, std::move(arguments)), spelling);
    if (name == "time"_name && arguments.empty()) return set_name(make_node(Op::kTime, {}), spelling);
    Node* node = set_name(make_node(Op::kCall, std::move(arguments)), spelling);
    node->function = find_function(name);
    return node;
  }

  Node* parse_record() {
    const size_t first_reference = unresolved_.size();
    std::vector<Expr> members;
    while (!accept_symbol("]")) {
      const std::string spelling = parse_identifier();
      expect_symbol("=");
      members.push_back(set_name(make_node(Op::kMember, {parse_conditional()}), spelling));
      if (!is_at_symbol("]")) expect_symbol(";");
    }
    absl::flat_hash_map<Name, Expr> values;
    for (const Expr member : members) values[member->name] = member->children[0];
    for (Node* reference : std::span(unresolved_).subspan(first_reference))
      if (!reference->member && values.contains(reference->name)) reference->member = values[reference->name];
    return make_node(Op::kRecord, std::move(members));
  }

  std::vector<Expr> parse_items(std::string_view closing_symbol) {
    std::vector<Expr> found;
    while (!accept_symbol(closing_symbol)) {
      if (!found.empty() && !accept_symbol(","))
        throw_error(fmt::format("expected `,` or `{}`", closing_symbol));
      found.push_back(parse_conditional());
    }
    return found;
  }

  Node* make_attribute(Scope scope, const std::string& spelling) {
    Node* node = set_name(arena_.add_node({.op = Op::kAttribute, .scope = scope}), spelling);
    if (scope == Scope::kUnqualified) unresolved_.push_back(node);
    return node;
  }

  Node* make_literal(Value value) { return arena_.add_node({.value = value}); }

  Node* make_node(Op op, std::vector<Expr> children) {
    Node* node = arena_.add_node({.op = op, .children = std::move(children)});
    bool is_constant = op >= Op::kOr;
    for (const Expr child : node->children) {
      node->height = std::max(node->height, child->height + 1);
      is_constant = is_constant && child->op == Op::kLiteral;
    }
    if (node->height > kMaxHeight)
      throw_error(fmt::format("the operator chain exceeds the maximum length of {}", kMaxHeight));
    if (!is_constant) return node;
    const Value first = node->children[0]->value;
    const Value folded =
        is_unary(op) ? apply_unary(op, first) : apply_binary(op, first, node->children[1]->value);
    return arena_.add_node({.height = node->height, .value = folded, .children = {node}});
  }

  static Node* set_name(Node* node, const std::string& spelling) {
    node->name = hash_name(spelling);
    node->spelling = spelling;
    return node;
  }

  const Operator* find_operator(bool is_prefix) const {
    if (token_.kind != Token::Kind::kSymbol && token_.kind != Token::Kind::kIdentifier) return nullptr;
    for (const Operator& candidate : get_operators())
      if ((candidate.precedence == 0) == is_prefix && candidate.symbol.size() == token_.text.size() &&
          hash_name(candidate.symbol) == hash_name(token_.text))
        return &candidate;
    return nullptr;
  }

  std::string parse_identifier() {
    if (token_.kind != Token::Kind::kIdentifier && token_.kind != Token::Kind::kQuotedIdentifier)
      throw_error("expected a name");
    return consume_token().text;
  }
  Token consume_token() { return std::exchange(token_, lexer_.read_token()); }
  bool is_at_symbol(std::string_view symbol) const {
    return token_.kind == Token::Kind::kSymbol && token_.text == symbol;
  }
  bool accept_symbol(std::string_view symbol) { return is_at_symbol(symbol) && (consume_token(), true); }
  void expect_symbol(std::string_view symbol) {
    if (!accept_symbol(symbol)) throw_error(fmt::format("expected `{}`", symbol));
  }
  [[noreturn]] void throw_error(std::string_view cause) const { lexer_.throw_error(token_.offset, cause); }

  Lexer lexer_;
  Token token_;
  Arena& arena_;
  Dialect dialect_;
  int depth_ = 0;
  std::vector<Node*> unresolved_;
};

}  // namespace

Expr parse_leniently(std::string_view source, Arena& arena, Dialect dialect) {
  if (source.size() > kMaxSourceBytes)
    throw SyntaxError(fmt::format("the expression has {} bytes, which exceeds the maximum of {} MiB",
                                  source.size(), kMaxSourceBytes >> 20));
  return Parser(source, arena, dialect).parse_root();
}

Expr parse_expression(std::string_view source, Arena& arena, Dialect dialect) {
  const Expr expr = parse_leniently(source, arena, dialect);
  for_each_node(expr, [](const Node& node) {
    if (node.op == Op::kCall && !node.function)
      throw SyntaxError(fmt::format("{}() with {} argument(s) is not a function that Headroom knows",
                                    node.spelling, node.children.size()));
  });
  return expr;
}

}  // namespace headroom::classad
