#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "models/classad/value.h"

namespace headroom::classad {

class SyntaxError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Token {
  enum class Kind { kEnd, kNumber, kString, kIdentifier, kQuotedIdentifier, kSymbol };

  Kind kind = Kind::kEnd;
  std::string text;
  Value number;
  size_t offset = 0;
};

class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source) {}

  Token read_token();
  [[noreturn]] void throw_error(size_t offset, std::string_view cause) const;

 private:
  void skip_whitespace();
  void read_number(Token& token);
  void read_quoted(Token& token);
  void read_symbol(Token& token);
  char peek(size_t distance = 0) const {
    return position_ + distance < source_.size() ? source_[position_ + distance] : '\0';
  }

  std::string_view source_;
  size_t position_ = 0;
};

}  // namespace headroom::classad
