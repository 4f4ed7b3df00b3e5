#include "sim/quantile.h"

#include <algorithm>

#include "tests/support/catch.h"

namespace headroom::test {
namespace {

TEST_CASE("A quantile interpolates, or takes the upper rank") {
  std::vector<double> values = {40, 10, 30, 20};
  CHECK(sim::compute_quantile(values, 0.5) == 25);
  CHECK(sim::compute_quantile(values, 0.5, sim::QuantileMethod::kUpperRank) == 30);
  CHECK(sim::compute_quantile(values, 1, sim::QuantileMethod::kUpperRank) == 40);
}

TEST_CASE("The quantiles of many values equal those found by sorting") {
  const size_t distinct_count = GENERATE(1, 3, 100, 20'011), size = 20'001;
  const size_t rank = GENERATE(0, 5000, 10'000, 17'500, 20'000);
  std::vector<double> values;
  for (size_t index = 0; index < size; ++index)
    values.push_back(static_cast<double>(index * 7919 % distinct_count));
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  CHECK(sim::compute_quantile(values, static_cast<double>(rank) / (size - 1)) == sorted[rank]);
}

}  // namespace
}  // namespace headroom::test
