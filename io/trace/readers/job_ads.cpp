#include "io/trace/readers/job_ads.h"

#include <fmt/format.h>

#include <csignal>

#include "io/text/text.h"
#include "io/trace/merge.h"
#include "io/trace/readers/hold_reason.h"
#include "io/trace/readers/readers.h"

namespace headroom::io::trace {
namespace {

constexpr double kIdle = 1, kRunning = 2, kRemoved = 3, kCompleted = 4, kTransferring = 6, kSuspended = 7;
constexpr double kSchedulerUniverse = 7, kGridUniverse = 9, kLocalUniverse = 12;

double compute_interval_s(double from, double to) { return to >= from ? to - from : kUnknown; }
double keep_if_positive(double value) { return value > 0 ? value : kUnknown; }

// The shadow writes an epoch ad as an attempt ends, before the schedd has added it to the totals.
bool is_epoch(const RawAd& ad) {
  return ad.has_attribute("EpochWriteDate"_name) || ad.has_attribute("RunInstanceID"_name);
}

HoldReason read_hold_reason(const RawAd& ad, classad::Name code, classad::Name subcode,
                            classad::Name reason) {
  return parse_hold_reason(ad.get_number(code), ad.get_number(subcode), ad.get_text(reason));
}

// The state of the job, and of its last attempt, when the ad was written.
struct JobProgress {
  explicit JobProgress(const RawAd& ad)
      : status(ad.get_number("JobStatus"_name)),
        epoch(is_epoch(ad)),
        earlier(read_hold_reason(ad, "LastHoldReasonCode"_name, "LastHoldReasonSubCode"_name,
                                 "LastHoldReason"_name)),
        current(read_hold_reason(ad, "HoldReasonCode"_name, "HoldReasonSubCode"_name, "HoldReason"_name)) {
    held = earlier.is_memory_related || current.is_memory_related;
    if (!current.is_memory_related && (epoch || status == kIdle))
      current =
          read_hold_reason(ad, "VacateReasonCode"_name, "VacateReasonSubCode"_name, "VacateReason"_name);
    last_start = value_or(ad.get_date_s("JobCurrentStartDate"_name),
                          ad.get_date_s("JobCurrentStartExecutingDate"_name));
    first_start = value_or(ad.get_date_s("JobStartDate"_name), last_start);
    const bool ran = has_value(first_start) || ad.get_number("RemoteWallClockTime"_name) > 0 ||
                     ad.get_number("CommittedTime"_name) > 0;
    start_count = value_or(ad.get_number("NumJobStarts"_name), ran || status == kCompleted ? 1 : 0);
    // NumJobStarts in the queue is updated some time after the start.
    if (start_count == 0 && !epoch && ran && (status == kRunning || status == kCompleted)) start_count = 1;
    if (!epoch && is_running() && earlier.is_memory_related) start_count = std::max(start_count, 2.0);
    start_count = std::clamp(start_count, 0.0, 1e6);
    recorded_status = infer_status(ad);
    if (recorded_status == RecordedJobStatus::kKilled && !current.is_memory_related)
      current = std::exchange(earlier, {});
  }

  RecordedJobStatus infer_status(const RawAd& ad) const {
    const RecordedJobStatus exit_status =
        ad.is_true("ExitBySignal"_name) && ad.get_number("ExitSignal"_name) == SIGKILL
            ? RecordedJobStatus::kKilled
            : RecordedJobStatus::kFinished;
    if (start_count == 0)
      return status == kRemoved ? RecordedJobStatus::kWithdrawn : RecordedJobStatus::kWaiting;
    if (status == kCompleted || !has_value(status)) return exit_status;
    if (current.is_memory_related) return RecordedJobStatus::kKilled;
    // Every exit is counted, also one that on_exit_hold or on_exit_remove kept in the queue.
    const bool always_exited = ad.get_number("NumJobCompletions"_name) >= start_count;
    if (epoch) {
      const bool exited = ad.has_attribute("ExitCode"_name) && !ad.has_attribute("HoldReasonCode"_name) &&
                          !ad.has_attribute("VacateReasonCode"_name);
      return exited || always_exited ? exit_status : RecordedJobStatus::kUnfinished;
    }
    const bool ran_since =
        status == kRemoved ? ad.get_number("LastJobStatus"_name) == kRunning : status != kIdle;
    if (earlier.is_memory_related && !ran_since) return RecordedJobStatus::kKilled;
    if (always_exited && !is_running()) return exit_status;
    return status == kRemoved ? RecordedJobStatus::kRemoved : RecordedJobStatus::kUnfinished;
  }

  bool is_running() const { return status == kRunning || status == kTransferring || status == kSuspended; }

