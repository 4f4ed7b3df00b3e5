#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace headroom::io {

struct CodeToken {
  enum class Kind { kIdentifier, kNumber, kString, kSymbol };
  static constexpr size_t kNoCall = SIZE_MAX;

  Kind kind;
  std::string text;           // A string's value, without quotes or escapes.
  std::string leading_space;  // Without comments.
  size_t call = kNoCall;      // The index of the name of the innermost function whose argument this is,
  size_t argument = 0;        // and of that argument.

  bool is_symbol(std::string_view symbol) const { return kind == Kind::kSymbol && text == symbol; }
};

// Splits an expression, transform, knob value or any other text. Unlike classad::Lexer it never fails, and
// a number includes the letters and dots that follow it, as in `2GiB` or an IP address.
std::vector<CodeToken> tokenize_code(std::string_view code);

// The inverse of tokenize_code(), less the comments.
std::string join_tokens(std::span<const CodeToken> tokens);

// The tokens of one argument of the function whose name is tokens[call]. Empty if there is no such argument.
std::span<const CodeToken> get_argument(std::span<const CodeToken> tokens, size_t call, size_t argument);

}  // namespace headroom::io
