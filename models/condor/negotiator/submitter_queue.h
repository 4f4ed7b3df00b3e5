#pragma once

#include <span>
#include <vector>

#include "models/condor/state/submitter.h"

namespace headroom::condor {

// A submitter with idle jobs, as of the start of a cycle.
struct SubmitterEntry {
  double priority = 0;
  Submitter* submitter = nullptr;
  MemoryByCpuCount min_memory;
};

// Yields submitters in priority order. In a full pool the first few take all free resources, so this is a
// tournament tree: it sorts only the submitters that are popped, and removes in bulk those whose jobs cannot
// fit. With hundreds of submitters, the tree holds one batch of the best priorities at a time.
class SubmitterQueue {
 public:
  void reset(std::span<const SubmitterEntry> entries, MemoryByCpuCount max_offer);

  // The best remaining submitter with a job that fits `max_offer`, or null. `max_offer` must never increase.
  const SubmitterEntry* pop_next(MemoryByCpuCount max_offer);

 private:
  __extension__ using Key = unsigned __int128;  // Priority, Submitter::id and leaf index.
  static constexpr Key kRemoved = ~Key{0};

  const SubmitterEntry* pop_from_batch(MemoryByCpuCount max_offer);
  void load_next_batch(MemoryByCpuCount max_offer);
  void build_tree();
  void remove_unmatchable(MemoryByCpuCount max_offer);
  void update_node(size_t node) { tree_[node] = tree_[2 * node + (tree_[2 * node + 1] < tree_[2 * node])]; }

  std::span<const SubmitterEntry> entries_;
  double batch_max_priority_ = 0;
  size_t sample_size_ = 0;
  std::vector<const SubmitterEntry*> leaves_;
  std::vector<Key> tree_;  // An implicit binary tree of minima, with its root at index 1.
  size_t size_ = 0, skipped_count_ = 0;
  MemoryByCpuCount min_memory_;
};

}  // namespace headroom::condor
