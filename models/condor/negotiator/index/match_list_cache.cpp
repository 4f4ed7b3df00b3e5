#include "models/condor/negotiator/index/match_list_cache.h"

namespace headroom::condor {

// When the cache is full, evicts the least recently updated list.
MatchListCache::Entry& MatchListCache::allocate_entry(MatchListUsage& usage) {
  constexpr size_t kMaxListCount = 512, kMaxTotalSlotCount = 2'000'000;
  if (entries_.size() < kMaxListCount &&
      entries_.size() * evaluator_.state.slots.size() < kMaxTotalSlotCount) {
    usage.list_index = static_cast<int32_t>(entries_.size());
    return entries_.emplace_back(&usage);
  }
  Entry& oldest = *std::ranges::min_element(entries_, {}, &Entry::journal_position);
  std::swap(usage.list_index, std::exchange(oldest.owner, &usage)->list_index);
  return oldest;
}

MatchList* MatchListCache::update_if_cheaper(const QueuedJob& job, AutoCluster& autocluster, uint64_t cycle) {
  MatchListUsage& usage = autocluster.match_list.get_mutable();
  Entry* entry = usage.list_index < 0 ? nullptr : &entries_[usage.list_index];
  const auto changed_slots = entry ? slots_.read_journal(entry->journal_position) : std::nullopt;
  const size_t update_size = changed_slots ? changed_slots->size() + entry->list->count_expired(cycle)
                                           : evaluator_.state.slots.size();
  usage.cost_without_list += usage.last_search_cost;
  if (usage.cost_without_list < update_size * kIndexingCost || evaluator_.state.timers.is_every_tick())
    return nullptr;
  usage.cost_without_list = 0;
  if (changed_slots) {
    entry->list->update(job, *changed_slots, cycle);
  } else {
    std::vector<Slot*> all_slots;
    slots_.find({}, [&](Slot& slot) { return all_slots.push_back(&slot), false; });
    if (!entry) entry = &allocate_entry(usage);
    entry->list.emplace(evaluator_, matcher_, ranks_).update(job, all_slots, cycle);
  }
  entry->journal_position = slots_.get_journal_end();
  return &*entry->list;
}

}  // namespace headroom::condor
