#pragma once

#include "models/condor/negotiator/index/claim_group.h"

namespace headroom::condor {

// The claims that a job may preempt, as ClaimGroups in the negotiator's order.
class PreemptibleClaims {
 public:
  PreemptibleClaims(const NegotiatorPolicy& policy, const ClaimPool& claims, RankCache& ranks);

  bool is_enabled() const { return preempts_by_rank_ || preempts_by_priority_; }
  bool preempts_by_rank() const { return preempts_by_rank_; }
  bool preempts_by_priority() const { return preempts_by_priority_; }

  // Reindexes the claim if it is already present.
  void insert(Claim& claim);
  void erase(Claim& claim);
  // Erases the claim until insert_deferred() is called with a time of at least `until`.
  void defer_insert(Claim& claim, Time until);
  void insert_deferred(Time now);

  // Makes a group a candidate for the submitters whose priority level is below
  // `get_safe_level(remote_owner)`.
  template <class GetSafeLevel>
  void mark_priority_candidates(int32_t best_level, const GetSafeLevel& get_safe_level) {
    min_candidate_weight_ = HUGE_VAL;
    priority_tree_.update_values([&](const ClaimGroup& group) {
      const int32_t safe_level = get_safe_level(*group.key.remote_owner);
      if (safe_level <= best_level) return kNotCandidate;
      min_candidate_weight_ = std::min(min_candidate_weight_, group.key.weight);
      return Tree::Values{group.key.cpus, group.key.memory_mib, safe_level};
    });
  }
  bool has_priority_candidates() const { return priority_tree_.get_maxima() != kNotCandidate; }
  double get_min_candidate_weight() const { return min_candidate_weight_; }

  // An exclusion takes effect at the next query, so that it can be made during a search.
  void exclude_for_cycle(Claim& claim) { exclusions_.push_back({&claim, true}); }
  void exclude_from_priority_preemption(Claim& claim) { exclusions_.push_back({&claim, false}); }
  void clear_exclusions();

  // These call `visit(group)` in order, on the groups that a job of that RANK or priority may preempt.
  template <class Visit>
  void find_by_rank(Resources min_size, double max_rank, const Visit& visit) {
    apply_exclusions();
    rank_tree_.find(
        {min_size.cpus, static_cast<int32_t>(min_size.memory.count), get_min_rank_level(max_rank)}, visit);
  }
  template <class Visit>
  void find_by_priority(Resources min_size, double priority, const Visit& visit) {
    apply_exclusions();
    priority_tree_.find(
        {min_size.cpus, static_cast<int32_t>(min_size.memory.count), to_priority_level(priority) + 1}, visit);
  }

  int32_t get_max_cpus() const {
    return std::max(rank_tree_.get_maxima()[0], priority_tree_.get_maxima()[0]);
  }
  Mib get_max_memory() const {
    return {std::max(rank_tree_.get_maxima()[1], priority_tree_.get_maxima()[1])};
  }
  Mib get_max_memory(int32_t min_cpus, double max_rank, double priority);

  // Checks that, between cycles, every claim is deferred or is a member of the group of its key.
  void check_invariants() const;

 private:
  using Tree = sim::AugmentedBTree<SlotSortKey, ClaimGroup, 3>;
  static constexpr Tree::Values kNotCandidate{};

  struct Exclusion {
    Claim* claim;
    bool includes_rank_preemption;
  };

  int32_t get_min_rank_level(double max_rank) const;
  ClaimGroup& get_group(const Claim& claim);
  void insert_member(const Claim& claim);
  void apply_exclusions();

  const ClaimPool& claims_;
  RankCache& ranks_;
  bool preempts_by_rank_, preempts_by_priority_, sorts_by_run_time_ = false;
  sim::ObjectPool<ClaimGroup> groups_;
  absl::flat_hash_map<ClaimGroup::Key, ClaimGroup*> groups_by_key_;
  Tree rank_tree_;                                          // CPUs, memory and rank level.
  Tree priority_tree_;                                      // CPUs, memory and the remote owner's safe level.
  absl::flat_hash_map<int32_t, double> min_rank_by_level_;  // Over all claims so far.
  std::vector<std::pair<Time, uint32_t>> deferred_heap_;    // `deferred_until` and Claim::id.
  std::vector<Exclusion> exclusions_;
  size_t applied_exclusion_count_ = 0;
  double min_candidate_weight_ = 0;
};

}  // namespace headroom::condor
