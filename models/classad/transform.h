#pragma once

#include <string_view>
#include <vector>

#include "models/classad/parser.h"

namespace headroom::classad {

// A rewrite of an ad, as in JOB_TRANSFORM_<name>.
struct Transform {
  enum class Command : uint8_t { kSet, kDefault, kEvalSet, kCopy, kRename, kDelete };
  struct Step {
    Command command;
    Name name;
    Name destination = 0;
    Expr expr = nullptr;
  };

  Expr requirements = nullptr;
  std::vector<Step> steps;
  std::vector<std::string> match_attributes{};  // Attributes whose value contains `$$(...)`.
};

// Parses one statement per line, or the older record syntax. Throws SyntaxError.
Transform parse_transform(std::string_view source, Arena& arena, Dialect dialect);

}  // namespace headroom::classad
