#include "models/condor/negotiator/submitter_queue.h"

namespace headroom::condor {
namespace {

constexpr size_t kFirstBatchSize = 20, kBatchGrowthFactor = 3, kMinSampleSize = 8;

// Returns 1 or 0 for branchless counting, because a branch on it would often be mispredicted.
size_t may_fit(MemoryByCpuCount minimum, MemoryByCpuCount max_offer) {
  return size_t{minimum.single_core_mib <= max_offer.single_core_mib} |
         size_t{minimum.multicore_mib <= max_offer.multicore_mib};
}

}  // namespace

void SubmitterQueue::reset(std::span<const SubmitterEntry> entries, MemoryByCpuCount max_offer) {
  if (leaves_.size() < entries.size()) {
    leaves_.resize(entries.size());
    tree_.resize(2 * entries.size());
  }
  entries_ = entries;
  batch_max_priority_ = 0;
  sample_size_ = entries.size() / kFirstBatchSize;
  load_next_batch(max_offer);
}

// The minimum of a 1-in-N sample is approximately the Nth smallest priority.
void SubmitterQueue::load_next_batch(MemoryByCpuCount max_offer) {
  const double previous_max = batch_max_priority_;
  const auto is_pending = [&](const SubmitterEntry& entry) {
    return may_fit(entry.min_memory, max_offer) & size_t{entry.priority > previous_max};
  };
  double max_priority = HUGE_VAL;
  if (sample_size_ >= kMinSampleSize)
    for (const SubmitterEntry& entry : entries_.first(sample_size_))
      if (is_pending(entry) != 0) max_priority = std::min(max_priority, entry.priority);
  size_t count = 0;
  for (const SubmitterEntry& entry : entries_) {
    if (entry.priority > max_priority) continue;
    leaves_[count] = &entry;
    count += is_pending(entry);
  }
  batch_max_priority_ = max_priority;
  sample_size_ /= kBatchGrowthFactor;
  size_ = count;
  build_tree();
}

void SubmitterQueue::build_tree() {
  const size_t size = size_;
  MemoryByCpuCount minimum;
  for (size_t leaf = 0; leaf < size; ++leaf) {
    const SubmitterEntry& entry = *leaves_[leaf];
    // Positive doubles sort like their bit patterns.
    tree_[size + leaf] =
        Key{std::bit_cast<uint64_t>(entry.priority)} << 64 | Key{uint64_t{entry.submitter->id} << 32 | leaf};
    minimum = {std::min(minimum.single_core_mib, entry.min_memory.single_core_mib),
               std::min(minimum.multicore_mib, entry.min_memory.multicore_mib)};
  }
  for (size_t node = size; node-- > 1;) update_node(node);
  min_memory_ = minimum;
  skipped_count_ = 0;
}

void SubmitterQueue::remove_unmatchable(MemoryByCpuCount max_offer) {
  size_t count = 0;
  for (size_t leaf = 0, size = size_; leaf < size; ++leaf) {
    const size_t is_kept =
        size_t{tree_[size + leaf] != kRemoved} & may_fit(leaves_[leaf]->min_memory, max_offer);
    leaves_[count] = leaves_[leaf];
    count += is_kept;
  }
  size_ = count;
  build_tree();
}

const SubmitterEntry* SubmitterQueue::pop_next(MemoryByCpuCount max_offer) {
  for (;; load_next_batch(max_offer))
    if (const SubmitterEntry* found = pop_from_batch(max_offer); found || batch_max_priority_ == HUGE_VAL)
      return found;
}

const SubmitterEntry* SubmitterQueue::pop_from_batch(MemoryByCpuCount max_offer) {
  while (size_ > 0 && may_fit(min_memory_, max_offer) != 0 && tree_[1] != kRemoved) {
    const auto leaf = static_cast<uint32_t>(tree_[1]);
    tree_[size_ + leaf] = kRemoved;
    for (size_t node = (size_ + leaf) / 2; node > 0; node /= 2) update_node(node);
    if (may_fit(leaves_[leaf]->min_memory, max_offer) != 0) return leaves_[leaf];
    if (++skipped_count_ > size_ / 16) remove_unmatchable(max_offer);
  }
  return nullptr;
}

}  // namespace headroom::condor