  double status;
  bool epoch;
  HoldReason earlier, current;
  bool held = false;
  double first_start = kUnknown, last_start = kUnknown, start_count = 0;
  RecordedJobStatus recorded_status = RecordedJobStatus::kFinished;
};

void read_times(const RawAd& ad, const JobProgress& progress, JobRecord& job) {
  job.submit_s = value_or(ad.get_date_s("JobMaterializeDate"_name), ad.get_date_s("QDate"_name));
  job.status = progress.recorded_status;
  if (!job.has_started()) return;
  job.first_start_s = progress.first_start;
  const double total = ad.get_number("RemoteWallClockTime"_name);
  double last_attempt = kUnknown;
  if (progress.is_running()) {
    job.end_s =
        value_or(ad.get_date_s("EpochWriteDate"_name),
                 value_or(ad.get_date_s("ServerTime"_name), ad.get_date_s("LastJobLeaseRenewal"_name)));
    last_attempt = value_or(compute_interval_s(progress.last_start, job.end_s),
                            progress.epoch ? ad.get_number("ActivationDuration"_name) : 0);
    job.busy_s = value_or(total, 0) + last_attempt;
  } else {
    const double completion = ad.get_date_s("CompletionDate"_name);
    const double start = value_or(
        progress.last_start,
        ad.get_number("NumJobStarts"_name) == 1 || !has_value(total) ? progress.first_start : kUnknown);
    last_attempt = value_or(keep_if_positive(ad.get_number("LastRemoteWallClockTime"_name)),
                            compute_interval_s(start, completion));
    job.end_s = value_or(
        completion, value_or(progress.last_start + last_attempt, ad.get_date_s("EnteredCurrentStatus"_name)));
    job.busy_s = value_or(total, last_attempt);
  }

  // CommittedTime sums all completed attempts, which equals the run time only for a job that checkpoints.
  const double committed = keep_if_positive(ad.get_number("CommittedTime"_name));
  const bool resumes =
      ad.has_attribute("SuccessCheckpointExitCode"_name) || ad.get_number("NumCkpts"_name) > 0;
  const double mean_attempt = job.busy_s / progress.start_count;
  if (job.status != RecordedJobStatus::kFinished) {
    job.runtime_s = std::fmax(last_attempt, mean_attempt);
  } else if (progress.epoch) {
    job.runtime_s = last_attempt;
  } else {
    job.runtime_s = value_or(progress.start_count > 1 && !resumes ? std::fmin(committed, last_attempt)
                                                                  : value_or(committed, last_attempt),
                             mean_attempt);
  }
  const double suspended = ad.get_number(progress.start_count == 1 ? "CumulativeSuspensionTime"_name
                                                                   : "CommittedSuspensionTime"_name);
  if (suspended > 0 && suspended <= job.runtime_s) job.runtime_s -= suspended;
  if (progress.earlier.is_memory_related && progress.start_count > 1) {
    const double first_end =
        progress.start_count == 2 ? progress.first_start + job.busy_s - last_attempt : kUnknown;
    job.release_delay_s =
        compute_interval_s(value_or(ad.get_date_s("LastVacateTime"_name), first_end), progress.last_start);
    if (job.status != RecordedJobStatus::kFinished) job.release_delay_s = kUnknown;
  }
}

void read_holds(const RawAd& ad, const JobProgress& progress, JobRecord& job) {
  const HoldReason &earlier = progress.earlier, &current = progress.current;
  const double slot = ad.get_number("MemoryProvisioned"_name);
  job.held = progress.held;
  job.has_hold_data =
      ad.has_attribute("NumSystemHolds"_name) || ad.has_attribute("NumHolds"_name) || progress.held;
  job.has_cgroup_kill = earlier.is_cgroup_kill || current.is_cgroup_kill;
  job.has_slot_size = has_value(slot);
  job.exceeded_slot =
      job.peak_mib > slot && !job.is_peak_rounded && !job.has_cgroup_kill && progress.start_count == 1;
  // Sampling misses the peak at a kill, so the limit is a lower bound on the peak.
  if (current.is_cgroup_kill)
    job.peak_mib =
        std::fmax(job.peak_mib, value_or(current.min_peak_mib, value_or(slot, job.request.mib) + 1));
  if (earlier.min_peak_mib <= value_or(slot, job.request.mib))
    job.peak_mib = std::fmax(job.peak_mib, earlier.min_peak_mib);

  MemoryRequest& request = job.request;
  request.last_mib =
      progress.epoch || has_value(ad.get_number("RequestMemory"_name)) ? request.mib : kUnknown;
  if (!has_value(request.last_mib)) return;  // An expression was evaluated as at submission.
  const bool retried =
      ad.has_attribute("TransformOnEvict"_name) || ad.has_attribute("RetryRequestMemory"_name);
  const bool restarted = progress.start_count > 1 || (progress.epoch && earlier.is_memory_related);
  if (restarted && (retried || earlier.is_memory_related || current.is_memory_related))
    request.raise_count = std::max(1, static_cast<int>(progress.start_count) - 1);
  request.last_raise_count = request.raise_count;
  if (earlier.is_memory_related && !current.is_memory_related) {
    request.stopped_slot_mib = earlier.limit_mib;
    request.stopped_request_mib = earlier.request_mib;
  } else if (progress.start_count == 1 && current.request_mib < request.mib) {
    request.mib = current.request_mib;  // Edited while held.
  }
}

}  // namespace

std::string release_of(const RawAd& ad) {
  const std::string version = ad.get_text("CondorVersion"_name);
  const size_t begin = std::min(version.find_first_of("0123456789"), version.size());
  return version.substr(begin, version.find_first_not_of("0123456789.", begin) - begin);
}

void JobAdReader::add_ad(const RawAd& ad) {
  const double universe = ad.get_number("JobUniverse"_name);
  if (universe == kSchedulerUniverse || universe == kLocalUniverse || universe == kGridUniverse)
    return trace_.skip_record("does not run in a slot (DAGMan, or the local or grid universe)", ad.origin);
  if (ad.has_attribute("EpochAdType"_name) && ad.get_text("EpochAdType"_name) != "EPOCH")
    return trace_.skip_record("an epoch record of a transfer or a spawn, not of an attempt", ad.origin);
  const JobProgress progress(ad);
  JobRecord job{.from_htcondor = true};
  read_identity(ad, job);
  read_times(ad, progress, job);
  if (ad.get_date_error()) return;
  read_peak(ad, job);
  const std::string release = release_of(ad);
  if (!release.empty()) ++trace_.releases[release];
  commands_.extract_commands(ad, release, job);
  read_holds(ad, progress, job);
  keep_attributes(ad, job);
  if (job.has_started() && !progress.is_running() && !ad.has_attribute("NumJobStarts"_name) &&
      !has_value(progress.last_start) && !ad.has_attribute("CommittedTime"_name))
    ++trace_.notes
          ["have only RemoteWallClockTime, which adds up any earlier attempts; export CommittedTime too"];
  if (ad.get_number("RequestGpus"_name) > 0) ++trace_.notes["ask for GPUs, which are not simulated"];
  trace_.add_job(std::move(job), ad.origin);
}

void JobAdReader::read_identity(const RawAd& ad, JobRecord& job) {
  const std::vector<std::string> global = split(ad.get_text("GlobalJobId"_name), "#");
  if (global.size() == 3) {
    job.schedd = trace_.intern_string(global[0]);
    job.id = global[1];
  } else if (has_value(ad.get_number("ClusterId"_name) + ad.get_number("ProcId"_name))) {
    job.id = fmt::format("{}.{}", ad.get_number("ClusterId"_name), ad.get_number("ProcId"_name));
  } else {
    job.id = ad.get_text(ad.has_attribute("ID"_name) ? "ID"_name : "JobId"_name);
  }
  // Fair share follows the accounting user, who need not be the Unix one. derived_columns.h has the same
  // derivations as ClassAd expressions.
  std::string owner = ad.get_text("AcctGroupUser"_name), group = ad.get_text("AcctGroup"_name);
  if (const std::string accounting_group = ad.get_text("AccountingGroup"_name);
      owner.empty() && group.empty() && !accounting_group.empty()) {
    const size_t dot = accounting_group.rfind('.');
    owner = accounting_group.substr(dot + 1);
    if (dot != std::string::npos) group = accounting_group.substr(0, dot);
  }
  if (owner.empty()) owner = ad.get_text(ad.has_attribute("Owner"_name) ? "Owner"_name : "User"_name);
  job.owner = trace_.intern_string(owner.substr(0, owner.find('@')));
  job.group = trace_.intern_string(group);
  const std::string slot =
      ad.get_text(ad.has_attribute("RemoteHost"_name) ? "RemoteHost"_name : "LastRemoteHost"_name);
  if (!slot.empty()) job.node = trace_.intern_string(std::string_view(slot).substr(slot.rfind('@') + 1));
  job.executable = trace_.intern_string(ad.get_text("Cmd"_name));
  job.task = job.executable.substr(job.executable.find_last_of("/\\") + 1);
}

void JobAdReader::read_peak(const RawAd& ad, JobRecord& job) {
  const double raw = keep_if_positive(ad.get_number("ResidentSetSize_RAW"_name)) / 1024,
               plain = keep_if_positive(ad.get_number("ResidentSetSize"_name)) / 1024;
  // In an epoch ad ResidentSetSize is current, and ResidentSetSize_RAW is from the previous attempt.
  job.peak_mib = is_epoch(ad) ? select_peak_mib(raw, plain) : value_or(raw, plain);
  if (!has_value(job.peak_mib)) job.peak_mib = keep_if_positive(ad.get_number("MemoryUsage"_name));
  job.is_peak_rounded = has_value(job.peak_mib) && !has_value(raw) && !is_epoch(ad);
  const double image = ad.get_number("ImageSize_RAW"_name) / 1024;
  if (!job.has_started()) return;
  if (options_.trust_image_size) job.peak_mib = std::fmax(job.peak_mib, image);
  if (!is_epoch(ad)) job.samples = {raw, image, ad.get_number("MemoryProvisioned"_name)};
}

void JobAdReader::keep_attributes(const RawAd& ad, JobRecord& job) {
  if (options_.kept_attributes.empty()) return;
  ad.for_each_name([&](classad::Name name) {
    const auto kept = options_.kept_attributes.find(name);
    if (kept != options_.kept_attributes.end())
      job.attributes.emplace_back(trace_.intern_string(kept->second),
                                  trace_.intern_string(ad.get_text(name)));
  });
}

}  // namespace headroom::io::trace
