#pragma once

#include <cstdint>

namespace headroom::sim {

enum class RandomStreamId : uint32_t { kGiveUp, kExpression, kDrainOrder, kResample, kLoad, kTest };

// Counter-based generator: a draw depends only on `seed`, `replication`, `stream_id`, `entity_id` and
// `index`, not on event order. All policies therefore use common random numbers, with any thread count.
struct RandomStreams {
  uint64_t seed = 1;
  uint64_t replication = 1;

  // Returns a value in [0, 1).
  double draw_uniform(RandomStreamId stream_id, uint64_t entity_id, uint64_t index = 0) const;
};

}  // namespace headroom::sim
