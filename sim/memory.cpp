#include "sim/memory.h"

#include <sys/mman.h>

#include <memory>

namespace headroom::sim {

// The result of madvise() is ignored, since the hint affects only performance.
void advise_huge_pages(void* block, size_t bytes) {
  if (std::align(kHugePageBytes, kHugePageBytes, block, bytes))
    madvise(block, bytes / kHugePageBytes * kHugePageBytes, MADV_HUGEPAGE);
}

void prefault_pages(void* block, size_t bytes) {
  constexpr size_t kPageBytes = 4096;
  constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE (Linux 5.14), undefined in older headers.
  if (std::align(kPageBytes, kPageBytes, block, bytes)) madvise(block, bytes, kPopulateWrite);
}

}  // namespace headroom::sim
