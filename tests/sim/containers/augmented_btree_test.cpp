#include "sim/containers/augmented_btree.h"

#include <map>

#include "tests/support/catch.h"
#include "tests/support/test_rng.h"

namespace headroom::test {

TEST_CASE("AugmentedBTree returns the same items as a linear scan in key order") {
  using Values = std::array<int32_t, 2>;
  TestRng rng;
  std::map<uint64_t, Values> items;
  sim::AugmentedBTree<uint64_t, Values, 2> by_both;
  sim::AugmentedBTree<uint64_t, Values, 1> by_second;
  int mismatch_count = 0;
  // The tree grows to three levels and empties, twice.
  for (int iteration = 0; iteration < 8000; ++iteration) {
    const uint64_t key = rng.draw_below(100'000);
    if (rng.draw_below(10) < (iteration % 4000 < 1500 ? 8 : 2)) {
      const auto [item, is_new] = items.try_emplace(key, Values{rng.draw_below(8), rng.draw_below(1000)});
      if (is_new) by_both.insert(key, item->second, &item->second);
      if (is_new) by_second.insert(key, {item->second[1]}, &item->second);
    } else if (!items.empty()) {
      const auto next = items.lower_bound(key), item = next == items.end() ? items.begin() : next;
      by_both.erase(item->first);
      by_second.erase(item->first);
      items.erase(item);
    }
    if (rng.draw_one_in(200)) {
      for (auto& [unused, values] : items) values = {rng.draw_below(8), rng.draw_below(1000)};
      by_both.update_values([](const Values& values) { return values; });
      by_second.update_values([](const Values& values) { return std::array{values[1]}; });
    }
    const Values minima{rng.draw_below(8), 900 + rng.draw_below(100)};
    const Values *first_with_both = nullptr, *first_with_second = nullptr;
    int32_t max_second = INT32_MIN;
    for (const auto& [unused, values] : items) {
      if (values[0] >= minima[0]) max_second = std::max(max_second, values[1]);
      if (values[1] >= minima[1] && !first_with_second) first_with_second = &values;
      if (values[1] >= minima[1] && values[0] >= minima[0] && !first_with_both) first_with_both = &values;
    }
    const Values* found =
        by_second.get_maxima()[0] >= minima[1] ? by_second.find_first(minima[1]).item : nullptr;
    const bool is_equal = by_both.find(minima, [](Values&) { return true; }) == first_with_both &&
                          by_both.find_max_second_value({minima[0], INT32_MIN}) == max_second &&
                          found == first_with_second;
    mismatch_count += is_equal ? 0 : 1;
  }
  CHECK(mismatch_count == 0);
}

}  // namespace headroom::test
