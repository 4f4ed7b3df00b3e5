#pragma once

#include <string>
#include <vector>

#include "sim/random.h"

namespace headroom::test {

// A sequential random number generator with platform-independent output.
class TestRng {
 public:
  explicit TestRng(uint64_t seed = 1) : streams_{seed} {}

  int draw_below(int limit) {
    return static_cast<int>(streams_.draw_uniform(sim::RandomStreamId::kTest, 0, draw_count_++) * limit);
  }
  int draw_between(int min_value, int max_value) { return min_value + draw_below(max_value - min_value + 1); }
  bool draw_one_in(int count) { return draw_below(count) == 0; }
  template <class T>
  T draw_choice(const std::vector<T>& choices) {
    return choices[draw_below(static_cast<int>(choices.size()))];
  }
  std::string draw_string(const std::vector<std::string>& choices) { return draw_choice(choices); }

 private:
  sim::RandomStreams streams_;
  uint64_t draw_count_ = 0;
};

}  // namespace headroom::test
