#pragma once

#include <cstdint>
#include <optional>

namespace headroom::io::record {

// One reading of a cgroup's memory counters, which include its descendants.
struct MemorySample {
  int64_t anon_kib = 0, shmem_kib = 0, swap_kib = 0;
  int64_t cache_kib = 0;    // Page cache without `shmem_kib`.
  int64_t charged_kib = 0;  // All that the cgroup has in RAM, with page cache and kernel memory.
  int64_t peak_kib = 0;     // The maximum of `charged_kib` so far; 0 if the kernel has no such counter.

  // Cumulative counters that distinguish a spike from temporary page cache. 0 if they are missing.
  int64_t faulted_kib = 0;    // cgroup v2: an upper bound on the anonymous memory ever allocated.
  int64_t unfaulted_kib = 0;  // cgroup v1: the memory ever charged, less a page for each page fault.

  // The memory that cannot be reclaimed by dropping it.
  int64_t get_usage_kib() const { return anon_kib + shmem_kib + swap_kib; }
};

// Reads the cgroup with the descriptor `directory`. Returns nullopt if it has no readable memory.stat.
std::optional<MemorySample> read_memory_sample(int directory);

// Returns the usage that the peak counter shows between two samples, if it exceeds that of both.
std::optional<int64_t> infer_spike_kib(const MemorySample& previous, const MemorySample& current);

}  // namespace headroom::io::record
