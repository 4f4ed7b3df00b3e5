#include "models/condor/startd/startd.h"

#include "models/condor/ads/match_attributes.h"

namespace headroom::condor {

Startd::Startd(const Daemon& base, DynamicSlotSizer& sizer, Schedd& schedd, Shadow& shadow)
    : Daemon(base),
      sizer_(sizer),
      schedd_(schedd),
      shadow_(shadow),
      has_match_attributes_(has_match_attributes(state_.pool.schedd, state_.catalog)) {}

void Startd::advertise_slots() {
  for (Slot& slot : state_.slots) {
    slot.is_in_owner_state =
        evaluator_.evaluate(slot.config->policy->is_owner, SlotAd(evaluator_, slot)).is_true();
    advertise_slot(slot);
    policy_.on_slot_changed(slot);
  }
}

void Startd::advertise_slot(Slot& slot) {
  ++slot.node->version;
  peers_.negotiator->on_slot_changed(slot);
}

void Startd::on_slot_timer(Slot& slot) {
  if (!state_.timers.consume_if_due(slot.poll_due)) return;
  if (policy_.may_change_owner_state(slot, TimeInterval::at(now()))) {
    slot.is_in_owner_state = !slot.is_in_owner_state;
    slot.entered_state = now();
    advertise_slot(slot);
    policy_.schedule_sibling_polls(*slot.node);
  }
  policy_.schedule_poll(slot);
}

void Startd::create_claim(Slot& slot, QueuedJob& job) {
  HEADROOM_ASSERT(!slot.static_claim && slot.free.can_fit(job.get_demand()));
  Node& node = *slot.node;
  Claim& claim = state_.claims.acquire();
  claim.slot = &slot;
  claim.resources = sizer_.compute_resources(slot, job);
  claim.was_accepted_while_draining = node.draining.has_value();
  claim.index_in_node = static_cast<uint32_t>(node.claims.size());
  node.claims.push_back(&claim);
  slot.free = slot.free - claim.resources;
  state_.unclaimed_cores.add_cores(-claim.resources.cpus, now());
  if (!slot.config->partitionable) slot.static_claim = &claim;
  advertise_slot(slot);
  policy_.on_slot_changed(slot);
  assign_claim(claim, job);
}

void Startd::assign_claim(Claim& claim, QueuedJob& job) {
  claim.submitter = job.submitter;
  claim.start_time = now();
  claim.weight =
      is_weighted_by_cpus(*claim.slot->config)
          ? claim.resources.cpus
          : to_slot_weight(evaluator_.evaluate(claim.get_policy().weight, SlotAd(evaluator_, claim)));
  peers_.negotiator->on_claim_assigned(claim);
  activate_claim(claim, job);
}

void Startd::activate_claim(Claim& claim, QueuedJob& job) {
  HEADROOM_ASSERT(!claim.job && claim.activity == Activity::kIdle);
  claim.rank = SlotAd(evaluator_, claim).evaluate_rank(job);
  if (log_.is_traced(job))
    log_.trace_event(job, "attempt {} gets {} MiB and {} core(s) of {}{}",
                     job.history->shadow_start_count + 1, claim.resources.memory.count, claim.resources.cpus,
                     get_slot_name(*claim.slot), claim.start_time < now() ? ", by reusing a claim" : "");
  schedd_.start_job(job, claim);
  claim.job = &job;
  claim.has_preempt_fired = false;
  claim.suspension_time = {};
  ++state_.active_attempt_count;
  state_machine_.set_activity(claim, Activity::kBusy);
  const std::string* error = has_match_attributes_ ? record_match(evaluator_, claim) : nullptr;
  peers_.negotiator->on_claim_changed(claim);
  const Duration delay = error ? Duration{} : claim.slot->node->group->hardware.start_delay;
  if (delay == Duration{} && !error) return starter_.launch_process(claim);
  claim.cold.expansion_error = error;
  state_.timers.schedule(claim.launch_due, now() + delay, Phase::kLaunch, claim.id);
  starter_.reschedule_policy_checks(claim);
}

void Startd::on_launch_timer(Claim& claim) {
  if (!state_.timers.consume_if_due(claim.launch_due)) return;
  if (claim.is_launched) return shadow_.abort_attempt(claim, claim.cold.vacate_result);
  if (claim.cold.expansion_error)
    return shadow_.abort_attempt(
        claim, {Outcome::kHeld, "$$()", {hold_code::kUnspecified, 0, claim.cold.expansion_error}});
  starter_.launch_process(claim);
}

void Startd::on_job_edited(Claim& claim) {
  peers_.negotiator->on_claim_changed(claim);
  starter_.reschedule_policy_checks(claim);
}

void Startd::preempt_claim(Claim& claim, QueuedJob& job, std::string_view cause) {
  log_.trace_event(job, "matched to a claimed slot, whose job it preempts by {}", cause);
  schedd_.wait_for_preemption(job, claim);
  claim.cold.preemption_cause = cause;
  policy_.request_poll(claim);
}

void Startd::deactivate_claim(Claim& claim) {
  starter_.stop_process(claim);
  state_machine_.set_activity(claim, Activity::kIdle);
  --state_.active_attempt_count;
  claim.job = nullptr;
}

void Startd::reuse_or_release_claim(Claim& claim, bool may_reuse) {
  HEADROOM_ASSERT(claim.slot && !claim.job);
  const Node& node = *claim.slot->node;
  if (claim.preempting_job && node.draining) schedd_.requeue_job(*claim.preempting_job);
  if (claim.preempting_job) {
    peers_.negotiator->on_claim_unassigned(claim);
    return assign_claim(claim, *claim.preempting_job);
  }
  if (may_reuse && !claim.has_preempt_fired && !node.draining &&
      now() - claim.start_time < node.group->claim_worklife) {
    const SlotAd slot(evaluator_, claim);
    QueuedJob* next = schedd_.find_next_job(*claim.submitter, slot, claim.resources);
    if (next && slot.evaluate_rank(*next) >= claim.rank &&
        !evaluator_.evaluate(claim.get_policy().is_owner, slot).is_true())
      return activate_claim(claim, *next);
  }
  release_claim(claim);
}

void Startd::release_claim(Claim& claim) {
  peers_.negotiator->on_claim_released(claim);
  Slot& slot = *std::exchange(claim.slot, nullptr);
  Node& node = *slot.node;
  HEADROOM_ASSERT(node.claims[claim.index_in_node] == &claim);
  node.claims.back()->index_in_node = claim.index_in_node;
  node.claims[claim.index_in_node] = node.claims.back();
  node.claims.pop_back();
  ++node.version;
  slot.free = slot.free + claim.resources;
  state_.unclaimed_cores.add_cores(claim.resources.cpus, now());
  if (std::exchange(slot.static_claim, nullptr)) slot.entered_state = now();
  state_.claims.release(claim);
  policy_.on_slot_changed(slot);
  if (node.draining) update_draining(node);
}

void Startd::start_draining(Node& node, DrainSpeed speed) {
  if (node.draining) return;
  for (Slot& slot : node.get_slots()) advertise_slot(slot);
  drain_claims(node, speed);
  update_draining(node);
}

void Startd::drain_claims(Node& node, DrainSpeed speed) {
  node.draining = speed;
  for (Claim* claim : node.claims) {
    claim->was_accepted_while_draining = false;
    policy_.request_poll(*claim);
  }
}

// Jobs that started during draining are evicted when the last of the earlier jobs has ended.
void Startd::update_draining(Node& node) {
  if (node.claims.empty()) return stop_draining(node);
  if (std::ranges::all_of(node.claims, &Claim::was_accepted_while_draining))
    drain_claims(node, DrainSpeed::kQuick);
}

void Startd::stop_draining(Node& node) {
  node.draining.reset();
  for (Slot& slot : node.get_slots()) {
    advertise_slot(slot);
    policy_.on_slot_changed(slot);
  }
  for (Claim* claim : node.claims) policy_.request_poll(*claim);
}

}  // namespace headroom::condor
