#include "models/workload/curve.h"

#include "tests/support/catch.h"
#include "tests/support/test_rng.h"

namespace headroom::test {
namespace {

std::vector<uint32_t> make_random_values(TestRng& rng, int count) {
  std::vector<uint32_t> values(count);
  for (uint32_t& value : values) value = rng.draw_below(100'000);
  return values;
}

uint32_t scan_for_max(const std::vector<uint32_t>& values, int first, int last) {
  return *std::max_element(values.begin() + std::max(first, 0),
                           values.begin() + std::min<size_t>(last + 1, values.size()));
}

}  // namespace

TEST_CASE("RangeMaxArray queries match a linear scan") {
  TestRng rng;
  for (const int size : {1, 2, 3, 4, 5, 15, 16, 17, 63, 64, 65, 257, 1000, 4097}) {
    INFO(size);
    const std::vector<uint32_t> values = make_random_values(rng, size);
    const workload::RangeMaxArray series(values);
    CHECK(series.get_peak() == std::ranges::max(values));
    int wrong_maxima = 0, wrong_searches = 0, out_of_bounds = 0;
    for (int trial = 0; trial < 500; ++trial) {
      const int first = rng.draw_below(size), last = rng.draw_between(first, size - 1), length = last - first;
      const uint32_t expected_max = scan_for_max(values, first, last),
                     upper_bound = series.get_upper_bound(first, last);
      if (series.get_max(first, last) != expected_max) ++wrong_maxima;
      if (upper_bound < expected_max || upper_bound > scan_for_max(values, first - length, last + length))
        ++out_of_bounds;
      const auto above = std::find_if(values.begin() + first, values.end(),
                                      [&](uint32_t value) { return value > expected_max; });
      if (series.find_first_above(first, expected_max) != static_cast<size_t>(above - values.begin()))
        ++wrong_searches;
    }
    CHECK(wrong_maxima == 0);
    CHECK(wrong_searches == 0);
    CHECK(out_of_bounds == 0);
  }
}

TEST_CASE("a curve's upper bound is at least every value in the interval") {
  TestRng rng;
  for (const bool is_even : {true, false}) {
    constexpr int kSteps = 300, kPeriodMs = 7;
    workload::Curve::Columns columns{{sim::Duration{0}}, make_random_values(rng, kSteps)};
    while (columns.times.size() < kSteps)
      columns.times.push_back(columns.times.back() + sim::Duration{is_even ? kPeriodMs : rng.draw_below(15)});
    const workload::Curve curve(columns);
    int too_low_count = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      const int from_ms = rng.draw_between(-20, kSteps * kPeriodMs),
                to_ms = std::max(from_ms, 0) + rng.draw_below(60);
      const auto find_step = [&](int ms) {
        return static_cast<int>(std::ranges::upper_bound(columns.times, sim::Duration{ms}) -
                                columns.times.begin() - 1);
      };
      if (curve.get_upper_bound(workload::Channel::kResident, from_ms, to_ms) <
          scan_for_max(columns.resident, find_step(from_ms), find_step(to_ms)))
        ++too_low_count;
    }
    CHECK(too_low_count == 0);
  }
}

}  // namespace headroom::test
