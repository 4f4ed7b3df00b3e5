#pragma once

#include <cstddef>
#include <new>

namespace headroom::sim {

constexpr size_t kCacheLineBytes = 64, kHugePageBytes = 2 << 20;

// Prefetches every cache line of `object`, so that the misses overlap. `object` may be null.
template <class T>
void prefetch(const T* object, size_t bytes = sizeof(T)) {
  // Uses integer arithmetic, since arithmetic on a null pointer is undefined.
  const auto get_address = [&](size_t offset) {
    return reinterpret_cast<void*>(reinterpret_cast<size_t>(object) + offset);
  };
  for (size_t offset = 0; offset < bytes; offset += kCacheLineBytes) __builtin_prefetch(get_address(offset));
  if (alignof(T) < kCacheLineBytes) __builtin_prefetch(get_address(bytes - 1));
  asm volatile("");  // GCC drops calls to a function that only prefetches.
}

void advise_huge_pages(void* block, size_t bytes);

// Aligns large blocks to huge pages, for objects that are accessed in random order.
template <class T>
struct HugePageAllocator {
  using value_type = T;

  static std::align_val_t get_alignment(size_t count) {
    return std::align_val_t{count * sizeof(T) < kHugePageBytes ? alignof(T) : kHugePageBytes};
  }
  T* allocate(size_t count) {
    void* block = operator new(count * sizeof(T), get_alignment(count));
    advise_huge_pages(block, count * sizeof(T));
    return static_cast<T*>(block);
  }
  void deallocate(T* block, size_t count) { operator delete(block, get_alignment(count)); }
  bool operator==(const HugePageAllocator&) const = default;
};

void prefault_pages(void* block, size_t bytes);

// Appends to a reserved `list` and prefaults its pages in batches, which is cheaper than one page fault each.
// Huge pages are not used because a virtual machine's host allocates them slowly.
template <class List>
auto& append_prefaulted(List& list) {
  constexpr size_t kBatchSize = 8192;
  if (list.size() % kBatchSize == 0 && list.capacity() - list.size() >= kBatchSize)
    prefault_pages(list.data() + list.size(), kBatchSize * sizeof(*list.data()));
  return list.emplace_back();
}

}  // namespace headroom::sim
