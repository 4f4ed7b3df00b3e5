#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

// The result of a backtest: a replay of recorded jobs on the pool that ran them, compared with their record.
namespace headroom::analysis {

enum class BacktestMetric : uint8_t {
  kJobsStarted,
  kJobsCompleted,
  kJobsHeld,
  kOccupancy,
  kMeanWait,
  kP95Wait,
  kMakespan,
};

// In order of severity. Only kDisagrees fails the backtest.
enum class Agreement : uint8_t { kNotRecorded, kAgrees, kDiffers, kDisagrees };

// A value is NaN where its side has none.
struct MetricComparison {
  BacktestMetric metric = BacktestMetric::kJobsStarted;
  double recorded = NAN, simulated = NAN;
  Agreement agreement = Agreement::kNotRecorded;
};

// The mean wait of one owner's or one node group's jobs. It never fails the backtest.
struct WaitComparison {
  std::string name;
  double job_count = 0, recorded_s = NAN, simulated_s = NAN;
  Agreement agreement = Agreement::kNotRecorded;
};

enum class DisagreementCause : uint8_t {
  kRequestExceedsNodes,
  kNoSlotMatches,
  kSubmitRequirement,
  kRetryLoop,
  kNodeOutOfMemory,
  kLimitsTooStrict,
  kLimitsTooLoose,
  kHeldJobsNotReleased,
  kHeldJobsReleased,
  kStoppedByPolicy,
  kBusyTimeDiffers,
  kPoolTooSmall,
  kPoolTooLarge,
  kOwnerPriorities,
};

// Which description of the pool was replayed.
enum class ReplaySource : uint8_t { kImportSnapshot, kScenarioFile };

struct BacktestResult {
  ReplaySource source = ReplaySource::kScenarioFile;
  std::vector<MetricComparison> metrics;                      // In the order of BacktestMetric.
  std::vector<WaitComparison> owner_waits, node_group_waits;  // In descending order of job_count.
  bool has_recorded_node_groups = false;  // If false, jobs are grouped by their node group in the replay.
  std::vector<DisagreementCause> causes;  // The most likely first.

  const MetricComparison& get_comparison(BacktestMetric metric) const {
    return metrics[static_cast<size_t>(metric)];
  }

  bool agrees() const {
    for (const MetricComparison& comparison : metrics)
      if (comparison.agreement == Agreement::kDisagrees) return false;
    return true;
  }
};

}  // namespace headroom::analysis
