#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "sim/assert.h"

namespace headroom::sim {

// A node of an AugmentedBTree: up to 16 entries, each with a key, values and a pointer. An entry stays in its
// storage cell and a permutation gives the key order, so every operation is branchless and of fixed length.
template <class Key, size_t kDimensions>
class alignas(16) BTreeNode {
 public:
  static constexpr int kCapacity = 16;
  static constexpr int32_t kNoValue = INT32_MIN;
  static constexpr Key kNoKey = ~Key{};

  using Values = std::array<int32_t, kDimensions>;
  struct Entry {
    Key key;
    Values values;
    void* target;
  };

  BTreeNode() {
    for (Column& column : values_) column.fill(Vector4{} + kNoValue);
    keys_.fill(kNoKey);
  }

  int size() const { return size_; }

  // `index` is the position in key order.
  void set_key(int index, Key key) { keys_[get_cell(index)] = key; }
  Key get_key(int index) const { return keys_[get_cell(index)]; }
  void* get_target(int index) const { return targets_[get_cell(index)]; }
  Values get_values(int index) const {
    const auto cell = static_cast<unsigned>(get_cell(index));
    Values result;
    for (size_t dimension = 0; dimension < kDimensions; ++dimension)
      result[dimension] = values_[dimension][cell / 4][cell % 4];
    return result;
  }
  Entry get_entry(int index) const { return {keys_[get_cell(index)], get_values(index), get_target(index)}; }

  int get_upper_bound(Key key) const {
    int greater_count = 0;
#pragma GCC unroll 16
    for (const Key& other : keys_) greater_count += key < other ? 1 : 0;
    return kCapacity - greater_count;
  }

  [[gnu::always_inline]] Values get_maxima() const {
    const auto get_max = [](Vector4 a, Vector4 b) { return a > b ? a : b; };
    Values maxima;
    for (size_t dimension = 0; dimension < kDimensions; ++dimension) {
      const Column& column = values_[dimension];
      Vector4 partial = get_max(get_max(column[0], column[1]), get_max(column[2], column[3]));
      partial = get_max(partial, Vector4{partial[2], partial[3], partial[0], partial[1]});
      maxima[dimension] = get_max(partial, Vector4{partial[1], partial[0], partial[3], partial[2]})[0];
    }
    return maxima;
  }

  // Bit `index` is set if all values of that entry are at least `minima`.
  uint32_t get_match_mask(Values minima) const {
    Vector4 result{};
    for (int block = 0; block < 4; ++block) {
      Vector4 bits = index_bits_[block];
      for (size_t dimension = 0; dimension < kDimensions; ++dimension)
        bits &= ~(values_[dimension][block] < minima[dimension]);
      result |= bits;
    }
    result |= Vector4{result[2], result[3], result[0], result[1]};
    return static_cast<uint32_t>((result | Vector4{result[1], result[0], result[3], result[2]})[0]);
  }

  void set_values(int index, Values values) {
    for (size_t dimension = 0; dimension < kDimensions; ++dimension)
      set_cell(values_[dimension], get_cell(index), values[dimension]);
  }

  void insert(int index, const Entry& entry) {
    HEADROOM_ASSERT(size_ < kCapacity && index <= size_);
    const int cell = get_cell(size_);
    const uint64_t moved = cells_ & mask_before(size_) & ~mask_before(index),
                   kept = cells_ & (mask_before(index) | mask_after(size_));
    cells_ = kept | moved << 4 | static_cast<uint64_t>(cell) << 4 * index;
    ++size_;
    for (Vector4& bits : index_bits_) bits += bits & -(1 << index);
    set_cell(index_bits_, cell, 1 << index);
    set_values(index, entry.values);
    keys_[cell] = entry.key;
    targets_[cell] = entry.target;
  }

  void erase(int index) {
    HEADROOM_ASSERT(index >= 0 && index < size_);
    const int cell = get_cell(index);
    for (Column& column : values_) set_cell(column, cell, kNoValue);
    keys_[cell] = kNoKey;
    for (Vector4& bits : index_bits_) bits = (bits & ((1 << index) - 1)) | (bits & -(2 << index)) >> 1;
    cells_ =
        (cells_ & mask_before(index)) | (cells_ & mask_after(index)) >> 4 | static_cast<uint64_t>(cell) << 60;
    --size_;
  }

  void move_tail(int from, BTreeNode& to) {
    for (; size_ > from; erase(from)) to.insert(to.size_, get_entry(from));
  }

 private:
  using Vector4 = int32_t __attribute__((vector_size(16)));
  using Column = std::array<Vector4, 4>;

  // Writes the whole vector, because a vector load after a scalar store defeats store forwarding.
  static void set_cell(Column& column, int cell, int32_t value) {
    static constexpr Vector4 kLaneMasks[] = {{-1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}, {0, 0, 0, -1}};
    Vector4& block = column[static_cast<unsigned>(cell) / 4];
    block ^= (block ^ value) & kLaneMasks[cell & 3];
  }
  static uint64_t mask_before(int index) { return (uint64_t{1} << 4 * index) - 1; }
  static uint64_t mask_after(int index) { return ~uint64_t{15} << 4 * index; }
  int get_cell(int index) const { return static_cast<int>(cells_ >> 4 * index & 15); }

  uint64_t cells_ = 0xFEDCBA9876543210;  // Four bits each: the used cells in key order, then the free ones.
  int size_ = 0;
  Column index_bits_{};  // By cell: 1 << index, or 0 if the cell is free.
  std::array<Column, kDimensions> values_;
  std::array<Key, kCapacity> keys_;
  std::array<void*, kCapacity> targets_{};
};

}  // namespace headroom::sim
