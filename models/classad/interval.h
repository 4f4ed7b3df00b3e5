#pragma once

#include "models/classad/bounds.h"

namespace headroom::classad {

// Interval arithmetic for the ClassAd operators.
Bounds bound_unary(Op op, const Bounds& operand);
Bounds bound_binary(Op op, const Bounds& left, const Bounds& right);

// Returns [`low`, `high`], or unbounded if an endpoint is outside the exact integer range of a double.
Bounds make_interval(int type_mask, double low, double high);

}  // namespace headroom::classad
