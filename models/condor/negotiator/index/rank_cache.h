#pragma once

#include "models/classad/linear.h"
#include "models/condor/ads/slot_ad.h"

namespace headroom::condor {

// Maps a rank to an unsigned integer that decreases as the rank increases.
template <class Bits, class Real>
Bits to_descending_key(Real rank) {
  const auto bits = std::bit_cast<Bits>(rank + Real{0});
  constexpr Bits kMagnitude = ~Bits{0} >> 1;
  return bits > kMagnitude ? bits : ~bits & kMagnitude;
}

// Converts the value of a negotiator rank. A value that is not a number ranks last.
inline double to_rank(classad::Value value) {
  return value.is_number() && !std::isnan(value.get_number()) ? value.get_number() : -HUGE_VAL;
}

// The negotiator's ranks of a slot for any job. `pre_job` omits its term in RANK.
struct SlotRanks {
  double pre_job = 0;
  float post_job = 0;
  double weight = 0;
  // False if the value depends on the time, or on the job other than through RANK.
  bool is_pre_job_known = false, is_post_job_known = false, is_weight_known = false;

  SlotSortKey get_sort_key(uint32_t id) const {
    return SlotSortKey{to_descending_key<uint64_t>(pre_job)} << 64 |
           SlotSortKey{to_descending_key<uint32_t>(post_job)} << 32 | id;
  }
};

// The ranks of a slot for one job.
struct MatchRanks {
  double pre_job = 0, job = 0;
  float post_job = 0;
  bool are_known = false;  // Whether they are constant throughout the interval.
};

// Computes SlotRanks once for all slots that provably share them.
class RankCache {
 public:
  explicit RankCache(AdEvaluator& evaluator);

  SlotRanks get_ranks(const Slot& slot);
  SlotRanks get_ranks(const Claim& claim);
  MatchRanks evaluate_match_ranks(const QueuedJob& job, const classad::Ad& slot,
                                  const TimeInterval& interval);
  RankProperties analyze_ranks(const QueuedJob& job, bool includes_claims);

  // Whether any slot's RANK is not a literal.
  bool has_startd_rank() const { return has_startd_rank_; }
  bool are_all_claim_ranks_known() const { return are_all_claim_ranks_known_; }

 private:
  // The ranks as linear functions of Cpus, Memory and RANK, which the default expressions are.
  struct LinearRanks {
    bool is_analyzed = false, is_linear = false;
    classad::LinearForm pre_job{}, post_job{}, weight{};

    SlotRanks evaluate_at(Resources size) const;
  };

  const LinearRanks& get_linear_ranks(const Slot& slot, bool is_claimed);
  LinearRanks linearize_ranks(const Slot& slot, bool is_claimed);
  SlotRanks get_nonlinear_ranks(const Slot& slot);
  SlotRanks bound_ranks(const Slot& slot, bool is_node_known);

  AdEvaluator& evaluator_;
  const NegotiatorPolicy& policy_;
  bool has_startd_rank_ = false, are_all_claim_ranks_known_ = true;
  std::vector<std::array<LinearRanks, 2>> linear_ranks_;  // By Slot::config_index: unclaimed, claimed.
  absl::flat_hash_map<std::pair<const SlotConfig*, uint64_t>, SlotRanks> ranks_by_free_size_;
};

}  // namespace headroom::condor
