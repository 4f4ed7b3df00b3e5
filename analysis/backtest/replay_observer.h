#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/backtest/busy_time_curve.h"
#include "models/condor/config/pool.h"
#include "models/condor/state/records.h"

namespace headroom::analysis {

// Whether any job of `catalog` has a value in a `recorded_` column.
bool has_recorded_jobs(const workload::Catalog& catalog);

// A count among the jobs for which the record has it.
struct PairedCount {
  double job_count = 0, recorded = 0, simulated = 0;

  void add(bool is_recorded, bool is_simulated) {
    ++job_count;
    recorded += is_recorded ? 1 : 0;
    simulated += is_simulated ? 1 : 0;
  }
};

struct WaitSum {
  double job_count = 0, total_s = 0;

  void add(double wait_s) {
    ++job_count;
    total_s += wait_s;
  }
};

struct PairedWaitSums {
  WaitSum recorded, simulated;
};

// Both sides of each metric, over the same jobs. Times are from the first submission.
struct ReplayStatistics {
  explicit ReplayStatistics(double horizon_s)
      : recorded_busy_time(horizon_s), simulated_busy_time(horizon_s) {}

  double core_count = 0, negotiation_interval_s = 0;
  PairedCount started, completed, held;

  BusyTimeCurve recorded_busy_time, simulated_busy_time;
  double timed_job_count = 0, recorded_busy_s = 0, recorded_makespan_s = 0, simulated_makespan_s = 0;

  // Of the jobs after the warm-up.
  double measured_job_count = 0;
  std::vector<double> recorded_waits_s, simulated_waits_s;
  std::map<std::string, PairedWaitSums> waits_by_owner, waits_by_node_group;
  bool has_recorded_node_groups = false;

  // Counts of jobs, by what happened to them in the replay alone.
  double oversized_count = 0, unmatched_count = 0, rejected_count = 0, looping_count = 0;
  double node_oom_count = 0, limit_violation_count = 0, left_held_count = 0;
};

// Collects the statistics of one run. They remain valid after the workload and the pool are destroyed.
class ReplayObserver final : public condor::Observer {
 public:
  ReplayObserver(const workload::Workload& workload, const condor::Pool& pool);

  void on_attempt_ended(const condor::AttemptRecord& attempt) override;
  void on_job_ended(const condor::JobRecord& job) override;
  void on_run_ended(sim::Time start, sim::Time end) override;

  ReplayStatistics take_statistics() { return std::move(statistics_); }

 private:
  struct JobState {
    uint32_t node_group_index : 28 = 0;  // Of the last attempt.
    bool is_held : 1 = false, has_run_to_recorded_end : 1 = false;
    bool has_node_oom_kill : 1 = false, has_limit_violation : 1 = false;
  };

  void add_recorded_busy_time(const workload::Job& job, const workload::RecordedOutcome& record);
  void add_waits(const condor::JobRecord& job, const workload::RecordedOutcome& record,
                 const JobState& state);
  void add_failure_counts(const condor::JobRecord& job, const JobState& state);

  const workload::Workload& workload_;
  const condor::Pool& pool_;
  ReplayStatistics statistics_;
  std::vector<JobState> job_states_;
  std::vector<PairedWaitSums> owner_waits_, node_group_waits_;
  std::vector<WaitSum> recorded_node_group_waits_;  // By Recorded::node_group.
};

}  // namespace headroom::analysis
