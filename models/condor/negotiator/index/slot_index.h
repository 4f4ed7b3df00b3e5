#pragma once

#include "models/condor/negotiator/index/rank_cache.h"

namespace headroom::condor {

inline std::array<int32_t, 2> to_tree_values(Resources size) {
  return {size.cpus, static_cast<int32_t>(size.memory.count)};
}

// The available slots in the negotiator's order. A change marks a slot stale; refresh() reindexes it.
class SlotIndex {
 public:
  SlotIndex(std::span<Slot> slots, RankCache& ranks, bool are_draining_slots_available);

  void mark_stale(Slot& slot) {
    if (!std::exchange(slot.index_entry.get_mutable().is_stale, true)) stale_slots_.push_back(&slot);
  }
  // The released resources stay hidden until the startd's next update.
  void on_resources_released(Slot& slot, Resources resources, Time now);
  // Slots with less memory than every request so far are not indexed.
  void on_memory_requested(Mib memory);
  void refresh(Time now);
  bool has_stale_slots() const { return !stale_slots_.empty(); }

  // Keeps a matched slot from being offered again until it is reindexed.
  void withdraw_slot(Slot& slot);

  template <class Visit>
  Slot* find(Resources min_size, const Visit& visit) const {
    return tree_.find(to_tree_values(min_size), visit);
  }
  int32_t get_max_cpus() const { return tree_.get_maxima()[0]; }
  Mib get_max_memory() const { return {tree_.get_maxima()[1]}; }
  Mib get_max_memory(int32_t min_cpus) {
    return min_cpus == 1               ? get_max_memory()
           : min_cpus > get_max_cpus() ? Mib{}
                                       : get_max_multicore_memory(min_cpus);
  }

  // False while the rank of some slot is not known, so that the order of find() is unreliable.
  bool is_sorted_by_pre_job_rank() const { return unknown_pre_job_count_ == 0; }
  bool is_sorted_by_post_job_rank() const { return unknown_post_job_count_ == 0; }

  double get_free_weight() const { return free_weight_; }
  int64_t get_unavailable_cores() const { return unavailable_cores_; }  // Draining, or in the Owner state.
  int64_t count_available_cores(int32_t min_slot_cpus) const;

  // A journal of the slots inserted in or erased from the tree. Starts it if needed, and returns its end.
  uint64_t get_journal_end() { return is_journal_enabled_ = true, journal_start_ + journal_.size(); }
  // Returns nullopt if the entries from `position` on have been discarded.
  std::optional<std::span<Slot* const>> read_journal(uint64_t position) const;

  // Checks the tree and the totals against the slots' entries, and those against the slots.
  void check_invariants() const;

 private:
  Mib get_max_multicore_memory(int32_t min_cpus);
  void erase_from_tree(Slot& slot);
  void update_totals(const SlotIndexEntry& entry, int sign);
  void append_to_journal(Slot& slot);

  std::span<Slot> slots_;
  RankCache& ranks_;
  bool are_draining_slots_available_, is_journal_enabled_ = false;
  sim::AugmentedBTree<SlotSortKey, Slot, 2> tree_;
  std::vector<Slot*> stale_slots_;
  std::vector<std::pair<int32_t, Mib>> max_memory_cache_;  // By minimum CPU count.
  std::vector<int64_t> available_cores_by_slot_cpus_;
  int64_t available_cores_ = 0, unavailable_cores_ = 0, unknown_pre_job_count_ = 0,
          unknown_post_job_count_ = 0;
  double free_weight_ = 0;
  Mib min_indexed_memory_ = Mib::unlimited();
  std::vector<Slot*> journal_;
  uint64_t journal_start_ = 0;
};

}  // namespace headroom::condor
