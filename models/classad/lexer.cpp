#include "models/classad/lexer.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <charconv>

namespace headroom::classad {
namespace {

// Sorted by descending length, for longest-match lexing.
constexpr std::string_view kSymbols[] = {
    "=?=", "=!=", ">>>", "||", "&&", "==", "!=", "<=", ">=", "<<", ">>", "?:"};
constexpr std::string_view kSingleCharacterSymbols = "+-*/%<>!~&|^?:,;.=()[]{}";

bool is_identifier_character(char character) { return absl::ascii_isalnum(character) || character == '_'; }

}  // namespace

Token Lexer::read_token() {
  skip_whitespace();
  Token token;
  token.offset = position_;
  if (position_ == source_.size()) return token;
  if (absl::ascii_isdigit(peek()) || (peek() == '.' && absl::ascii_isdigit(peek(1)))) {
    read_number(token);
  } else if (peek() == '"' || peek() == '\'') {
    read_quoted(token);
  } else if (is_identifier_character(peek())) {
    token.kind = Token::Kind::kIdentifier;
    while (is_identifier_character(peek())) token.text += source_[position_++];
  } else {
    read_symbol(token);
  }
  return token;
}

void Lexer::throw_error(size_t offset, std::string_view cause) const {
  constexpr size_t kContextLength = 40;
  const size_t excerpt_start = offset > kContextLength ? offset - kContextLength : 0;
  throw SyntaxError(fmt::format("{} at character {} of `{}{}{}`", cause, offset + 1,
                                excerpt_start > 0 ? "..." : "",
                                source_.substr(excerpt_start, 2 * kContextLength),
                                excerpt_start + 2 * kContextLength < source_.size() ? "..." : ""));
}

void Lexer::skip_whitespace() {
  while (true) {
    if (absl::ascii_isspace(peek())) {
      ++position_;
    } else if (peek() == '/' && peek(1) == '/') {
      position_ = std::min(source_.find('\n', position_), source_.size());
    } else if (peek() == '/' && peek(1) == '*') {
      const size_t end = source_.find("*/", position_ + 2);
      if (end == std::string_view::npos) throw_error(position_, "unterminated comment");
      position_ = end + 2;
    } else {
      return;
    }
  }
}

void Lexer::read_number(Token& token) {
  token.kind = Token::Kind::kNumber;
  const char* begin = source_.data() + position_;
  double real = 0;
  const auto parsed = std::from_chars(begin, source_.data() + source_.size(), real);
  token.text.assign(begin, parsed.ptr);
  position_ += token.text.size();
  if (is_identifier_character(peek()))
    throw_error(position_, "numbers take no unit in an expression (write 2 GB as 2048)");
  if (parsed.ec != std::errc() || token.text.back() == '.') throw_error(token.offset, "malformed number");
  if (token.text.find_first_of(".eE") != std::string::npos)
    return void(token.number = Value::from_real(real));
  if (token.text.size() > 1 && token.text[0] == '0')
    throw_error(token.offset, "a number may not start with 0");
  int64_t integer = 0;
  if (std::from_chars(begin, parsed.ptr, integer).ec != std::errc()) integer = 0;  // Matches HTCondor.
  token.number = Value::from_integer(integer);
}

// As in HTCondor's daemons, a backslash escapes only a quote.
void Lexer::read_quoted(Token& token) {
  const char quote = source_[position_++];
  token.kind = quote == '"' ? Token::Kind::kString : Token::Kind::kQuotedIdentifier;
  for (; peek() != quote; ++position_) {
    if (position_ == source_.size()) throw_error(token.offset, "unterminated quote");
    if (peek() == '\\' && peek(1) == quote && position_ + 2 < source_.size()) ++position_;
    token.text += peek();
  }
  ++position_;
}

void Lexer::read_symbol(Token& token) {
  token.kind = Token::Kind::kSymbol;
  for (const std::string_view symbol : kSymbols)
    if (token.text.empty() && source_.substr(position_).starts_with(symbol)) token.text = symbol;
  if (token.text.empty()) {
    if (peek() == '#') throw_error(position_, "a `#` comment must be on a separate line");
    if (!kSingleCharacterSymbols.contains(peek())) throw_error(position_, "unexpected character");
    token.text = peek();
  }
  position_ += token.text.size();
}

}  // namespace headroom::classad
