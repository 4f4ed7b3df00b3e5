#pragma once

#include <string_view>

#include "models/classad/expression.h"
#include "models/classad/lexer.h"

namespace headroom::classad {

// `1 ?: 2 + 3` is 4 where `?:` binds tightly, and 1 in releases where it binds like `? :`.
enum class Dialect : uint8_t { kTightDefault, kLooseDefault };

constexpr int kMaxNesting = 200;
constexpr int kMaxHeight = 2000;

// Compiles `source` into `arena`, folding constants. Throws SyntaxError.
// As in HTCondor, a call to an unknown function compiles, and evaluates to an error.
Expr parse_leniently(std::string_view source, Arena& arena, Dialect dialect = Dialect::kTightDefault);

// Also throws on a call to an unknown function, which would silently disable a policy rule.
Expr parse_expression(std::string_view source, Arena& arena, Dialect dialect = Dialect::kTightDefault);

}  // namespace headroom::classad
