#include "models/condor/negotiator/submitter_queue.h"

#include "tests/support/catch.h"
#include "tests/support/test_rng.h"

namespace headroom::test {

TEST_CASE("SubmitterQueue yields submitters in priority order and skips those whose jobs cannot fit") {
  TestRng rng;
  condor::SubmitterQueue queue;
  for (const uint32_t count : {0, 1, 7, 200, 5000}) {
    std::vector<condor::SubmitterEntry> entries(count);
    std::vector<condor::Submitter> submitters(count);
    for (uint32_t index = 0; index < count; ++index) {
      submitters[index].id = count - index;
      entries[index] = {
          0.5 + rng.draw_below(900), &submitters[index], {rng.draw_below(12'000), rng.draw_below(12'000)}};
    }
    std::vector<condor::SubmitterEntry> sorted = entries;
    std::ranges::sort(sorted, {}, [](const condor::SubmitterEntry& entry) {
      return std::pair(entry.priority, entry.submitter->id);
    });
    // Each served submitter lowers the maximum offer by 20 MiB, and the multicore one by 30 MiB.
    const auto get_offer_after = [](const std::vector<uint32_t>& served) {
      const auto served_count = static_cast<int32_t>(served.size());
      return condor::MemoryByCpuCount{7000 - 20 * served_count, 7000 - 30 * served_count};
    };
    std::vector<uint32_t> expected, actual;
    for (const condor::SubmitterEntry& entry : sorted)
      if (entry.min_memory.single_core_mib <= get_offer_after(expected).single_core_mib ||
          entry.min_memory.multicore_mib <= get_offer_after(expected).multicore_mib)
        expected.push_back(entry.submitter->id);
    queue.reset(entries, get_offer_after(actual));
    while (const condor::SubmitterEntry* entry = queue.pop_next(get_offer_after(actual)))
      actual.push_back(entry->submitter->id);
    CHECK(actual == expected);
  }
}

}  // namespace headroom::test
