#pragma once

#include <span>
#include <vector>

#include "sim/random.h"

namespace headroom::analysis {

// One index for each axis.
using GridPoint = std::vector<int>;

// Space-filling samples of `count` points from a grid with the axis lengths `sizes`. Points may repeat.
std::vector<GridPoint> sample_sobol(std::span<const int> sizes, size_t count,
                                    const sim::RandomStreams& random);
std::vector<GridPoint> sample_latin_hypercube(std::span<const int> sizes, size_t count,
                                              const sim::RandomStreams& random);

}  // namespace headroom::analysis
