#pragma once

#include "sim/random.h"

namespace headroom::workload {

// One independent substream per random choice in workload generation.
// clang-format off
enum class RandomSubstream : uint64_t {
  kBlock, kJobOfBurst, kExtraBurst, kExtraTime, kTruePeak, kTrueRuntime, kNeighbour, kHazard, kCurveTemplate,
  kHasSpike, kSpikeVariant, kSpikePosition, kInterarrival, kRuntime, kMemory, kFinalSpike, kLeak,
};
// clang-format on

// Returns a value in [0, 1).
inline double draw_uniform(const sim::RandomStreams& random, RandomSubstream substream, uint64_t entity_id,
                           uint32_t index = 0) {
  return random.draw_uniform(sim::RandomStreamId::kResample, entity_id,
                             static_cast<uint64_t>(substream) << 32 | index);
}

// Returns an index in [0, `choice_count`).
inline size_t draw_index(const sim::RandomStreams& random, RandomSubstream substream, size_t choice_count,
                         uint64_t entity_id, uint32_t index = 0) {
  return static_cast<size_t>(draw_uniform(random, substream, entity_id, index) *
                             static_cast<double>(choice_count));
}

}  // namespace headroom::workload
