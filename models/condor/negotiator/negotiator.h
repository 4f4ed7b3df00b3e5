#pragma once

#include "models/condor/negotiator/cycle_schedule.h"
#include "models/condor/negotiator/defrag.h"
#include "models/condor/negotiator/free_core_classifier.h"
#include "models/condor/negotiator/matchmaker.h"

namespace headroom::condor {

// The central manager: keeps the accountant and the indexes up to date with the other daemons' changes, and
// runs a cycle whenever one may make a match.
class Negotiator final : public NegotiatorInterface, Daemon {
 public:
  Negotiator(const Daemon& base, Matcher& matcher, Schedd& schedd, Startd& startd);

  Submitter& get_submitter(const std::string& name, bool is_nice_user) override;
  RankProperties analyze_ranks(const QueuedJob& job) override;
  void on_job_enqueued(const QueuedJob& job) override;
  void on_job_dequeued() override { on_pool_changed(); }
  Time reschedule() override;
  void on_slot_changed(Slot& slot) override;
  void on_claim_assigned(Claim& claim) override;
  void on_claim_unassigned(Claim& claim) override;
  void on_claim_changed(Claim& claim) override;
  void on_claim_released(Claim& claim) override;

  void on_cycle_timer();
  void on_defrag_timer() { defrag_.on_timer(); }
  void check_invariants() const;

 private:
  void on_pool_changed();
  void skip_past_cycles();
  void schedule_cycle(bool is_needed);
  bool run_cycle();

  Matcher& matcher_;
  IdleJobIndex& idle_jobs_;
  CycleSchedule schedule_{state_.pool.negotiator, state_.pool.schedd.min_scan_interval, state_.start_time};
  Time due_ = sim::kNever;
  bool is_in_cycle_ = false, is_cycle_needed_ = false;
  uint64_t cycle_count_ = 0;
  Accountant accountant_{state_.pool.negotiator, state_.pool.users.priority_factors};
  OfferIndexes indexes_{evaluator_, state_.slots};
  FreeCoreClassifier classifier_{*this, matcher_, idle_jobs_, indexes_.slots};
  PreemptionFilter preemption_filter_;
  Matchmaker matchmaker_;
  Defrag defrag_;
};

}  // namespace headroom::condor
