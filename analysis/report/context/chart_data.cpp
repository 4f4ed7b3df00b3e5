#include "analysis/report/context/chart_data.h"

#include <bit>

namespace headroom::analysis::report {
namespace {

constexpr size_t kSampledJobCount = 1024, kMaxAttemptsPerJob = 4, kSampledAttemptsPerCause = 3;

// Segments per attempt decrease with the job count: individual curves average out in a large pool's total.
constexpr size_t kTotalSegmentCount = 20'000, kMaxSegmentsPerAttempt = 200;

// The float's exponent and top five mantissa bits: 32 bins per power of two.
int32_t compute_log_bin(double mib) { return std::bit_cast<int32_t>(static_cast<float>(mib)) >> 18; }

}  // namespace

std::string describe_cause(condor::KillCause kill, std::string_view cause) {
  switch (kill) {
    case condor::KillCause::kCgroupLimit: return "the kernel's limit";
    case condor::KillCause::kNodeOom: return "the kernel on a full node";
    case condor::KillCause::kAllocationFailed: return "a refused allocation";
    case condor::KillCause::kNone: break;
  }
  return std::string(cause);
}

ChartDataObserver::ChartDataObserver(const CompiledScenario& compiled_scenario,
                                     const workload::Workload& workload)
    : workload_(workload),
      breakdown_(workload, /*by_node_group=*/false),
      origin_(workload.jobs.empty() ? sim::Time{} : workload.jobs.front().submit),
      sample_mask_(static_cast<uint32_t>(std::bit_ceil(workload.jobs.size() / kSampledJobCount + 1) - 1)),
      segment_count_(static_cast<int>(
          std::min(kTotalSegmentCount / (workload.jobs.size() + 1), kMaxSegmentsPerAttempt))) {
  const condor::Pool& pool = compiled_scenario.built.pool;
  chart_data_->catalog = workload.catalog;
  chart_data_->core_count = static_cast<double>(pool.count_cores());
  if (const auto& rule = compiled_scenario.scenario.policy.hold_above) chart_data_->hold_above = rule->value;
  for (const condor::NodeGroup& group : pool.groups) {
    chart_data_->node_count += group.hardware.count;
    chart_data_->physical_mib += group.hardware.count * sim::to_real_mib(group.hardware.machine.ram);
  }
}

void ChartDataObserver::record_usage(const condor::AttemptRecord& attempt) {
  const sim::Duration duration = attempt.end - attempt.start;
  const workload::Curve& curve = workload_.catalog->curves[attempt.job->curve];
  const bool is_segmented =
      segment_count_ > 1 && attempt.job->curve != workload::kFlatCurve && attempt.stall_time.count() == 0;
  const auto add_segment = [&](sim::Time from, sim::Time to, double kib_ms) {
    if (to > from)
      chart_data_->used_mib.add_level(from - origin_, to - origin_, kib_ms / 1024 / (to - from).count());
  };
  if (!is_segmented) return add_segment(attempt.start, attempt.end, attempt.used_kib_ms);
  const condor::Hardware& hardware = attempt.group->hardware;
  condor::JobProcess process;
  process.start(curve, attempt.job->get_usage(), hardware.speed, hardware.job_overhead, attempt.start);
  double previous_kib_ms = 0;
  for (int segment = 1; segment <= segment_count_; ++segment) {
    const sim::Time to = attempt.start + duration * segment / segment_count_;
    const double cumulative_kib_ms = process.get_used_kib_ms(to);
    add_segment(attempt.start + duration * (segment - 1) / segment_count_, to,
                cumulative_kib_ms - std::exchange(previous_kib_ms, cumulative_kib_ms));
  }
}

void ChartDataObserver::record_attempt(const condor::AttemptRecord& attempt) {
  const workload::Job& job = *attempt.job;
  SampledJob& sampled =
      chart_data_->jobs.try_emplace({job.row, job.copy}, SampledJob{job, workload_.get_job_id(job)})
          .first->second;
  if (sampled.attempts.size() == kMaxAttemptsPerJob) return;
  const condor::NodeGroup& group = *attempt.group;
  condor::AttemptRecord record = attempt;
  record.job = nullptr;
  record.group = nullptr;
  record.cause = {};
  sampled.attempts.push_back(
      {record, std::string(attempt.cause), group.hardware.speed, group.hardware.job_overhead, group.starter});
}

void ChartDataObserver::on_attempt_ended(const condor::AttemptRecord& attempt) {
  breakdown_.on_attempt_ended(attempt);
  chart_data_->allocated_mib.add_level(attempt.start - origin_, attempt.end - origin_,
                                       attempt.slot.memory.to_double());
  record_usage(attempt);
  bool is_sampled = (attempt.job->row & sample_mask_) == 0;
  if (!is_useful_attempt(attempt)) {
    auto entry = chart_data_->causes.find(attempt.cause);
    if (entry == chart_data_->causes.end())
      entry = chart_data_->causes.emplace(attempt.cause, CauseTotals{}).first;
    CauseTotals& totals = entry->second;
    totals.kill = attempt.kill_cause;
    is_sampled |= ++totals.attempt_count <= kSampledAttemptsPerCause;
    totals.core_hours +=
        get_working_core_count(attempt) * sim::to_hours(attempt.end - attempt.start - attempt.stall_time);
    chart_data_->kills.add_event(attempt.end - origin_);
  }
  if (is_sampled ||
      (attempt.attempt > 1 && chart_data_->jobs.contains({attempt.job->row, attempt.job->copy})))
    record_attempt(attempt);
}

void ChartDataObserver::on_job_ended(const condor::JobRecord& job) {
  breakdown_.on_job_ended(job);
  const double request = job.first_request.to_double(), peak = sim::to_real_mib(sim::Kib{job.job->peak_kib});
  if (request <= 0 || peak <= 0) return;
  RequestBin& bin = requests_[{compute_log_bin(request), compute_log_bin(peak), peak > request}];
  ++bin.job_count;
  bin.request_sum_mib += request;
  bin.peak_sum_mib += peak;
}

void ChartDataObserver::on_run_ended(sim::Time start, sim::Time end) {
  breakdown_.on_run_ended(start, end);
  chart_data_->breakdown = breakdown_.get_rows();
  chart_data_->requests.insert(requests_.begin(), requests_.end());
  chart_data_->duration = std::max(end - origin_, sim::Duration{});
  for (BinnedTimeSeries* timeline :
       {&chart_data_->allocated_mib, &chart_data_->used_mib, &chart_data_->kills})
    timeline->extend_to(chart_data_->duration);
}

}  // namespace headroom::analysis::report
