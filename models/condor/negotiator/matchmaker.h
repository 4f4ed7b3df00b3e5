#pragma once

#include "models/condor/negotiator/match_finder.h"
#include "models/condor/startd/startd.h"

namespace headroom::condor {

// Runs one negotiation cycle: decides which submitters are served, in what order, and up to what limit.
class Matchmaker : Daemon {
 public:
  Matchmaker(const Daemon& base, Matcher& matcher, Schedd& schedd, Startd& startd, Accountant& accountant,
             OfferIndexes& indexes, PreemptionFilter& filter);

  // Serves the submitters that were advertised before `advertised_before`. Returns true if it made a match.
  bool run_cycle(uint64_t cycle, Time advertised_before);

 private:
  bool can_skip_cycle(Time advertised_before);
  void collect_submitters(Time advertised_before);
  void serve_groups(double pool_weight);
  double get_ancestor_capacity(size_t group, std::span<const double> subtree_quotas) const;
  void spin_pie(double pie, double capacity);
  bool negotiate_with(Submitter& submitter, SubmitterLimit& limit);
  MemoryByCpuCount get_max_offer();
  Mib get_max_request(const RequestQueue& queue);
  void claim_leftovers();

  Schedd& schedd_;
  Startd& startd_;
  Accountant& accountant_;
  OfferIndexes& indexes_;
  PreemptionFilter& filter_;
  MatchFinder match_finder_;
  uint64_t cycle_ = 0;
  // A rejection is valid for one cycle or, with priority preemption, for one submitter's negotiation.
  uint64_t rejection_epoch_ = 0;
  std::vector<SubmitterEntry> all_submitters_, spin_submitters_, limited_submitters_;
  std::vector<std::vector<SubmitterEntry>> submitters_by_group_;
  SubmitterQueue submitter_queue_;
  std::vector<std::pair<Slot*, Submitter*>> matches_;  // The slot is null if it has no leftovers to claim.
};

}  // namespace headroom::condor
