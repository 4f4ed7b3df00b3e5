#include "analysis/metrics/summary.h"

#include <algorithm>
#include <numeric>

#include "sim/memory.h"
#include "sim/quantile.h"

namespace headroom::analysis {
namespace {

using condor::KillCause;
using condor::Outcome;

// In the order of condor::Fate.
constexpr double Summary::* kFinalStateColumns[] = {&Summary::completed, &Summary::failed,
                                                    &Summary::held,      &Summary::removed,
                                                    &Summary::unmatched, &Summary::unfinished};

double to_hours(int64_t milliseconds) { return sim::to_hours(sim::Duration{milliseconds}); }

}  // namespace

double compute_mean(const std::vector<double>& values) {
  if (values.empty()) return 0;
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Summarizer::Summarizer(const workload::Workload& workload, int64_t core_count)
    : first_measured_job_(workload.jobs.data() + workload.warm_up_job_count), core_count_(core_count) {
  waits_s_.reserve(workload.jobs.size());
}

void Summarizer::on_attempt_ended(const condor::AttemptRecord& attempt) {
  const int64_t core_count = get_working_core_count(attempt);
  const sim::Duration length = attempt.end - attempt.start;
  (is_useful_attempt(attempt) ? useful_core_ms_ : lost_core_ms_) +=
      core_count * (length - attempt.stall_time).count();
  stalled_core_ms_ += core_count * attempt.stall_time.count();
  unused_core_ms_ +=
      attempt.slot.cpus * (attempt.end - attempt.match_time).count() - core_count * length.count();
  allocated_mib_ms_ += attempt.slot.memory.to_double() * static_cast<double>(length.count());
  used_kib_ms_ += attempt.used_kib_ms;
  summary_.evictions += attempt.outcome == Outcome::kEvicted ? 1 : 0;
  summary_.cgroup_kills += attempt.kill_cause == KillCause::kCgroupLimit ? 1 : 0;
  summary_.node_oom_kills += attempt.kill_cause == KillCause::kNodeOom ? 1 : 0;
  summary_.bystander_kills += attempt.is_bystander ? 1 : 0;
  last_end_ = attempt.end;
  free_time_at_last_end_ = get_free_time_until(attempt.end);
}

void Summarizer::on_job_ended(const condor::JobRecord& job) {
  ++summary_.jobs;
  ++(summary_.*kFinalStateColumns[static_cast<size_t>(job.final_state)]);
  summary_.holds += job.hold_count;
  held_job_count_ += job.hold_count > 0 ? 1 : 0;
  summary_.looping += job.is_looping ? 1 : 0;
  summary_.refused += job.is_rejected ? 1 : 0;
  if (job.first_start_time != sim::kNever && job.job >= first_measured_job_)
    sim::append_prefaulted(waits_s_) = sim::to_seconds(job.first_start_time - job.submit_time);
}

Summarizer::FreeTime Summarizer::get_free_time_until(sim::Time time) const {
  const int64_t elapsed = (time - free_cores_.time).count();
  return {free_time_.stranded + free_cores_.stranded_count * elapsed,
          free_time_.blocked + free_cores_.blocked_count * elapsed};
}

void Summarizer::on_free_cores_changed(const condor::FreeCoresRecord& record) {
  free_time_ = get_free_time_until(record.time);
  free_cores_ = record;
}

void Summarizer::on_run_ended(sim::Time start, sim::Time end) {
  constexpr double kHourMs = 3.6e6;
  const FreeTime free = end == last_end_ || end == start ? free_time_at_last_end_ : get_free_time_until(end);
  const int64_t capacity = core_count_ * (end - start).count();
  Summary& summary = summary_;
  summary.held_share = summary.jobs > 0 ? held_job_count_ / summary.jobs : 0;
  summary.makespan_s = sim::to_seconds(end - start);
  summary.jobs_per_day = end > start ? summary.completed * 24 / sim::to_hours(end - start) : 0;
  summary.wait_mean_s = compute_mean(waits_s_);
  summary.wait_p50_s = sim::compute_quantile(waits_s_, 0.5);
  summary.wait_p95_s = sim::compute_quantile(waits_s_, 0.95);
  summary.capacity_core_hours = to_hours(capacity);
  summary.useful_core_hours = to_hours(useful_core_ms_);
  summary.lost_core_hours = to_hours(lost_core_ms_);
  summary.stalled_core_hours = to_hours(stalled_core_ms_);
  summary.stranded_core_hours = to_hours(free.stranded);
  summary.blocked_core_hours = to_hours(free.blocked);
  summary.idle_core_hours = to_hours(unused_core_ms_ - free.stranded - free.blocked);
  summary.wasted_core_hours = to_hours(lost_core_ms_ + stalled_core_ms_ + free.stranded + free.blocked);
  summary.allocated_gib_hours = allocated_mib_ms_ / 1024 / kHourMs;
  summary.used_gib_hours = used_kib_ms_ / 1024 / 1024 / kHourMs;
}

}  // namespace headroom::analysis
