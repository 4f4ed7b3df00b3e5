#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace headroom::workload {

// An array with a tree of block maxima, for range-maximum queries and threshold searches in O(log n).
class RangeMaxArray {
 public:
  RangeMaxArray() = default;
  explicit RangeMaxArray(std::vector<uint32_t> values);

  size_t size() const { return size_; }
  uint32_t operator[](size_t step) const { return levels_[step]; }
  const uint32_t* data() const { return levels_.data(); }
  uint32_t get_peak() const { return peak_; }

  // Returns the maximum over [`first`, `last`].
  uint32_t get_max(size_t first, size_t last) const;

  // Returns the maximum over a superset of [`first`, `last`], at most three times as long. Branch-free, and
  // reads one cache line.
  uint32_t get_upper_bound(size_t first, size_t last) const {
    const size_t height = (std::bit_width((last - first) | 1) - 1) / kFanOutBits;
    first >>= height * kFanOutBits;
    last >>= height * kFanOutBits;
    return std::max(get_block_max(get_level(height), first, last), get_level(height)[last]);
  }

  // Returns the first index >= `first` whose value exceeds `threshold`, or size().
  size_t find_first_above(size_t first, uint32_t threshold) const;

 private:
  static constexpr size_t kFanOutBits = 2, kFanOut = 1 << kFanOutBits;

  static uint32_t get_block_max(const uint32_t* values, size_t first, size_t last) {
    uint32_t max_value = values[first];
    for (size_t offset = 1; offset < kFanOut; ++offset)
      max_value = std::max(max_value, values[std::min(first + offset, last)]);
    return max_value;
  }
  size_t get_level_size(size_t height) const { return ((size_t{size_} - 1) >> height * kFanOutBits) + 1; }
  // The total size of the lower levels, padded for rounding.
  size_t get_level_offset(size_t height) const {
    return (size_ - (size_t{size_} >> height * kFanOutBits)) * kFanOut / (kFanOut - 1) + 2 * height;
  }
  const uint32_t* get_level(size_t height) const { return levels_.data() + get_level_offset(height); }

  uint32_t peak_ = 0, size_ = 0;
  std::vector<uint32_t> levels_;  // The values, then each level of maxima.
};

}  // namespace headroom::workload
