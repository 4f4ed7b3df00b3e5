#pragma once

#include <algorithm>
#include <vector>

#include "models/classad/ad.h"
#include "models/classad/expression.h"

namespace headroom::classad {

// The dependencies of a set of expressions, which determine how long their results can be cached.
struct References {
  std::vector<Expr> attributes;  // One node for each name and scope, in order of appearance.
  bool reads_time = false;
  bool is_opaque = false;  // Calls eval() or random(), so the dependencies are unknown.

  // Adds the references of `expr` and, transitively, of their definitions in `definitions`.
  void add_expression(Expr expr, const Ad& definitions = kEmptyAd);
  bool has_attribute(Name name) const { return std::ranges::contains(attributes, name, &Node::name); }
};

}  // namespace headroom::classad
