#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "models/condor/state/records.h"

namespace headroom::analysis {

// The metrics of one run. Counts are doubles, so that any column can be averaged or be an objective.
struct Summary {
  double jobs = 0, completed = 0, failed = 0, held = 0, removed = 0, unmatched = 0, unfinished = 0;
  double held_share = 0, holds = 0, evictions = 0, cgroup_kills = 0, node_oom_kills = 0, bystander_kills = 0;
  double makespan_s = 0, jobs_per_day = 0, wait_mean_s = 0, wait_p50_s = 0, wait_p95_s = 0;
  double capacity_core_hours = 0, useful_core_hours = 0, lost_core_hours = 0, stalled_core_hours = 0;
  double stranded_core_hours = 0, blocked_core_hours = 0, idle_core_hours = 0;
  double allocated_gib_hours = 0, used_gib_hours = 0;
  double looping = 0, refused = 0;
  double wasted_core_hours = 0;  // The sum of lost, stalled, stranded and blocked.
};

enum class Unit : uint8_t { kCount, kAmount, kFraction, kSeconds, kMib };

// Only a total grows with the number of jobs.
enum class MetricKind : uint8_t { kTotal, kRatio, kWait };

// The descriptor of one column of summary.csv.
struct SummaryColumn {
  std::string_view name;
  double Summary::* value;
  std::string_view title{};
  Unit unit = Unit::kCount;
  MetricKind kind = MetricKind::kTotal;
};

std::span<const SummaryColumn> get_summary_columns();
const SummaryColumn& get_summary_column(double Summary::* value);

// Multiplies the totals by `factor`; ratios and waits are unchanged.
Summary scale_summary(Summary summary, double factor);

inline double compute_fraction(double numerator, double denominator) {
  return denominator > 0 ? numerator / denominator : 0;
}

// Zero if `values` is empty.
double compute_mean(const std::vector<double>& values);

// Excludes the cores of a reused slot that exceed the job's request.
inline int get_working_core_count(const condor::AttemptRecord& attempt) {
  return std::clamp(attempt.request.cpus, 1, attempt.slot.cpus);
}
inline bool is_useful_attempt(const condor::AttemptRecord& attempt) {
  return attempt.outcome == condor::Outcome::kCompleted || attempt.outcome == condor::Outcome::kUnfinished;
}

// Accumulates a run's records into a Summary.
class Summarizer final : public condor::Observer {
 public:
  Summarizer(const workload::Workload& workload, int64_t core_count);

  void on_attempt_ended(const condor::AttemptRecord& attempt) override;
  void on_job_ended(const condor::JobRecord& job) override;
  void on_free_cores_changed(const condor::FreeCoresRecord& record) override;
  void on_unclaimed_time(int64_t core_ms) override { unused_core_ms_ += core_ms; }
  void on_run_ended(sim::Time start, sim::Time end) override;

  const Summary& get_summary() const { return summary_; }

 private:
  // Integer core-milliseconds, so that the buckets sum exactly.
  struct FreeTime {
    int64_t stranded = 0, blocked = 0;
  };

  FreeTime get_free_time_until(sim::Time time) const;

  const workload::Job* first_measured_job_;
  int64_t core_count_;
  Summary summary_;
  int64_t useful_core_ms_ = 0, lost_core_ms_ = 0, stalled_core_ms_ = 0;
  int64_t unused_core_ms_ = 0;  // Outside any claim, or claimed and not running a process.
  double allocated_mib_ms_ = 0, used_kib_ms_ = 0, held_job_count_ = 0;
  condor::FreeCoresRecord free_cores_;
  FreeTime free_time_, free_time_at_last_end_;
  sim::Time last_end_{-1};
  std::vector<double> waits_s_;
};

}  // namespace headroom::analysis
