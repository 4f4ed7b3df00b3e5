#pragma once

#include <tuple>

#include "models/condor/negotiator/index/match_list_cache.h"
#include "models/condor/negotiator/preemption_filter.h"
#include "models/condor/schedd/idle_job_index.h"

namespace headroom::condor {

// The weight that a submitter may be matched in one pie spin.
struct SubmitterLimit {
  double limit = 0;
  double used = 0;

  bool permits(double weight) const { return used + weight <= limit || (used <= 0 && limit > 0); }
};

// An unclaimed slot, or a claim to preempt, that matches a job.
struct Offer {
  enum class Kind { kByPriority, kByRank, kUnclaimed };

  Slot* slot = nullptr;
  Claim* claim = nullptr;
  Kind kind = Kind::kUnclaimed;
  MatchRanks ranks{};
  double preemption_rank = 0;
  bool has_hit_limit = false;  // A matching slot was skipped because of the SubmitterLimit.

  auto get_sort_key() const {
    return std::tuple(ranks.pre_job, ranks.job, ranks.post_job, kind, preemption_rank, -int64_t{slot->id},
                      claim ? -int64_t{claim->id} : 0);
  }
};

// The negotiator's indexes of the slots and claims that jobs can be matched to.
struct OfferIndexes {
  explicit OfferIndexes(AdEvaluator& evaluator, std::span<Slot> all_slots)
      : ranks(evaluator),
        slots(all_slots, ranks, evaluator.state.pool.defrag.start != nullptr),
        claims(evaluator.state.pool.negotiator, evaluator.state.claims, ranks) {}

  RankCache ranks;
  SlotIndex slots;
  PreemptibleClaims claims;

  // Upper bounds over all offers.
  int32_t get_max_cpus() const { return std::max({0, slots.get_max_cpus(), claims.get_max_cpus()}); }
  Mib get_max_memory() const { return std::max(slots.get_max_memory(), claims.get_max_memory()); }
};

// Finds the best offer for one job.
class MatchFinder : Daemon {
 public:
  MatchFinder(const Daemon& base, Matcher& matcher, StartdPolicy& startd_policy, Accountant& accountant,
              OfferIndexes& indexes, PreemptionFilter& filter);

  Offer find_best_offer(const IdleJobIndex::Candidate& candidate, const SubmitterLimit& limit,
                        uint64_t cycle);

  // An upper bound over the offers for the queue's jobs.
  Mib get_max_memory(const RequestQueue& queue);

 private:
  // The best offer so far in one node group. If ranks are uniform within the group, an offer that is later in
  // the index cannot be better.
  struct GroupBestMatch {
    enum class State { kNone, kFound, kFinal } state = State::kNone;
    double pre_job_rank = 0;              // As indexed.
    std::pair<float, double> score{};     // Of a claim: post-job rank and PREEMPTION_RANK.
    std::pair<uint32_t, uint32_t> ids{};  // Of a claim: Slot::id and Claim::id.
  };
  struct ClaimSearch {
    Offer::Kind kind;
    const QueuedJob& job;
    Offer& best;
    bool is_sorted, are_ties_sorted;
  };

  void search_list(MatchList& list, const QueuedJob& job, const SubmitterLimit& limit, Offer& best);
  uint64_t search_index(const IdleJobIndex::Candidate& candidate, const SubmitterLimit& limit, Offer& best);
  void search_claims(Offer::Kind kind, const QueuedJob& job, const SubmitterLimit& limit, Offer& best);
  bool search_claim_group(const ClaimSearch& search, const ClaimGroup& group, bool is_permitted);
  bool can_preempt(Offer::Kind kind, const QueuedJob& job, Claim& claim, const SlotAd& slot,
                   const classad::Ad& negotiated);
  void reset_group_bests();
  GroupBestMatch& get_group_best(const NodeGroup* group) {
    return group_bests_[group - state_.pool.groups.data()];
  }
  bool finalize_group(GroupBestMatch& group_best);
  void update_best(Offer offer, const QueuedJob& job, const classad::Ad& slot, Offer& best);

  Matcher& matcher_;
  StartdPolicy& startd_policy_;
  Accountant& accountant_;
  OfferIndexes& indexes_;
  PreemptionFilter& filter_;
  MatchListCache match_lists_{evaluator_, matcher_, indexes_.ranks, indexes_.slots};
  std::vector<GroupBestMatch> group_bests_;  // By node group.
  size_t unfinished_group_count_ = 0;
};

}  // namespace headroom::condor
