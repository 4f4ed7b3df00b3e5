#include "models/condor/negotiator/defrag.h"

#include "models/condor/negotiator/index/rank_cache.h"

namespace headroom::condor {

void Defrag::schedule_poll() {
  const DefragPolicy& policy = state_.pool.defrag;
  if (policy.machines_per_hour == 0 || due_ != sim::kNever) return;
  const sim::TickSchedule polls{state_.start_time + policy.interval, policy.interval};
  state_.timers.schedule(due_, polls.find_at_or_after(state_.timers.get_earliest_run_time(Phase::kDefrag, 0)),
                         Phase::kDefrag, 0);
}

// Each poll drains an integer number of nodes. The remainder of the hourly rate is drained on the hour, and
// its fraction at midnight. The maxima cancel a poll, but do not reduce its count.
int64_t Defrag::count_allowed_drains(int64_t draining_count, int64_t whole_machine_count) const {
  constexpr double kEpsilon = 1e-5;
  const DefragPolicy& policy = state_.pool.defrag;
  const double hours = sim::to_hours(policy.interval);
  if (hours > 1 ||
      (policy.max_whole_machine_count >= 0 && whole_machine_count >= policy.max_whole_machine_count) ||
      (policy.max_draining_count >= 0 && draining_count >= policy.max_draining_count))
    return 0;
  const double per_poll = std::floor(policy.machines_per_hour * hours + kEpsilon),
               remainder = policy.machines_per_hour - per_poll / hours,
               per_hour = std::floor(remainder + kEpsilon), per_day = std::round((remainder - per_hour) * 24);
  const Time unix_time = now() + std::chrono::seconds(state_.unix_time_at_zero);
  const auto is_first_poll_of = [&](Duration period) { return unix_time % period < policy.interval; };
  return static_cast<int64_t>(per_poll + (is_first_poll_of(std::chrono::hours(1)) ? per_hour : 0) +
                              (is_first_poll_of(std::chrono::days(1)) ? per_day : 0));
}

// Badput is the core-seconds that draining would discard, assuming that each job outlasts its retirement.
double Defrag::evaluate_rank(const Slot& slot) {
  using namespace classad::literals;
  using classad::Value;
  const TimeInterval instant = TimeInterval::at(now());
  double quick_badput = 0, graceful_badput = 0, max_retirement_s = 0;
  for (const Claim* claim : slot.node->claims) {
    const double run_time_s = get_job_run_time(*claim, instant).get_number(),
                 retirement_s =
                     std::max(0.0, startd_.get_policy().get_remaining_retirement_s(*claim, instant));
    quick_badput += claim->resources.cpus * run_time_s;
    graceful_badput += claim->resources.cpus * (run_time_s + retirement_s);
    max_retirement_s = std::max(max_retirement_s, retirement_s);
  }
  const AttributeOverride estimates[] = {
      {"ExpectedMachineQuickDrainingBadput"_name, Value::from_real(quick_badput)},
      {"ExpectedMachineGracefulDrainingBadput"_name, Value::from_real(graceful_badput)},
      {"ExpectedMachineQuickDrainingCompletion"_name, evaluator_.get_unix_time()},
      {"ExpectedMachineGracefulDrainingCompletion"_name,
       Value::from_real(evaluator_.get_unix_time().get_number() + max_retirement_s)}};
  const SlotAd ad(evaluator_, slot);
  return to_rank(evaluator_.evaluate(state_.pool.defrag.rank, classad::OverlayAd(ad, estimates)));
}

void Defrag::on_timer() {
  struct Candidate {
    double rank, tie_breaker;
    Node* node;
  };
  if (!state_.timers.consume_if_due(due_) || state_.claims.empty()) return;
  const DefragPolicy& policy = state_.pool.defrag;
  const auto is_true = [&](Expr expr, const Slot& slot) {
    return evaluator_.evaluate(expr, SlotAd(evaluator_, slot)).is_true();
  };
  int64_t draining_count = 0, whole_machine_count = 0;
  std::vector<Slot*> eligible;
  for (Slot& slot : state_.slots) {
    if (!slot.config->partitionable) continue;
    draining_count += slot.node->draining ? 1 : 0;
    if (slot.node->draining && is_true(policy.cancel, slot)) startd_.stop_draining(*slot.node);
    const bool is_whole_machine = is_true(policy.whole_machine, slot);
    whole_machine_count += is_whole_machine ? 1 : 0;
    if (!is_whole_machine && !slot.node->draining) eligible.push_back(&slot);
  }
  if (const int64_t allowed = count_allowed_drains(draining_count, whole_machine_count); allowed > 0) {
    std::vector<Candidate> candidates;
    for (Slot* slot : eligible)
      if (!policy.requirements || is_true(policy.requirements, *slot))
        candidates.push_back(
            {evaluate_rank(*slot),
             state_.options.random.draw_uniform(sim::RandomStreamId::kDrainOrder, slot->id, now().count()),
             slot->node});
    std::ranges::sort(candidates, std::greater<>(), [](const Candidate& candidate) {
      return std::pair(candidate.rank, candidate.tie_breaker);
    });
    candidates.resize(std::min<size_t>(candidates.size(), allowed));
    for (const Candidate& candidate : candidates) startd_.start_draining(*candidate.node, policy.speed);
  }
  schedule_poll();
}

}  // namespace headroom::condor
