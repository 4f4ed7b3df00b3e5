#include "models/condor/negotiator/index/slot_index.h"

namespace headroom::condor {
namespace {

constexpr int32_t kMaxHistogramCpus = 4096;

// The startd batches changes for this long before it updates the collector.
constexpr Duration kCollectorUpdateDelay = std::chrono::seconds(1);

}  // namespace

SlotIndex::SlotIndex(std::span<Slot> slots, RankCache& ranks, bool are_draining_slots_available)
    : slots_(slots),
      ranks_(ranks),
      are_draining_slots_available_(are_draining_slots_available),
      available_cores_by_slot_cpus_(kMaxHistogramCpus + 1) {}

void SlotIndex::on_memory_requested(Mib memory) {
  if (memory >= min_indexed_memory_) return;
  // Lowering by at least 10% keeps a series of decreasing requests from reindexing every slot each time.
  min_indexed_memory_ = std::min(memory, min_indexed_memory_ * 9 / 10);
  for (Slot& slot : slots_) mark_stale(slot);
}

void SlotIndex::on_resources_released(Slot& slot, Resources resources, Time now) {
  SlotIndexEntry& entry = slot.index_entry.get_mutable();
  if (entry.announce_time < now) {
    entry.unannounced = {};
    entry.announce_time = now + kCollectorUpdateDelay;
  }
  entry.unannounced = entry.unannounced + resources;
  mark_stale(slot);
}

void SlotIndex::withdraw_slot(Slot& slot) {
  HEADROOM_ASSERT(slot.index_entry->is_in_tree);
  erase_from_tree(slot);
  if (is_journal_enabled_) append_to_journal(slot);
}

void SlotIndex::erase_from_tree(Slot& slot) {
  tree_.erase(slot.index_entry->sort_key);
  slot.index_entry.get_mutable().is_in_tree = false;
  std::erase_if(max_memory_cache_,
                [&](const auto& cached) { return cached.second == slot.index_entry->free.memory; });
}

void SlotIndex::update_totals(const SlotIndexEntry& entry, int sign) {
  const int64_t cores = sign * entry.free.cpus;
  (entry.is_available ? available_cores_ : unavailable_cores_) += cores;
  if (entry.is_available)
    available_cores_by_slot_cpus_[std::min(entry.free.cpus, kMaxHistogramCpus)] += cores;
  free_weight_ += sign * entry.weight;
  unknown_pre_job_count_ += entry.is_pre_job_rank_known ? 0 : sign;
  unknown_post_job_count_ += entry.is_post_job_rank_known ? 0 : sign;
}

void SlotIndex::refresh(Time now) {
  max_memory_cache_.clear();
  size_t still_stale_count = 0;
  for (Slot* slot : stale_slots_) {
    SlotIndexEntry& entry = slot->index_entry.get_mutable();
    const bool was_in_tree = entry.is_in_tree;
    if (was_in_tree) erase_from_tree(*slot);
    update_totals(entry, -1);
    entry.is_stale = entry.announce_time >= now;
    entry.free = slot->free;
    if (entry.is_stale)
      entry.free = {std::max(0, slot->free.cpus - entry.unannounced.cpus),
                    std::max(Mib{}, slot->free.memory - entry.unannounced.memory)};
    entry.is_available = !slot->is_in_owner_state && (!slot->node->draining || are_draining_slots_available_);
    const bool is_usable = entry.free.cpus > 0 && entry.free.memory > Mib{};
    entry.is_in_tree = is_usable && entry.is_available && entry.free.memory >= min_indexed_memory_;
    const bool needs_ranks = entry.is_in_tree || (is_usable && !is_weighted_by_cpus(*slot->config));
    // Initialized, not assigned: copying a struct whose fields were just stored defeats store forwarding.
    const SlotRanks ranks = needs_ranks ? ranks_.get_ranks(*slot)
                                        : SlotRanks{.weight = is_usable ? slot->free.cpus : 0.0,
                                                    .is_pre_job_known = true,
                                                    .is_post_job_known = true};
    entry.pre_job_rank = ranks.pre_job;
    entry.sort_key = ranks.get_sort_key(slot->id);
    entry.weight = ranks.weight;
    entry.is_pre_job_rank_known = ranks.is_pre_job_known;
    entry.is_post_job_rank_known = ranks.is_post_job_known;
    if (entry.is_in_tree) tree_.insert(entry.sort_key, to_tree_values(entry.free), slot);
    if (is_journal_enabled_ && (was_in_tree || entry.is_in_tree)) append_to_journal(*slot);
    update_totals(entry, 1);
    if (entry.is_stale) stale_slots_[still_stale_count++] = slot;
  }
  stale_slots_.resize(still_stale_count);
}

Mib SlotIndex::get_max_multicore_memory(int32_t min_cpus) {
  for (const auto& [cpus, memory] : max_memory_cache_)
    if (cpus == min_cpus) return memory;
  return max_memory_cache_.emplace_back(min_cpus, Mib{tree_.find_max_second_value({min_cpus, 0})}).second;
}

int64_t SlotIndex::count_available_cores(int32_t min_slot_cpus) const {
  int64_t cores = available_cores_;
  for (int32_t cpus = 1; cpus < std::min(min_slot_cpus, kMaxHistogramCpus); ++cpus)
    cores -= available_cores_by_slot_cpus_[cpus];
  return cores;
}

// A reader that lags by more than the number of slots is faster to rebuild, so older entries are discarded.
void SlotIndex::append_to_journal(Slot& slot) {
  if (journal_.size() == 2 * slots_.size()) {
    journal_.erase(journal_.begin(), journal_.begin() + std::ssize(slots_));
    journal_start_ += slots_.size();
  }
  journal_.push_back(&slot);
}

std::optional<std::span<Slot* const>> SlotIndex::read_journal(uint64_t position) const {
  if (position < journal_start_) return std::nullopt;
  return std::span(journal_).subspan(position - journal_start_);
}

void SlotIndex::check_invariants() const {
  int64_t cores = 0;
  size_t stale_count = 0, in_tree_count = 0, visited_count = 0;
  for (const Slot& slot : slots_) {
    HEADROOM_CHECK(slot.index_entry->is_stale || slot.index_entry->free == slot.free);
    cores += slot.index_entry->free.cpus;
    stale_count += slot.index_entry->is_stale ? 1 : 0;
    in_tree_count += slot.index_entry->is_in_tree ? 1 : 0;
  }
  find({}, [&](const Slot& slot) {
    HEADROOM_CHECK(slot.index_entry->is_in_tree &&
                   Resources{get_max_cpus(), get_max_memory()}.can_fit(slot.index_entry->free));
    return ++visited_count, false;
  });
  HEADROOM_CHECK(visited_count == in_tree_count && stale_count == stale_slots_.size());
  HEADROOM_CHECK(cores == available_cores_ + unavailable_cores_);
}

}  // namespace headroom::condor
