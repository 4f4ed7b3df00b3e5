#pragma once

#include "models/condor/ads/matcher.h"
#include "models/condor/negotiator/index/slot_index.h"

namespace headroom::condor {

// The indexed slots that may match one AutoCluster, best first. Any of its jobs can be passed as `job`.
class MatchList {
 public:
  MatchList(AdEvaluator& evaluator, Matcher& matcher, RankCache& ranks)
      : evaluator_(evaluator), matcher_(matcher), ranks_(ranks), entries_(evaluator.state.slots.size()) {}

  // Reindexes `changed_slots` and, once per cycle, the slots whose rank or rejection has expired.
  void update(const QueuedJob& job, std::span<Slot* const> changed_slots, uint64_t cycle);
  size_t count_expired(uint64_t cycle) const;

  // The best slot that satisfies `filter` and matches the job.
  template <class Filter>
  Slot* find_best(const QueuedJob& job, const Filter& filter) {
    while (Slot* slot = tree_.find(to_tree_values(job.get_demand()), filter))
      if (match_or_erase(job, *slot)) return slot;
    return nullptr;
  }

 private:
  struct SortKey {
    uint64_t pre_job = 0, job = 0, post_job_and_id = 0;

    auto operator<=>(const SortKey&) const = default;
    constexpr SortKey operator~() const { return {~pre_job, ~job, ~post_job_and_id}; }
  };
  struct Entry {
    SortKey key;
    uint64_t last_update = 0;
    bool is_in_tree = false, has_expiry = false;

    // An entry with an expiry is valid through `valid_until`, unless its node changes.
    Time valid_until{};
    uint64_t node_version = 0;
  };

  bool match_or_erase(const QueuedJob& job, Slot& slot);
  void reindex_slot(const QueuedJob& job, Slot& slot);
  void erase_slot(const Slot& slot);
  void set_expiry(Slot& slot, Time valid_until);
  bool is_valid(const Slot& slot) const;

  AdEvaluator& evaluator_;
  Matcher& matcher_;
  RankCache& ranks_;
  sim::AugmentedBTree<SortKey, Slot, 2> tree_;
  std::vector<Entry> entries_;  // By Slot::id.
  std::vector<Slot*> expiring_slots_;
  uint64_t update_count_ = 0, last_cycle_ = 0;
};

}  // namespace headroom::condor
