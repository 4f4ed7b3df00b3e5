#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sim/assert.h"
#include "sim/memory.h"

namespace headroom::sim {

// Objects with stable addresses and dense ids, reused so that memory usage is proportional to the peak number
// in use. A reused object keeps its previous contents; `T::id`, if it exists, is set once. Only the first
// `kHotBytes` of an object are prefetched.
template <class T, size_t kHotBytes = sizeof(T)>
class ObjectPool {
 public:
  T& acquire() {
    if (free_.empty()) return create_object();
    T& object = *free_.back();
    free_.pop_back();
    if (!free_.empty()) prefetch(free_.back(), kHotBytes);
    return object;
  }
  void release(T& object) {
    HEADROOM_ASSERT(!empty());
    free_.push_back(&object);
  }

  T& operator[](uint32_t id) const {
    HEADROOM_ASSERT(id < capacity_);
    return chunks_[id / kChunkSize][id % kChunkSize];
  }
  uint32_t capacity() const { return capacity_; }
  uint32_t size() const { return capacity_ - static_cast<uint32_t>(free_.size()); }
  bool empty() const { return size() == 0; }

 private:
  static constexpr size_t kChunkSize = 128, kMaxSmallSlabObjects = 1024,
                          kLargeSlabSize = (32 << 20) / sizeof(T) / kChunkSize * kChunkSize;

  T& create_object() {
    if (capacity_ == reserved_) {
      const size_t count = reserved_ < kMaxSmallSlabObjects ? kChunkSize : kLargeSlabSize;
      slabs_.emplace_back().reserve(count);
      reserved_ += count;
    }
    T& object = slabs_.back().emplace_back();
    if (capacity_ % kChunkSize == 0) chunks_.push_back(&object);
    if constexpr (requires { object.id; }) object.id = capacity_;
    ++capacity_;
    return object;
  }

  std::vector<std::vector<T, HugePageAllocator<T>>> slabs_;
  std::vector<T*> chunks_, free_;
  size_t reserved_ = 0;
  uint32_t capacity_ = 0;
};

}  // namespace headroom::sim
