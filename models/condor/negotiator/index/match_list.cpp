#include "models/condor/negotiator/index/match_list.h"

namespace headroom::condor {

bool MatchList::is_valid(const Slot& slot) const {
  const Entry& entry = entries_[slot.id];
  return entry.node_version == slot.node->version && evaluator_.state.now() <= entry.valid_until;
}

size_t MatchList::count_expired(uint64_t cycle) const {
  if (cycle == last_cycle_) return 0;
  return std::ranges::count_if(expiring_slots_, [&](const Slot* slot) { return !is_valid(*slot); });
}

void MatchList::update(const QueuedJob& job, std::span<Slot* const> changed_slots, uint64_t cycle) {
  ++update_count_;
  const bool is_new_cycle = std::exchange(last_cycle_, cycle) != cycle;
  if (is_new_cycle) {
    for (Slot* slot : std::exchange(expiring_slots_, {})) {
      entries_[slot->id].has_expiry = is_valid(*slot);
      is_valid(*slot) ? expiring_slots_.push_back(slot) : reindex_slot(job, *slot);
    }
  }
  for (Slot* slot : changed_slots) {
    reindex_slot(job, *slot);
    if (is_new_cycle || expiring_slots_.empty()) continue;
    // Starting a job changes the ads of the node's other slots.
    for (Slot& sibling : slot->node->get_slots())
      if (entries_[sibling.id].has_expiry) reindex_slot(job, sibling);
  }
}

void MatchList::reindex_slot(const QueuedJob& job, Slot& slot) {
  Entry& entry = entries_[slot.id];
  if (std::exchange(entry.last_update, update_count_) == update_count_) return;
  erase_slot(slot);
  if (!slot.index_entry->is_in_tree) return;
  MatchRanks ranks;
  if (!slot.node->draining) {
    const SlotAd partial(evaluator_, slot,
                         SlotAd::Partial{.is_node_known = true, .is_free_size_known = true});
    if (!matcher_.may_ever_match(job, partial)) return;
    ranks = ranks_.evaluate_match_ranks(job, partial, evaluator_.get_entire_future());
  }
  const Time now = evaluator_.state.now();
  for (const TimeInterval& interval :
       {TimeInterval::over(now, now + std::chrono::hours(1)), TimeInterval::at(now)}) {
    if (ranks.are_known) break;
    ranks = ranks_.evaluate_match_ranks(job, SlotAd(evaluator_, slot, interval), interval);
    set_expiry(slot, interval.to);
  }
  entry.key = {to_descending_key<uint64_t>(ranks.pre_job), to_descending_key<uint64_t>(ranks.job),
               uint64_t{to_descending_key<uint32_t>(ranks.post_job)} << 32 | slot.id};
  entry.is_in_tree = true;
  tree_.insert(entry.key, to_tree_values(slot.index_entry->free), &slot);
}

bool MatchList::match_or_erase(const QueuedJob& job, Slot& slot) {
  if (matcher_.is_match(job, slot)) return true;
  erase_slot(slot);
  set_expiry(slot, std::max(evaluator_.state.now(), slot.rejection->valid_until));
  return false;
}

void MatchList::erase_slot(const Slot& slot) {
  if (Entry& entry = entries_[slot.id]; std::exchange(entry.is_in_tree, false)) tree_.erase(entry.key);
}

void MatchList::set_expiry(Slot& slot, Time valid_until) {
  Entry& entry = entries_[slot.id];
  entry.valid_until = valid_until;
  entry.node_version = slot.node->version;
  if (!std::exchange(entry.has_expiry, true)) expiring_slots_.push_back(&slot);
}

}  // namespace headroom::condor
