#pragma once

#include "models/condor/startd/claim_state_machine.h"

namespace headroom::condor {

// Creates, reuses, transfers and releases claims, and drains nodes.
class Startd final : public StartdInterface, Daemon {
 public:
  Startd(const Daemon& base, DynamicSlotSizer& sizer, Schedd& schedd, Shadow& shadow);

  StartdPolicy& get_policy() { return policy_; }
  Starter& get_starter() { return starter_; }

  // Call once, before the first event.
  void advertise_slots();

  void create_claim(Slot& slot, QueuedJob& job);
  void preempt_claim(Claim& claim, QueuedJob& job, std::string_view cause);
  void deactivate_claim(Claim& claim) override;
  void reuse_or_release_claim(Claim& claim, bool may_reuse) override;
  void on_job_edited(Claim& claim) override;
  void vacate_claim(Claim& claim, const AttemptResult& result) override {
    state_machine_.vacate_claim(claim, result);
  }

  void start_draining(Node& node, DrainSpeed speed) override;
  void stop_draining(Node& node);

  void on_launch_timer(Claim& claim);
  void on_claim_timer(Claim& claim) { state_machine_.on_poll_timer(claim); }
  void on_slot_timer(Slot& slot);

 private:
  void advertise_slot(Slot& slot);
  void assign_claim(Claim& claim, QueuedJob& job);
  void activate_claim(Claim& claim, QueuedJob& job);
  void release_claim(Claim& claim);
  void drain_claims(Node& node, DrainSpeed speed);
  void update_draining(Node& node);

  DynamicSlotSizer& sizer_;
  Schedd& schedd_;
  Shadow& shadow_;
  StartdPolicy policy_{*this};
  Starter starter_{*this, shadow_, policy_};
  ClaimStateMachine state_machine_{*this, shadow_, policy_, starter_};
  const bool has_match_attributes_;
};

}  // namespace headroom::condor
