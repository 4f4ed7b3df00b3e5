#include "analysis/backtest/comparison.h"

#include <algorithm>

#include "analysis/backtest/diagnosis.h"
#include "analysis/metrics/summary.h"
#include "sim/quantile.h"

namespace headroom::analysis {
namespace {

// Two runs of one real pool differ by 5 to 10%, and in their waits by a negotiation cycle or two.
constexpr double kTotalTolerance = 0.15, kWaitTolerance = 0.3, kCycleCountTolerance = 2;

// Fractions of all jobs.
constexpr double kJobCountTolerance = 0.02, kHeldCountTolerance = 0.001;

// Which jobs exceed a limit depends on when they are sampled, and on their imputed curves. So their count may
// differ by this fraction or, given enough jobs, by one or two.
constexpr double kKillFractionTolerance = 0.3, kMinJobCountForOne = 5, kMinJobCountForTwo = 20;

// A wait fails the backtest if it is off by this factor, and also by this fraction of the mean busy time.
constexpr double kMaxWaitFactor = 2, kNegligibleWaitFraction = 0.1;

// The window for occupancy ends when either side has used this fraction of the recorded core-seconds. Over
// the whole run both use about the same, whatever the pool.
constexpr double kWindowFraction = 0.8;

MetricComparison compare_counts(BacktestMetric metric, const PairedCount& count, double tolerance) {
  if (count.job_count == 0) return {metric};
  return {
      metric, count.recorded, count.simulated,
      std::abs(count.recorded - count.simulated) <= tolerance ? Agreement::kAgrees : Agreement::kDisagrees};
}

double compute_kill_tolerance(double job_count, double kill_count) {
  return std::max(kKillFractionTolerance * kill_count, job_count >= kMinJobCountForTwo   ? 2.0
                                                       : job_count >= kMinJobCountForOne ? 1.0
                                                                                         : 0.0);
}

class RecordComparator {
 public:
  explicit RecordComparator(const ReplayStatistics& statistics)
      : statistics_(statistics), timing_slack_s_(kCycleCountTolerance * statistics.negotiation_interval_s) {}

  MetricComparison compare_started() const {
    const PairedCount& count = statistics_.started;
    return compare_counts(BacktestMetric::kJobsStarted, count, kJobCountTolerance * count.job_count);
  }

  MetricComparison compare_completed() const {
    const PairedCount& count = statistics_.completed;
    return compare_counts(
        BacktestMetric::kJobsCompleted, count,
        std::max(kJobCountTolerance * count.job_count,
                 compute_kill_tolerance(count.job_count, count.job_count - count.recorded)));
  }

  MetricComparison compare_held() const {
    const PairedCount& count = statistics_.held;
    return compare_counts(BacktestMetric::kJobsHeld, count,
                          std::max(kHeldCountTolerance * count.job_count,
                                   compute_kill_tolerance(count.job_count, count.recorded)));
  }

  MetricComparison compare_occupancy() const {
    if (!has_busy_time()) return {BacktestMetric::kOccupancy};
    const BusyTimeCurve &recorded = statistics_.recorded_busy_time,
                        &simulated = statistics_.simulated_busy_time;
    const double core_seconds = kWindowFraction * recorded.get_total_core_seconds();
    const double window_s = std::min(recorded.find_time_s(core_seconds), simulated.find_time_s(core_seconds));
    const auto reaches = [&](const BusyTimeCurve& curve, const BusyTimeCurve& reference) {
      return curve.get_core_seconds(window_s + timing_slack_s_) >=
             (1 - kTotalTolerance) * reference.get_core_seconds(window_s);
    };
    const double capacity = std::max(statistics_.core_count, 1.0) * window_s;
    return {BacktestMetric::kOccupancy, recorded.get_core_seconds(window_s) / capacity,
            simulated.get_core_seconds(window_s) / capacity,
            reaches(recorded, simulated) && reaches(simulated, recorded) ? Agreement::kAgrees
                                                                         : Agreement::kDisagrees};
  }

