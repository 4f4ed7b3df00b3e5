#include "io/trace/readers/job_events.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "io/text/quantities.h"
#include "io/trace/merge.h"

namespace headroom::io::trace {
namespace {

constexpr double kExitReportS = 2, kSnapshotIntervalS = 15;

// Event 006 reports a running maximum, so the samples of all attempts merge into one rising curve.
workload::Curve::Columns build_curve(std::vector<std::pair<double, double>> samples, double runtime_s) {
  std::ranges::sort(samples);
  // The event at exit reports an earlier snapshot, so move the last sample back.
  if (double& last_s = samples.back().first; samples.size() > 1 && last_s > runtime_s - kExitReportS)
    last_s -= std::min(kSnapshotIntervalS, (last_s - samples[samples.size() - 2].first) / 2);
  workload::Curve::Columns curve;
  const auto add = [&](double seconds, uint32_t kib) {
    curve.times.push_back(sim::from_seconds(std::clamp(seconds, 0.0, runtime_s)));
    curve.resident.push_back(kib);
  };
  for (const auto& [seconds, mib] : samples) {
    const uint32_t kib = to_step_kib(mib);
    if (curve.resident.empty() || kib > curve.resident.back()) add(curve.resident.empty() ? 0 : seconds, kib);
  }
  if (curve.times.back() < sim::from_seconds(runtime_s)) add(runtime_s, curve.resident.back());
  return curve;
}

// `<10.0.8.10:9618?addrs=...>`: the port and the rest change when the schedd restarts.
std::string_view get_host(std::string_view address) {
  return address.substr(0, address.substr(0, address.find('?')).rfind(':'));
}

}  // namespace

void EventLogReader::add_event(const Event& event) {
  if (event.cluster < 0 || event.proc < 0) return;
  const std::pair key(event.cluster, event.proc);
  auto found = open_jobs_.find(key);
  if (found != open_jobs_.end() && event.type == Event::kSubmit) {
    close_job(found->second);
    open_jobs_.erase(found);
    found = open_jobs_.end();
  }
  if (found == open_jobs_.end()) {
    constexpr int kInitialEventTypes[] = {Event::kSubmit,     Event::kExecute, Event::kEvicted,
                                          Event::kTerminated, Event::kAborted, Event::kHeld};
    if (!std::ranges::contains(kInitialEventTypes, event.type)) return;
    found = open_jobs_.try_emplace(key).first;
    found->second.record = {.id = fmt::format("{}.{}", event.cluster, event.proc),
                            .clock = ClockType::kLocal,
                            .status = RecordedJobStatus::kWaiting,
                            .from_htcondor = true,
                            .has_hold_data = true};
  }
  JobState& job = found->second;
  job.now_s = std::fmax(job.now_s, event.time_s);  // The log's clock is not monotonic.
  apply_event(job, event);
  if (event.type == Event::kTerminated || event.type == Event::kAborted) {
    close_job(job);
    open_jobs_.erase(found);
  }
}

void EventLogReader::apply_event(JobState& job, const Event& event) {
  JobRecord& record = job.record;
  switch (event.type) {
    case Event::kSubmit:
      record.submit_s = job.now_s;
      record.schedd = trace_.intern_string(get_host(event.text));
      break;
    case Event::kInformation:
      if (!event.text.empty()) record.owner = trace_.intern_string(event.text);
      break;
    case Event::kTransfer:
      if (event.starts_input) job.input_start_s = job.now_s;
      break;
    case Event::kExecute: start_attempt(job, event); break;
    case Event::kSize: add_sample(job, event.resident_mib > 0 ? event.resident_mib : event.usage_mib); break;
    case Event::kSuspended: job.suspended_at_s = job.now_s; break;
    case Event::kResumed:
      job.suspended_s += value_or(job.now_s - std::exchange(job.suspended_at_s, kUnknown), 0);
      break;
    case Event::kShadowException:
    case Event::kReconnectFailed: end_attempt(job); break;
    case Event::kEvicted:
    case Event::kHeld: {
      if (event.requeued) return on_exit(job, event);
      read_resources(job, event);
      end_attempt(job);
      const HoldReason cause = parse_hold_reason(event.code, event.subcode, event.text);
      if (!cause.is_memory_related || !record.has_started()) break;
      on_memory_stop(job, cause);
      record.held |= event.type == Event::kHeld;
      if (event.type == Event::kHeld) job.held_at_s = job.now_s;
      break;
    }
    case Event::kReleased:
      record.release_delay_s =
          value_or(record.release_delay_s, job.now_s - std::exchange(job.held_at_s, kUnknown));
      break;
    case Event::kTerminated: on_exit(job, event); break;
    case Event::kAborted:
      end_attempt(job);
      if (record.status != RecordedJobStatus::kKilled)
        record.status = record.has_started() ? RecordedJobStatus::kRemoved : RecordedJobStatus::kWithdrawn;
      break;
    default: break;
  }
}

// An attempt occupies its slot from the start of input transfer, as in the history.
void EventLogReader::start_attempt(JobState& job, const Event& event) {
  const double input_start_s = job.input_start_s;
  end_attempt(job);
  job.start_s = value_or(input_start_s, job.now_s);
  job.slot_mib = event.slot_mib;
  job.stopped = false;
  job.record.first_start_s = value_or(job.record.first_start_s, job.start_s);
  job.record.status = RecordedJobStatus::kUnfinished;
  if (job.record.cpus == 0 && event.cpus >= 1) job.record.cpus = round_up_cpus(event.cpus);
}

void EventLogReader::end_attempt(JobState& job) {
  job.input_start_s = kUnknown;
  if (!has_value(job.start_s)) return;
  JobRecord& record = job.record;
  const double length = job.now_s - std::exchange(job.start_s, kUnknown);
  const double suspended = std::exchange(job.suspended_s, 0) +
                           value_or(job.now_s - std::exchange(job.suspended_at_s, kUnknown), 0);
  job.last_attempt_s = std::max(0.0, length - suspended);
  record.runtime_s = std::fmax(record.runtime_s, job.last_attempt_s);
  record.busy_s = value_or(record.busy_s, 0) + length;
  record.end_s = job.now_s;
}

void EventLogReader::on_exit(JobState& job, const Event& event) {
  if (!has_value(job.start_s)) job.start_s = job.now_s - event.busy_s;  // The log began after the job did.
  read_resources(job, event);
  job.last_attempt_s = kUnknown;
  end_attempt(job);
  job.record.status = event.signal == SIGKILL ? RecordedJobStatus::kKilled : RecordedJobStatus::kFinished;
  if (job.record.status == RecordedJobStatus::kFinished)
    job.record.runtime_s = job.completed_run_s = job.last_attempt_s;
}

void EventLogReader::add_sample(JobState& job, double mib) {
  // A new attempt first reports the rounded peak of the previous one, which is not a measurement.
  const bool is_carried_over =
      job.last_attempt_s >= 0 && select_peak_mib(job.sampled_mib, mib) == job.sampled_mib;
  if (!(mib > 0) || mib <= job.sampled_mib || is_carried_over) return;
  job.sampled_mib = mib;
  job.samples.emplace_back(
      value_or(job.now_s - job.start_s - job.suspended_s, value_or(job.last_attempt_s, 0)), mib);
  job.record.exceeded_slot |= mib > job.slot_mib;
}

// Applies the resource table of an event that ends an attempt.
void EventLogReader::read_resources(JobState& job, const Event& event) {
  JobRecord& record = job.record;
  if (event.cpus >= 1) record.cpus = round_up_cpus(event.cpus);
  job.slot_mib = value_or(event.slot_mib, job.slot_mib);
  if (job.samples.empty() && event.usage_mib > 0)
    record.peak_mib = std::fmax(record.peak_mib, event.usage_mib);
  if (!has_value(job.last_attempt_s)) record.exceeded_slot |= job.sampled_mib > job.slot_mib;
  MemoryRequest& request = record.request;
  request.last_mib = std::fmax(request.last_mib, event.request_mib);
  request.last_raise_count = job.stop_count - (job.stopped ? 1 : 0);
  if (has_value(request.mib) || !has_value(event.request_mib)) return;
  request.mib = event.request_mib;
  request.raise_count = request.last_raise_count;
  request.is_default = request.mib <= 1;
}

void EventLogReader::on_memory_stop(JobState& job, const HoldReason& cause) {
  JobRecord& record = job.record;
  record.status = RecordedJobStatus::kKilled;
  record.has_cgroup_kill |= cause.is_cgroup_kill;
  if (cause.is_cgroup_kill)
    record.peak_mib = std::fmax(record.peak_mib, value_or(cause.min_peak_mib, job.slot_mib + 1));
  if (!std::exchange(job.stopped, true)) ++job.stop_count;
  MemoryRequest& request = record.request;
  if (has_value(request.mib)) return;
  if (has_value(cause.request_mib)) {
    request.mib = cause.request_mib;
    request.raise_count = job.stop_count - 1;
  } else {
    request.stopped_slot_mib = value_or(cause.limit_mib, job.slot_mib);
  }
}

void EventLogReader::close_job(JobState& job) {
  end_attempt(job);
  JobRecord& record = job.record;
  // A later attempt that has run for longer shows that the earlier one failed early.
  if (record.runtime_s <= job.completed_run_s && record.status != RecordedJobStatus::kKilled)
    record.status = RecordedJobStatus::kFinished;
  record.peak_mib = std::fmax(record.peak_mib, job.sampled_mib);
  record.has_slot_size = has_value(job.slot_mib);
  record.exceeded_slot &= !record.has_cgroup_kill;
  if (!has_value(record.request.mib) && record.has_started()) {
    // No attempt ended with a table of resources.
    record.request.stopped_slot_mib = value_or(record.request.stopped_slot_mib, job.slot_mib);
  }
  if (record.request.is_default && trace_.old_default_request.empty())
    trace_.old_default_request = kOldDefaultRequest;
  if (!job.samples.empty() && has_value(record.runtime_s)) {
    record.curve = static_cast<int>(trace_.curves.size());
    trace_.curves.push_back(
        {"", build_curve(std::move(job.samples),
                         std::clamp(record.runtime_s, 0.0, sim::to_seconds(kMaxDuration)))});
  }
  const sim::SourceLocation origin{"job " + record.id};
  trace_.add_job(std::move(record), origin);
}

void EventLogReader::close_open_jobs() {
  for (auto& [id, job] : open_jobs_) close_job(job);
  open_jobs_.clear();
}

}  // namespace headroom::io::trace
