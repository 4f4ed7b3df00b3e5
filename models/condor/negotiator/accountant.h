#pragma once

#include "models/condor/ads/negotiated_ad.h"
#include "models/condor/config/pool.h"
#include "models/condor/state/claim.h"

namespace headroom::condor {

// Tracks submitters' usage and priorities. HTCondor moves a priority towards usage once per cycle. Here it
// moves in small fixed time steps with the same half-life, so that skipping cycles has no effect.
class Accountant {
 public:
  // The decay of all priorities at one instant. It restarts from 1 in each epoch, before it can underflow.
  struct PriorityDecay {
    int64_t epoch = 0;
    double factor = 1, inverse_factor = 1;

    double get_real_priority(const Submitter& submitter) const;
    double get_effective_priority(const Submitter& submitter) const {
      return get_real_priority(submitter) * submitter.account->priority_factor;
    }
  };

  Accountant(const NegotiatorPolicy& policy, const std::map<std::string, double>& priority_factors);

  // Creates the submitter if `name` is new.
  Submitter& get_submitter(const std::string& name, bool is_nice_user);
  const sim::ObjectPool<Submitter>& get_submitters() const { return submitters_; }

  // In all of these, `now` must never decrease. A lower priority value is better.
  void add_usage(Submitter& submitter, double weight, Time now);
  const PriorityDecay& get_decay(Time now) {
    if (now >= next_decay_step_) update_decay(now);
    return decay_;
  }
  double get_effective_priority(const Submitter& submitter, Time now) {
    return get_decay(now).get_effective_priority(submitter);
  }
  SubmitterStatistics get_statistics(const Submitter& submitter, Time now);

  double get_group_usage(size_t group) const { return group_usage_[group]; }
  double get_subtree_usage(size_t group) const { return subtree_usage_[group]; }
  double get_total_usage() const { return total_usage_; }

  const std::vector<double>& get_group_quotas() const { return group_quotas_; }
  void set_group_quotas(std::vector<double> quotas) { group_quotas_ = std::move(quotas); }

  // Checks every usage against the weights of the claims.
  void check_invariants(const ClaimPool& claims) const;

 private:
  [[gnu::noinline]] void update_decay(Time now);

  const NegotiatorPolicy& policy_;
  const std::map<std::string, double>& priority_factors_;
  sim::ObjectPool<Submitter> submitters_;
  absl::flat_hash_map<std::string, Submitter*> submitters_by_name_;
  std::vector<double> group_usage_, subtree_usage_, group_quotas_;
  double total_usage_ = 0;

  PriorityDecay decay_;
  Time next_decay_step_{};
};

}  // namespace headroom::condor
