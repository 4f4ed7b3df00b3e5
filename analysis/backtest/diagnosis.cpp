#include "analysis/backtest/diagnosis.h"

#include <algorithm>
#include <optional>

namespace headroom::analysis {
namespace {

using Cause = DisagreementCause;

constexpr double kBusyTimeTolerance = 0.1;

// An owner with a smaller fraction of the jobs has too few for a stable mean.
constexpr double kMinOwnerFraction = 0.1;

bool is_too_low(const MetricComparison& comparison) {
  return comparison.agreement == Agreement::kDisagrees && comparison.simulated < comparison.recorded;
}

bool is_too_high(const MetricComparison& comparison) {
  return comparison.agreement == Agreement::kDisagrees && comparison.simulated > comparison.recorded;
}

// The cause with the largest count, or `fallback` if all counts are zero.
Cause select_by_count(std::initializer_list<std::pair<double, Cause>> counts, Cause fallback) {
  const auto [count, cause] = std::ranges::max(counts, {}, &std::pair<double, Cause>::first);
  return count > 0 ? cause : fallback;
}

std::optional<Cause> infer_start_cause(const BacktestResult& result, const ReplayStatistics& statistics) {
  if (!is_too_low(result.get_comparison(BacktestMetric::kJobsStarted))) return std::nullopt;
  return select_by_count({{statistics.oversized_count, Cause::kRequestExceedsNodes},
                          {statistics.unmatched_count, Cause::kNoSlotMatches},
                          {statistics.rejected_count, Cause::kSubmitRequirement}},
                         Cause::kStoppedByPolicy);
}

std::optional<Cause> infer_memory_cause(const BacktestResult& result, const ReplayStatistics& statistics) {
  const MetricComparison& held = result.get_comparison(BacktestMetric::kJobsHeld);
  const MetricComparison& completed = result.get_comparison(BacktestMetric::kJobsCompleted);
  const bool holds_agree = held.agreement == Agreement::kAgrees && held.recorded > 0;
  if (is_too_high(held))
    return select_by_count({{statistics.node_oom_count, Cause::kNodeOutOfMemory},
                            {statistics.limit_violation_count, Cause::kLimitsTooStrict}},
                           Cause::kLimitsTooStrict);
  if (is_too_low(held)) return Cause::kLimitsTooLoose;
  if (is_too_high(completed)) return holds_agree ? Cause::kHeldJobsReleased : Cause::kLimitsTooLoose;
  if (!is_too_low(completed)) return std::nullopt;
  return select_by_count({{statistics.looping_count, Cause::kRetryLoop},
                          {holds_agree ? statistics.left_held_count : 0, Cause::kHeldJobsNotReleased},
                          {statistics.node_oom_count, Cause::kNodeOutOfMemory},
                          {holds_agree ? 0 : statistics.limit_violation_count, Cause::kLimitsTooStrict},
                          {statistics.oversized_count, Cause::kRequestExceedsNodes},
                          {statistics.unmatched_count, Cause::kNoSlotMatches}},
                         Cause::kStoppedByPolicy);
}

std::optional<Cause> infer_capacity_cause(const BacktestResult& result, const ReplayStatistics& statistics) {
  const MetricComparison& occupancy = result.get_comparison(BacktestMetric::kOccupancy);
  const double recorded = statistics.recorded_busy_time.get_total_core_seconds();
  const double simulated = statistics.simulated_busy_time.get_total_core_seconds();
  if (occupancy.agreement == Agreement::kDisagrees) {
    if (std::abs(simulated - recorded) > kBusyTimeTolerance * recorded) return Cause::kBusyTimeDiffers;
    return is_too_low(occupancy) ? Cause::kPoolTooSmall : Cause::kPoolTooLarge;
  }
  const MetricComparison& wait = std::max(
      result.get_comparison(BacktestMetric::kMeanWait), result.get_comparison(BacktestMetric::kP95Wait),
      [](const MetricComparison& a, const MetricComparison& b) { return a.agreement < b.agreement; });
  if (wait.agreement > Agreement::kAgrees)
    return wait.simulated < wait.recorded ? Cause::kPoolTooLarge : Cause::kPoolTooSmall;
  // Wrong priorities move waiting time from one owner to another.
  const auto has_differing_owner = [&](bool is_too_long) {
    return std::ranges::any_of(result.owner_waits, [&](const WaitComparison& owner) {
      return owner.agreement == Agreement::kDiffers &&
             (owner.simulated_s > owner.recorded_s) == is_too_long &&
             owner.job_count >= kMinOwnerFraction * statistics.measured_job_count;
    });
  };
  return has_differing_owner(true) && has_differing_owner(false) ? std::optional(Cause::kOwnerPriorities)
                                                                 : std::nullopt;
}

}  // namespace

std::vector<DisagreementCause> infer_causes(const BacktestResult& result,
                                            const ReplayStatistics& statistics) {
  std::vector<Cause> causes;
  const auto add_cause = [&](std::optional<Cause> cause) {
    if (cause && !std::ranges::contains(causes, *cause)) causes.push_back(*cause);
  };
  add_cause(infer_start_cause(result, statistics));
  // Jobs that never start are neither held nor completed, and both change the occupancy and the waits. So a
  // later metric is evidence only if the earlier ones agree, or if it errs in the other direction.
  if (causes.empty() || is_too_high(result.get_comparison(BacktestMetric::kJobsHeld)))
    add_cause(infer_memory_cause(result, statistics));
  if (causes.empty()) add_cause(infer_capacity_cause(result, statistics));
  return causes;
}

}  // namespace headroom::analysis
