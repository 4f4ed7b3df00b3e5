#include "sim/random.h"

#include <Random123/philox.h>

namespace headroom::sim {

double RandomStreams::draw_uniform(RandomStreamId stream_id, uint64_t entity_id, uint64_t index) const {
  const auto bits =
      r123::Philox4x64()({{static_cast<uint64_t>(stream_id), entity_id, index, 0}}, {{seed, replication}});
  return static_cast<double>(bits[0] >> 11) * 0x1p-53;
}

}  // namespace headroom::sim
