#include "models/workload/range_max_array.h"

#include "sim/assert.h"

namespace headroom::workload {

RangeMaxArray::RangeMaxArray(std::vector<uint32_t> values)
    : size_(static_cast<uint32_t>(values.size())), levels_(std::move(values)) {
  size_t top = 0;
  while (get_level_size(top) > 1) ++top;
  levels_.reserve(get_level_offset(top) + 1);
  levels_.resize(get_level_offset(top) + 1);
  for (size_t height = 0; height < top; ++height)
    for (size_t block = 0; block < get_level_size(height + 1); ++block)
      levels_[get_level_offset(height + 1) + block] =
          get_block_max(get_level(height), block * kFanOut, get_level_size(height) - 1);
  peak_ = levels_.back();
}

// Reads both end blocks at each level. Overlap does not change the maximum, and allowing it avoids branches.
uint32_t RangeMaxArray::get_max(size_t first, size_t last) const {
  HEADROOM_ASSERT(first <= last && last < size());
  uint32_t max_value = 0;
  for (size_t height = 0;; ++height) {
    const size_t length = last - first;
    max_value = std::max({max_value, get_block_max(get_level(height), first, last),
                          get_block_max(get_level(height), last - std::min(length, kFanOut - 1), last)});
    if (length < 2 * kFanOut) return max_value;
    first = (first + kFanOut - 1) / kFanOut;
    last = (last + 1) / kFanOut - 1;
  }
}

size_t RangeMaxArray::find_first_above(size_t first, uint32_t threshold) const {
  if (peak_ <= threshold) return size();
  const auto find_in_block = [&](size_t height, size_t index) {
    const size_t last = std::min(index | (kFanOut - 1), get_level_size(height) - 1);
    size_t skipped_count = 0;
    for (size_t offset = 0, all_below = 1; offset < kFanOut; ++offset)
      skipped_count += all_below &= get_level(height)[std::min(index + offset, last)] <= threshold ? 1 : 0;
    return index + skipped_count;
  };
  // Ascend until a block contains a value above `threshold`, then descend into it.
  size_t height = 0, index = first;
  for (; index < get_level_size(height) && find_in_block(height, index) == index + kFanOut; ++height)
    index = index / kFanOut + 1;
  if (index >= get_level_size(height)) return size();
  for (index = find_in_block(height, index); height > 0;) index = find_in_block(--height, index * kFanOut);
  return index;
}

}  // namespace headroom::workload
