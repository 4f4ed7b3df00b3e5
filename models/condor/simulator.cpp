#include "models/condor/simulator.h"

#include "models/condor/negotiator/negotiator.h"
#include "models/condor/schedd/user_simulator.h"
#include "models/condor/state/invariants.h"

namespace headroom::condor {
namespace {

// With no job running or still to be submitted, the run ends after this long without a change.
constexpr Duration kIdleTimeout = std::chrono::days(100);

// Owns the state and the daemons of one run, and dispatches its events.
class Simulator {
 public:
  Simulator(const Pool& pool, const workload::Workload& workload, const RunOptions& options,
            std::span<Observer* const> observers)
      : state_(pool, workload, options), log_(evaluator_, observers) {
    peers_ = {&startd_, &negotiator_};
    startd_.advertise_slots();
  }

  void run_events();
  void finish_run();

 private:
  void prefetch_upcoming_claims();
  void dispatch_event(const sim::Event& event);
  Time get_time_limit() const;
  void check_invariants() const;

  SimulationState state_;
  AdEvaluator evaluator_{state_};
  EventLog log_;
  PeerDaemons peers_;
  Daemon base_{state_, evaluator_, log_, peers_};
  DynamicSlotSizer sizer_{evaluator_};
  Matcher matcher_{evaluator_, sizer_};
  Schedd schedd_{base_, matcher_};
  Shadow shadow_{base_, schedd_};
  UserSimulator users_{base_, schedd_, shadow_};
  Startd startd_{base_, sizer_, schedd_, shadow_};
  Negotiator negotiator_{base_, matcher_, schedd_, startd_};
};

// A claim is rarely in the CPU cache when its timer fires. The claim and the objects that it points to are
// prefetched during the preceding events, one level of indirection in each stage.
void Simulator::prefetch_upcoming_claims() {
  const auto run_stage = [&](size_t stage, const auto& prefetch) {
    while (const auto event = state_.timers.queue.peek_for_prefetch(stage)) {
      const auto phase = static_cast<Phase>(event->phase);
      if (phase == Phase::kExit || phase == Phase::kLimitViolation)
        prefetch(state_.claims[event->subject], phase == Phase::kLimitViolation ? event->time : sim::kNever);
    }
  };
  run_stage(2, [](const Claim& claim, Time) { sim::prefetch(&claim, kClaimHotBytes); });
  run_stage(1, [](const Claim& claim, Time violation_time) {
    sim::prefetch(claim.job);
    sim::prefetch(claim.slot);
    if (claim.is_launched)
      sim::prefetch(&claim.process.get_curve(), violation_time == sim::kNever ? 1 : sizeof(workload::Curve));
    if (claim.has_sampler || claim.has_cgroup || violation_time != sim::kNever)
      sim::prefetch(&claim.sampler, sizeof claim.sampler + sizeof claim.cgroup);
  });
  run_stage(0, [](const Claim& claim, Time violation_time) {
    if (!claim.job) return;
    sim::prefetch(claim.job->history);
    if (claim.is_launched && violation_time != sim::kNever)
      claim.process.get_curve().prefetch(claim.process.get_step_at(violation_time));
    sim::prefetch(claim.slot->node);
  });
}

void Simulator::dispatch_event(const sim::Event& event) {
  const uint32_t id = event.subject;
  switch (static_cast<Phase>(event.phase)) {
    case Phase::kSubmit: return schedd_.on_submit_timer();
    case Phase::kUserAction: return users_.on_action_timer(id);
    case Phase::kLaunch: return startd_.on_launch_timer(state_.claims[id]);
    case Phase::kLimitViolation:
      return prefetch_upcoming_claims(), startd_.get_starter().on_violation_timer(state_.claims[id]);
    case Phase::kNodeMemory: return startd_.get_starter().on_memory_timer(state_.nodes[id]);
    case Phase::kExit:
      return prefetch_upcoming_claims(), startd_.get_starter().on_exit_timer(state_.claims[id]);
    case Phase::kShadow: return shadow_.on_timer(state_.claims[id]);
    case Phase::kNodeChanged: return startd_.get_policy().on_node_timer(state_.nodes[id]);
    case Phase::kClaimPoll: return startd_.on_claim_timer(state_.claims[id]);
    case Phase::kSlotPoll: return startd_.on_slot_timer(state_.slots[id]);
    case Phase::kHoldResponse: return schedd_.on_hold_response_timer(state_.jobs[id]);
    case Phase::kSchedd: return schedd_.on_policy_timer(state_.jobs[id]);
    case Phase::kDefrag: return negotiator_.on_defrag_timer();
    case Phase::kNegotiation: return negotiator_.on_cycle_timer();
  }
}

Time Simulator::get_time_limit() const {
  if (state_.active_attempt_count > 0 || schedd_.has_future_jobs()) return state_.options.until;
  return state_.jobs.empty() ? state_.now()
                             : std::min(state_.options.until, state_.last_change + kIdleTimeout);
}

void Simulator::check_invariants() const {
  check_slot_resources(state_);
  check_job_states(state_);
  for (const Node& node : state_.nodes) check_node_memory(node);
  schedd_.get_idle_jobs().check_invariants(state_.jobs);
  negotiator_.check_invariants();
}

void Simulator::run_events() {
  // A check is linear in the size of the state, so the gap between checks grows geometrically.
  uint64_t event_count = 0, next_check = 1;
  while (const auto event = state_.timers.queue.pop_next(get_time_limit())) {
    dispatch_event(*event);
    if (sim::kAssertionsEnabled && ++event_count == next_check) {
      check_invariants();
      next_check += next_check / 8 + 1;
    }
  }
  if (sim::kAssertionsEnabled) check_invariants();
}

void Simulator::finish_run() {
  const bool has_pending_jobs = !schedd_.get_idle_jobs().empty() || schedd_.has_future_jobs();
  const bool is_truncated =
      !state_.claims.empty() || (state_.options.until != sim::kNever && has_pending_jobs);
  const Time end = std::max(is_truncated ? get_time_limit() : state_.last_attempt_end, state_.start_time);
  if (is_truncated) state_.timers.queue.stop_at(end);
  for (uint32_t id = 0; id < state_.claims.capacity(); ++id)
    if (Claim& claim = state_.claims[id]; claim.slot) shadow_.record_attempt(claim, {Outcome::kUnfinished});
  schedd_.finalize_remaining_jobs();
  state_.unclaimed_cores.add_cores(0, end);
  log_.notify_observers<&Observer::on_unclaimed_time>(state_.unclaimed_cores.core_ms);
  log_.notify_observers<&Observer::on_run_ended>(state_.start_time, end);
}

}  // namespace

void simulate_workload(const Pool& pool, const workload::Workload& workload, const RunOptions& options,
                       std::span<Observer* const> observers) {
  Simulator simulator(pool, workload, options, observers);
  simulator.run_events();
  simulator.finish_run();
}

}  // namespace headroom::condor
