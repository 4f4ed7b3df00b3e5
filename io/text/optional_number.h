#pragma once

#include <cmath>
#include <limits>

namespace headroom::io {

// A missing value. std::fmin and std::fmax ignore it.
constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
inline bool has_value(double value) { return !std::isnan(value); }
inline double value_or(double value, double fallback) { return has_value(value) ? value : fallback; }

}  // namespace headroom::io
