#pragma once

#include <deque>
#include <optional>

#include "models/condor/negotiator/index/match_list.h"

namespace headroom::condor {

// Keeps a MatchList for each AutoCluster whose searches of the SlotIndex are expensive, because slots reject
// it or its ranks reorder them. A list is updated only when searching without it has cost as much as the
// update.
class MatchListCache {
 public:
  // Approximate relative costs per slot.
  static constexpr uint32_t kRejectionCost = 1, kRankingCost = 20, kIndexingCost = 50;

  MatchListCache(AdEvaluator& evaluator, Matcher& matcher, RankCache& ranks, SlotIndex& slots)
      : evaluator_(evaluator), matcher_(matcher), ranks_(ranks), slots_(slots) {}

  // Returns null if searching the SlotIndex is cheaper.
  MatchList* find_list(const QueuedJob& job, AutoCluster& autocluster, uint64_t cycle) {
    return autocluster.match_list->last_search_cost > 2 * kIndexingCost
               ? update_if_cheaper(job, autocluster, cycle)
               : nullptr;
  }
  static void record_search_cost(AutoCluster& autocluster, uint64_t cost) {
    autocluster.match_list.get_mutable().last_search_cost = cost;
  }

 private:
  struct Entry {
    explicit Entry(MatchListUsage* list_owner) : owner(list_owner) {}

    MatchListUsage* owner;
    uint64_t journal_position = 0;
    std::optional<MatchList> list;
  };

  MatchList* update_if_cheaper(const QueuedJob& job, AutoCluster& autocluster, uint64_t cycle);
  Entry& allocate_entry(MatchListUsage& usage);

  AdEvaluator& evaluator_;
  Matcher& matcher_;
  RankCache& ranks_;
  SlotIndex& slots_;
  std::deque<Entry> entries_;
};

}  // namespace headroom::condor
