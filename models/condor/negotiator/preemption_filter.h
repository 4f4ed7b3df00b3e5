#pragma once

#include "models/condor/negotiator/accountant.h"
#include "models/condor/negotiator/index/preemptible_claims.h"
#include "models/condor/negotiator/submitter_queue.h"
#include "models/condor/startd/startd_policy.h"

namespace headroom::condor {

// Bounds the preemption expressions, so that a search can skip the claims that cannot be preempted or
// cannot rank first.
class PreemptionFilter : Daemon {
 public:
  PreemptionFilter(const Daemon& base, Accountant& accountant, StartdPolicy& startd_policy,
                   PreemptibleClaims& claims)
      : Daemon(base), accountant_(accountant), startd_policy_(startd_policy), claims_(claims) {}

  // Inserts the claim in the index, or defers that until its retirement can have ended.
  void index_claim(Claim& claim, bool is_in_cycle);

  // Selects this cycle's candidates: the claims that one of `submitters` may preempt.
  void begin_cycle(std::span<const SubmitterEntry> submitters);

  // Excludes the claim for this cycle if PREEMPTION_REQUIREMENTS is false for every submitter.
  void exclude_if_safe(Claim& claim);

  // An upper bound of PREEMPTION_RANK over all claims of `remote_owner`.
  double get_max_preemption_rank(const Submitter& remote_owner);
  // A tighter bound, for one job and for the members of a group from `first` on.
  double get_max_preemption_rank(ClaimGroup::Member first, const SubmitterStatistics& remote_owner,
                                 const SubmitterStatistics& submitter, const JobAd& job);

 private:
  struct RemoteOwnerBounds {
    int32_t safe_level = 0;  // No submitter of this priority level or above can preempt its claims.
    uint64_t last_ranked_cycle = 0;
    double max_preemption_rank = 0;
  };

  int32_t get_priority_level(const Submitter& submitter) {
    return to_priority_level(accountant_.get_effective_priority(submitter, now()));
  }
  bool update_safe_levels();
  bool may_preempt(const classad::Ad& slot, const classad::Bounds& remote_priority, int32_t min_level);

  Accountant& accountant_;
  StartdPolicy& startd_policy_;
  PreemptibleClaims& claims_;
  uint64_t cycle_ = 0;
  std::vector<RemoteOwnerBounds> remote_owners_;  // By Submitter::id.
  int32_t best_level_ = 0, worst_level_ = 0;      // Of this cycle's submitters.
};

}  // namespace headroom::condor
