#include "sim/event_queue.h"

#include <set>
#include <tuple>

#include "sim/random.h"
#include "tests/support/catch.h"

namespace headroom::test {

TEST_CASE("EventQueue orders events by time and phase and subject for any scheduling delay") {
  constexpr double kMaxDelaysMs[] = {1, 1e3, 1e5, 1e7, 3e8, 1e11};
  const sim::RandomStreams random;
  uint64_t draw_count = 0;
  const auto draw_below = [&](double limit) {
    return static_cast<int64_t>(random.draw_uniform(sim::RandomStreamId::kTest, 0, draw_count++) * limit);
  };
  sim::EventQueue queue;
  std::multiset<std::tuple<sim::Time, uint32_t, uint32_t>> expected;
  int mismatch_count = 0;
  for (int iteration = 0; iteration < 20'000 || !expected.empty(); ++iteration) {
    for (int64_t count = iteration < 20'000 ? draw_below(3.1) + (expected.empty() ? 1 : 0) : 0; count > 0;
         --count) {
      const sim::Event event{queue.now() + sim::Duration{draw_below(kMaxDelaysMs[draw_below(6)])},
                             static_cast<uint32_t>(draw_below(16)), static_cast<uint32_t>(draw_below(4e9))};
      queue.schedule(event);
      expected.emplace(event.time, event.phase, event.subject);
    }
    const sim::Event event = queue.pop_next(sim::kNever).value_or(sim::Event{});
    mismatch_count += std::tuple(event.time, event.phase, event.subject) == *expected.begin() ? 0 : 1;
    expected.erase(expected.begin());
  }
  CHECK(mismatch_count == 0);
  CHECK_FALSE(queue.pop_next(sim::kNever));
}

}  // namespace headroom::test
