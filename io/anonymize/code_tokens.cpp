#include "io/anonymize/code_tokens.h"

#include <algorithm>

#include "io/anonymize/pseudonyms.h"
#include "models/classad/printer.h"

namespace headroom::io {
namespace {

using TokenKind = CodeToken::Kind;

// Removes whitespace and comments from the start of `code`, and returns the whitespace.
std::string take_space(std::string_view& code) {
  std::string space;
  while (!code.empty()) {
    size_t length = 1;
    if (code.starts_with('#') || code.starts_with("//")) {
      length = code.find('\n');
    } else if (code.starts_with("/*")) {
      length = std::min(code.find("*/", 2), code.size()) + 2;
      space += ' ';
    } else if (absl::ascii_isspace(code[0])) {
      space += code[0];
    } else {
      break;
    }
    code.remove_prefix(std::min(length, code.size()));
  }
  return space;
}

// Escapes are as in classad::Lexer, except that a string also ends with its line.
std::string take_string(std::string_view& code) {
  std::string value;
  size_t index = 1;
  for (; index < code.size() && code[index] != '"' && code[index] != '\n'; ++index) {
    const std::string_view rest = code.substr(index);
    if (rest.starts_with("\\\"") && rest.size() > 2 && rest[2] != '\n') ++index;
    value += code[index];
  }
  code.remove_prefix(index + (code.substr(index).starts_with('"') ? 1 : 0));
  return value;
}

size_t get_run_length(std::string_view code, bool is_number) {
  size_t length = 1;
  for (; length < code.size(); ++length) {
    const char character = code[length];
    const bool is_exponent_sign =
        (character == '+' || character == '-') && absl::ascii_tolower(code[length - 1]) == 'e';
    if (!is_word_character(character) && character != '_' &&
        !(is_number && (character == '.' || is_exponent_sign)))
      break;
  }
  return length;
}

CodeToken take_token(std::string_view& code, std::string space) {
  if (code[0] == '"') return {TokenKind::kString, take_string(code), std::move(space)};
  const TokenKind kind = absl::ascii_isdigit(code[0])                   ? TokenKind::kNumber
                         : is_word_character(code[0]) || code[0] == '_' ? TokenKind::kIdentifier
                                                                        : TokenKind::kSymbol;
  size_t length = kind == TokenKind::kSymbol ? 1 : get_run_length(code, kind == TokenKind::kNumber);
  for (const std::string_view comparison : {"=?=", "=!=", "==", "!="})
    if (code.starts_with(comparison)) length = comparison.size();
  const std::string_view text = code.substr(0, length);
  code.remove_prefix(length);
  return {kind, std::string(text), std::move(space)};
}

}  // namespace

std::vector<CodeToken> tokenize_code(std::string_view code) {
  struct Bracket {
    size_t call, argument;
    bool is_call;
  };
  std::vector<Bracket> brackets = {{CodeToken::kNoCall, 0, false}};
  std::vector<CodeToken> tokens;
  for (std::string space = take_space(code); !code.empty(); space = take_space(code)) {
    CodeToken token = take_token(code, space);
    const char symbol = token.kind == TokenKind::kSymbol ? token.text[0] : ' ';
    if (std::string_view(")]}").contains(symbol) && brackets.size() > 1) brackets.pop_back();
    const bool separates_arguments = symbol == ',' && brackets.back().is_call;
    if (separates_arguments) {
      ++brackets.back().argument;
    } else {
      token.call = brackets.back().call;
      token.argument = brackets.back().argument;
    }
    if (symbol == '(' && !tokens.empty() && tokens.back().kind == TokenKind::kIdentifier) {
      brackets.push_back({tokens.size() - 1, 0, true});
    } else if (std::string_view("([{").contains(symbol)) {
      brackets.push_back({token.call, token.argument, false});
    }
    tokens.push_back(std::move(token));
  }
  return tokens;
}

std::string join_tokens(std::span<const CodeToken> tokens) {
  std::string code;
  for (const CodeToken& token : tokens)
    code += token.leading_space + (token.kind == TokenKind::kString
                                       ? classad::to_source(classad::Value::from_string(&token.text))
                                       : token.text);
  return code;
}

std::span<const CodeToken> get_argument(std::span<const CodeToken> tokens, size_t call, size_t argument) {
  size_t begin = tokens.size(), end = tokens.size();
  for (size_t index = call + 1, depth = 0; index < tokens.size(); ++index) {
    if (tokens[index].call == call && tokens[index].argument == argument) {
      begin = std::min(begin, index);
      end = index + 1;
    }
    if (tokens[index].is_symbol("(")) ++depth;
    if (depth == 0 || (tokens[index].is_symbol(")") && --depth == 0)) break;
  }
  return tokens.subspan(begin, end - begin);
}

}  // namespace headroom::io
