#include "models/classad/printer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <cmath>

#include "models/classad/operators.h"

namespace headroom::classad {
namespace {

std::string print_joined(const std::vector<Expr>& items, const char* separator) {
  return absl::StrJoin(items, separator, [](std::string* out, Expr item) { *out += to_source(item); });
}

std::string print_real(double value) {
  if (std::isnan(value)) return "real(\"NaN\")";
  if (std::isinf(value)) return value > 0 ? "real(\"INF\")" : "real(\"-INF\")";
  const std::string digits = fmt::format("{}", value);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

// Quotes `name` unless it is a valid, non-reserved identifier.
std::string print_name(const std::string& name) {
  const auto is_identifier_character = [](char character) {
    return absl::ascii_isalnum(character) || character == '_';
  };
  constexpr Name kReserved[] = {"true"_name,  "false"_name, "undefined"_name,
                                "error"_name, "is"_name,    "isnt"_name};
  const bool is_identifier = !name.empty() && !absl::ascii_isdigit(name[0]) &&
                             std::ranges::all_of(name, is_identifier_character) &&
                             !std::ranges::contains(kReserved, hash_name(name));
  return is_identifier ? name : "'" + absl::StrReplaceAll(name, {{"'", "\\'"}}) + "'";
}

std::string print_without_parentheses(const Node& node) {
  const auto print_child = [&](size_t index) { return to_source(node.children[index]); };
  switch (node.op) {
    case Op::kLiteral: return node.children.empty() ? to_source(node.value) : print_child(0);
    case Op::kAttribute:
      return (node.scope == Scope::kMy       ? "MY."
              : node.scope == Scope::kTarget ? "TARGET."
                                             : "") +
             print_name(node.spelling);
    case Op::kMember: return print_name(node.spelling) + " = " + print_child(0);
    case Op::kList: return "{ " + print_joined(node.children, ",") + " }";
    case Op::kRecord: return "[ " + print_joined(node.children, "; ") + " ]";
    case Op::kSelect:
      return print_child(0) + (node.children[0]->value.is_number() ? " ." : ".") + print_name(node.spelling);
    case Op::kSubscript: return print_child(0) + "[" + print_child(1) + "]";
    case Op::kDefault: return print_child(0) + " ?: " + print_child(1);
    case Op::kConditional:
      if (node.spelling.empty()) return print_child(0) + " ? " + print_child(1) + " : " + print_child(2);
      [[fallthrough]];
    case Op::kCall:
    case Op::kTime: return node.spelling + "(" + print_joined(node.children, ",") + ")";
    default:
      const std::string symbol(std::ranges::find(get_operators(), node.op, &Operator::op)->symbol);
      return is_unary(node.op) ? symbol + print_child(0)
                               : print_child(0) + " " + symbol + " " + print_child(1);
  }
}

}  // namespace

std::string to_source(Expr expr) {
  return expr->parenthesized ? "(" + print_without_parentheses(*expr) + ")"
                             : print_without_parentheses(*expr);
}

std::string to_source(Value value) {
  switch (value.get_type()) {
    case Type::kError: return "error";
    case Type::kBoolean: return value.is_true() ? "true" : "false";
    case Type::kInteger: return std::to_string(value.get_integer());
    case Type::kReal: return print_real(value.get_number());
    case Type::kString: return '"' + absl::StrReplaceAll(value.get_text(), {{"\"", "\\\""}}) + '"';
    case Type::kList:
    case Type::kRecord: return print_without_parentheses(*value.get_node());
    case Type::kExpression: return to_source(value.get_node());
    default: return "undefined";
  }
}

std::string_view get_type_name(Type type) {
  constexpr std::string_view kNames[] = {"undefined", "error",  "boolean", "integer",
                                         "real",      "string", "list",    "classad"};
  return kNames[static_cast<size_t>(type)];
}

}  // namespace headroom::classad