  // A single late job decides the makespan, so it never fails the backtest.
  MetricComparison compare_makespan() const {
    if (!has_busy_time()) return {BacktestMetric::kMakespan};
    const double recorded_s = statistics_.recorded_makespan_s, simulated_s = statistics_.simulated_makespan_s;
    const bool agrees =
        std::abs(simulated_s - recorded_s) <= std::max(kTotalTolerance * recorded_s, timing_slack_s_);
    return {BacktestMetric::kMakespan, recorded_s, simulated_s,
            agrees ? Agreement::kAgrees : Agreement::kDiffers};
  }

  // Waits that fewer than half of the jobs have do not represent the pool.
  MetricComparison compare_waits(BacktestMetric metric, double recorded_s, double simulated_s) const {
    if (2 * static_cast<double>(statistics_.recorded_waits_s.size()) <= statistics_.measured_job_count)
      return {metric};
    if (statistics_.simulated_waits_s.empty()) simulated_s = NAN;
    return {metric, recorded_s, simulated_s, classify_waits(recorded_s, simulated_s)};
  }

  std::vector<WaitComparison> compare_group_waits(const std::map<std::string, PairedWaitSums>& groups) const {
    const auto get_mean_s = [](const WaitSum& sum) {
      return sum.job_count > 0 ? sum.total_s / sum.job_count : NAN;
    };
    std::vector<WaitComparison> rows;
    for (const auto& [name, sums] : groups) {
      const double recorded_s = get_mean_s(sums.recorded), simulated_s = get_mean_s(sums.simulated);
      rows.push_back({name, sums.recorded.job_count, recorded_s, simulated_s,
                      sums.recorded.job_count > 0
                          ? std::min(classify_waits(recorded_s, simulated_s), Agreement::kDiffers)
                          : Agreement::kNotRecorded});
    }
    std::ranges::stable_sort(rows, std::greater(), &WaitComparison::job_count);
    return rows;
  }

 private:
  bool has_busy_time() const {
    return 2 * statistics_.timed_job_count > statistics_.completed.job_count &&
           statistics_.recorded_busy_time.get_total_core_seconds() > 0;
  }

  Agreement classify_waits(double recorded_s, double simulated_s) const {
    if (std::isnan(simulated_s)) return Agreement::kDisagrees;
    const double difference_s = std::abs(simulated_s - recorded_s);
    if (difference_s <= std::max(kWaitTolerance * recorded_s, timing_slack_s_)) return Agreement::kAgrees;
    const double mean_busy_s = statistics_.recorded_busy_s / std::max(statistics_.timed_job_count, 1.0);
    const bool is_far = std::max(recorded_s, simulated_s) >
                            kMaxWaitFactor * std::min(recorded_s, simulated_s) + timing_slack_s_ &&
                        difference_s > kNegligibleWaitFraction * mean_busy_s;
    return is_far ? Agreement::kDisagrees : Agreement::kDiffers;
  }

  const ReplayStatistics& statistics_;
  double timing_slack_s_;
};

}  // namespace

BacktestResult compare_with_record(ReplayStatistics statistics) {
  const RecordComparator comparator(statistics);
  std::vector<double>&recorded_s = statistics.recorded_waits_s, &simulated_s = statistics.simulated_waits_s;
  BacktestResult result;
  result.metrics = {
      comparator.compare_started(),
      comparator.compare_completed(),
      comparator.compare_held(),
      comparator.compare_occupancy(),
      comparator.compare_waits(BacktestMetric::kMeanWait, compute_mean(recorded_s),
                               compute_mean(simulated_s)),
      comparator.compare_waits(BacktestMetric::kP95Wait, sim::compute_quantile(recorded_s, 0.95),
                               sim::compute_quantile(simulated_s, 0.95)),
      comparator.compare_makespan()};
  result.owner_waits = comparator.compare_group_waits(statistics.waits_by_owner);
  result.node_group_waits = comparator.compare_group_waits(statistics.waits_by_node_group);
  result.has_recorded_node_groups = statistics.has_recorded_node_groups;
  result.causes = infer_causes(result, statistics);
  return result;
}

}  // namespace headroom::analysis
