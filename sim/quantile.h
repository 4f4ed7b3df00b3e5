#pragma once

#include <vector>

namespace headroom::sim {

enum class QuantileMethod {
  kLinear,     // Interpolates between the two nearest order statistics.
  kUpperRank,  // The element at index floor(probability * size).
};

// Returns 0 if `values` is empty. Reorders `values`.
double compute_quantile(std::vector<double>& values, double probability,
                        QuantileMethod method = QuantileMethod::kLinear);

}  // namespace headroom::sim
