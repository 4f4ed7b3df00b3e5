#pragma once

#include <absl/container/flat_hash_map.h>

#include "analysis/experiment/experiment.h"
#include "analysis/metrics/breakdown.h"
#include "analysis/report/context/binned_time_series.h"
#include "models/condor/state/job_process.h"

namespace headroom::analysis::report {

// A copy of an attempt that can be charted after its pool is destroyed.
struct SampledAttempt {
  condor::AttemptRecord record;  // Its pointers and its cause are cleared.
  std::string cause;
  double speed = 1;
  sim::Kib overhead{};
  condor::StarterPolicy starter;  // Its expressions may dangle; do not read them.
};

struct SampledJob {
  workload::Job job;
  std::string id;
  std::vector<SampledAttempt> attempts{};
};

// One bin of the two-dimensional histogram of request and peak.
struct RequestBin {
  double job_count = 0, request_sum_mib = 0, peak_sum_mib = 0;
};

struct CauseTotals {
  double attempt_count = 0, core_hours = 0;
  condor::KillCause kill = condor::KillCause::kNone;
};

// Describes `kill`, or returns `cause` (the name of a rule) if `kill` is kNone.
std::string describe_cause(condor::KillCause kill, std::string_view cause);

// The chart data of one run. Its size is independent of the job count.
struct ChartData {
  using JobKey = std::pair<uint32_t, uint32_t>;       // Row and copy.
  using BinKey = std::tuple<int32_t, int32_t, bool>;  // Log bins of request and peak; peak > request.

  std::shared_ptr<const workload::Catalog> catalog;
  double node_count = 0, core_count = 0, physical_mib = 0;
  sim::Duration duration{};
  std::optional<double> hold_above;

  Breakdown breakdown;
  BinnedTimeSeries allocated_mib, used_mib, kills;
  std::map<BinKey, RequestBin> requests;
  std::map<std::string, CauseTotals, std::less<>> causes;
  std::map<JobKey, SampledJob> jobs;  // A sample common to all runs, plus the first kills of each cause.
};

class ChartDataObserver final : public condor::Observer {
 public:
  ChartDataObserver(const CompiledScenario& compiled_scenario, const workload::Workload& workload);

  void on_attempt_ended(const condor::AttemptRecord& attempt) override;
  void on_job_ended(const condor::JobRecord& job) override;
  void on_run_ended(sim::Time start, sim::Time end) override;

  std::shared_ptr<const ChartData> get_chart_data() const { return chart_data_; }

 private:
  void record_usage(const condor::AttemptRecord& attempt);
  void record_attempt(const condor::AttemptRecord& attempt);

  const workload::Workload& workload_;
  BreakdownObserver breakdown_;
  std::shared_ptr<ChartData> chart_data_ = std::make_shared<ChartData>();
  absl::flat_hash_map<ChartData::BinKey, RequestBin> requests_;
  sim::Time origin_;
  uint32_t sample_mask_;
  int segment_count_;
};

}  // namespace headroom::analysis::report
