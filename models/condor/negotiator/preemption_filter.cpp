#include "models/condor/negotiator/preemption_filter.h"

#include <numeric>

#include "models/classad/interval.h"

namespace headroom::condor {
namespace {

using namespace classad::literals;
using classad::Bounds;
using classad::Value;

// Includes a margin of two levels for rounding.
Bounds to_priority_bounds(int32_t min_level, int32_t max_level) {
  return classad::make_interval(Bounds::kReal, std::bit_cast<float>(std::max(min_level - 2, 0)),
                                std::bit_cast<float>(max_level + 2));
}

}  // namespace

void PreemptionFilter::index_claim(Claim& claim, bool is_in_cycle) {
  if (!state_.pool.negotiator.considers_early_preemption && !state_.timers.is_every_tick())
    if (const Time until = startd_policy_.get_earliest_retirement_end(claim); until > now())
      return claims_.defer_insert(claim, until);
  claims_.insert(claim);
  // Priority preemption considers only the claims that existed when the cycle began.
  if (claims_.preempts_by_priority() && is_in_cycle) claims_.exclude_from_priority_preemption(claim);
}

void PreemptionFilter::begin_cycle(std::span<const SubmitterEntry> submitters) {
  ++cycle_;
  claims_.insert_deferred(now());
  remote_owners_.resize(accountant_.get_submitters().size());
  if (!claims_.preempts_by_priority() || submitters.empty()) return;
  const auto [best, worst] = std::ranges::minmax(submitters, {}, &SubmitterEntry::priority);
  best_level_ = to_priority_level(best.priority) - 1;
  worst_level_ = to_priority_level(worst.priority) + 1;
  if (!update_safe_levels() && !claims_.has_priority_candidates()) return;
  claims_.mark_priority_candidates(
      best_level_, [&](const Submitter& owner) { return remote_owners_[owner.id].safe_level; });
}

// At most sites the priorities alone can prove PREEMPTION_REQUIREMENTS false. Returns false if they do so
// for every remote owner.
bool PreemptionFilter::update_safe_levels() {
  constexpr int kBisectionCount = 6;
  int32_t max_safe_owner_level = -1;
  bool has_candidate = false;
  for (uint32_t id = 0; id < remote_owners_.size(); ++id) {
    const int32_t level = get_priority_level(accountant_.get_submitters()[id]);
    int32_t& safe_level = remote_owners_[id].safe_level = 0;
    if (level <= max_safe_owner_level) continue;
    if (!may_preempt(classad::kUnknownAd, to_priority_bounds(0, level), best_level_)) {
      max_safe_owner_level = level;
      continue;
    }
    has_candidate = true;
    safe_level = worst_level_ + 1;
    for (int32_t unsafe_level = best_level_, step = 0; step < kBisectionCount; ++step) {
      const int32_t middle = std::midpoint(unsafe_level, safe_level);
      (may_preempt(classad::kUnknownAd, to_priority_bounds(level, level), middle) ? unsafe_level
                                                                                  : safe_level) = middle;
    }
  }
  return has_candidate;
}

// Whether PREEMPTION_REQUIREMENTS may be true for a submitter of priority level `min_level` or above.
bool PreemptionFilter::may_preempt(const classad::Ad& slot, const Bounds& remote_priority,
                                   int32_t min_level) {
  if (state_.timers.is_every_tick()) return true;
  const Bounds priority = to_priority_bounds(min_level, std::max(min_level, worst_level_));
  // The last four change if a job starts on the node later in the cycle.
  const AttributeOverride overrides[] = {{"RemoteUserPrio"_name, Value::from_bounds(&remote_priority)},
                                         {"SubmitterUserPrio"_name, Value::from_bounds(&priority)},
                                         {"SubmittorPrio"_name, Value::from_bounds(&priority)},
                                         {"TotalLoadAvg"_name, Value::make_unknown()},
                                         {"TotalCondorLoadAvg"_name, Value::make_unknown()},
                                         {"NumDynamicSlots"_name, Value::make_unknown()},
                                         {"TotalSlots"_name, Value::make_unknown()}};
  const NegotiatedAd negotiated(slot, nullptr, nullptr);
  const classad::OverlayAd ad(negotiated, overrides);
  return evaluator_.bind_partial(ad, classad::kUnknownAd, evaluator_.get_unix_time())
      .may_be_true(state_.pool.negotiator.preemption_requirements);
}

void PreemptionFilter::exclude_if_safe(Claim& claim) {
  const int32_t level = get_priority_level(*claim.submitter);
  if (claim.slot->node->group->shared_attributes.empty() &&
      !may_preempt(SlotAd(evaluator_, claim), to_priority_bounds(level, level), best_level_))
    claims_.exclude_from_priority_preemption(claim);
}

double PreemptionFilter::get_max_preemption_rank(const Submitter& remote_owner) {
  RemoteOwnerBounds& cached = remote_owners_[remote_owner.id];
  if (std::exchange(cached.last_ranked_cycle, cycle_) == cycle_) return cached.max_preemption_rank;
  const int32_t level = get_priority_level(remote_owner);
  const Bounds priority = to_priority_bounds(level, level);
  const AttributeOverride known[] = {
      {"RemoteUserPrio"_name, Value::from_bounds(&priority)},
      {"TotalJobRunTime"_name, Value::from_range(0, sim::to_whole_seconds(now() - state_.start_time))}};
  const classad::OverlayAd any_claim(classad::kUnknownAd, known);
  const IntervalEvaluator scope =
      evaluator_.bind_partial(any_claim, classad::kUnknownAd, evaluator_.get_unix_time());
  return cached.max_preemption_rank =
             get_upper_bound(scope.get_bounds(state_.pool.negotiator.preemption_rank), -HUGE_VAL);
}

double PreemptionFilter::get_max_preemption_rank(ClaimGroup::Member first,
                                                 const SubmitterStatistics& remote_owner,
                                                 const SubmitterStatistics& submitter, const JobAd& job) {
  const Duration min_run_time = now() - std::min(now(), -first.negated_run_time_origin);
  const AttributeOverride known[] = {
      {"TotalJobRunTime"_name, Value::from_range(sim::to_whole_seconds(min_run_time),
                                                 sim::to_whole_seconds(now() - state_.start_time))}};
  const classad::OverlayAd any_claim(classad::kUnknownAd, known);
  const NegotiatedAd negotiated(any_claim, &remote_owner, &submitter);
  const IntervalEvaluator scope = evaluator_.bind_partial(negotiated, job, evaluator_.get_unix_time());
  return get_upper_bound(scope.get_bounds(state_.pool.negotiator.preemption_rank), -HUGE_VAL);
}

}  // namespace headroom::condor
