#pragma once

#include <string>
#include <string_view>

#include "models/classad/expression.h"

namespace headroom::classad {

// Returns source text in HTCondor's output format.
std::string to_source(Expr expr);
std::string to_source(Value value);

std::string_view get_type_name(Type type);

}  // namespace headroom::classad
