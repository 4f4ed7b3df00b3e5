#include "models/classad/transform.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace headroom::classad {
namespace {

using Command = Transform::Command;

// The record syntax applies its members in the order of kPrefixes, regardless of their position.
Transform parse_record_transform(Expr record) {
  constexpr std::pair<const char*, Command> kPrefixes[] = {{"copy_", Command::kCopy},
                                                           {"delete_", Command::kDelete},
                                                           {"set_", Command::kSet},
                                                           {"eval_set_", Command::kEvalSet}};
  if (record->op != Op::kRecord) throw SyntaxError("a transform in brackets must be one record");
  Transform transform{find_member(record->children, "Requirements"_name), {}};
  for (const auto& [prefix, command] : kPrefixes) {
    for (const Expr member : record->children) {
      if (!absl::StartsWithIgnoreCase(member->spelling, prefix)) continue;
      const Expr expr = member->children[0];
      if (command == Command::kCopy && !expr->value.is(Type::kString))
        throw SyntaxError(fmt::format("the value of {} must be a quoted attribute name", member->spelling));
      transform.steps.push_back({command, hash_name(member->spelling.substr(strlen(prefix))),
                                 command == Command::kCopy ? hash_name(expr->value.get_text()) : 0, expr});
    }
  }
  return transform;
}

std::string consume_token(std::string& text) {
  const size_t end = std::min(text.find_first_of(" \t="), text.size());
  std::string token = text.substr(0, end);
  text.erase(0, text.find_first_not_of(" \t=", end));
  return token;
}

// `$(MY.X)` is the value of X at this step, so it is replaced by a reference to a copy made at this step.
void copy_quoted_attributes(std::string& text, Name unique_suffix, Transform& transform) {
  for (size_t position = 0; (position = absl::AsciiStrToUpper(text).find("$(MY.")) != std::string::npos;) {
    const size_t end = text.find(')', position);
    if (end == std::string::npos) throw SyntaxError("unterminated `$(MY.`; add `)`");
    const std::string name = text.substr(position + 5, end - position - 5);
    const std::string copy = fmt::format("{}_{}_{}", name, unique_suffix, transform.steps.size());
    transform.steps.push_back({Command::kCopy, hash_name(name), hash_name(copy)});
    text.replace(position, end + 1 - position, copy);
  }
}

Command parse_command(const std::string& token) {
  switch (hash_name(token)) {
    case "SET"_name: return Command::kSet;
    case "DEFAULT"_name: return Command::kDefault;
    case "EVALSET"_name: return Command::kEvalSet;
    case "COPY"_name: return Command::kCopy;
    case "RENAME"_name: return Command::kRename;
    case "DELETE"_name: return Command::kDelete;
    default:
      throw SyntaxError(
          fmt::format("`{}` is not simulated in a transform; use REQUIREMENTS, SET, DEFAULT, EVALSET, COPY, "
                      "RENAME or DELETE",
                      token));
  }
}

}  // namespace

Transform parse_transform(std::string_view source, Arena& arena, Dialect dialect) {
  const std::string text(source);
  if (absl::StartsWith(absl::StripLeadingAsciiWhitespace(text), "["))
    return parse_record_transform(parse_expression(text, arena, dialect));
  Transform transform;
  for (const auto line : absl::StrSplit(text, absl::ByAnyChar("\n\x1e"), absl::SkipWhitespace())) {
    std::string rest(absl::StripAsciiWhitespace(line));
    if (rest.starts_with('#')) continue;
    const std::string token = consume_token(rest);
    if (hash_name(token) == "NAME"_name || (hash_name(token) == "TRANSFORM"_name && rest.empty())) continue;
    if (hash_name(token) == "REQUIREMENTS"_name) {
      transform.requirements = parse_expression(rest, arena, dialect);
      continue;
    }
    const Command command = parse_command(token);
    if (rest.starts_with('/'))
      throw SyntaxError("patterns are not simulated in a transform; name each attribute");
    copy_quoted_attributes(rest, hash_name(source), transform);
    const std::string attribute = consume_token(rest);
    if (rest.contains("$$(")) transform.match_attributes.push_back(attribute);
    Transform::Step step{command, hash_name(attribute)};
    if (command == Command::kCopy || command == Command::kRename)
      step.destination = hash_name(consume_token(rest));
    if (command <= Command::kEvalSet) step.expr = parse_expression(rest, arena, dialect);
    transform.steps.push_back(step);
  }
  return transform;
}

}  // namespace headroom::classad
