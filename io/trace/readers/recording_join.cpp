// Joins the attempts that `headroom record` saw to the jobs of a history.
#include <algorithm>
#include <ranges>

#include "io/text/quantities.h"
#include "io/trace/merge.h"
#include "io/trace/readers/recording.h"

namespace headroom::io::trace {
namespace {

using RecordedStep = RecordedAttempt::Step;

constexpr double kMinCoverage = 0.9;      // The fraction of a run that a curve needs.
constexpr double kMaxStartupDelayS = 10;  // Polling, and the starter's setup, shorten a recording.
constexpr double kMaxClockSkewS = 60;

// The parts of a GlobalJobId, as a record without an id if there is none.
JobRecord parse_global_id(std::string_view global_id) {
  const size_t first = global_id.find('#'), last = global_id.rfind('#');
  if (first == last) return {};
  return {.id = std::string(global_id.substr(first + 1, last - first - 1)),
          .schedd = global_id.substr(0, first),
          .submit_s = parse_number(global_id.substr(last + 1)).value_or(kUnknown),
          .from_htcondor = true};
}

// Whether `later` is the same attempt, seen by a restarted recorder or in a copy of the file.
bool is_continuation(const RecordedAttempt& earlier, const RecordedAttempt& later) {
  if (std::tie(earlier.node, earlier.cgroup, earlier.inode) !=
      std::tie(later.node, later.cgroup, later.inode))
    return false;
  if (!earlier.global_id.empty() && !later.global_id.empty() && earlier.global_id != later.global_id)
    return false;
  return later.get_start_s() < earlier.get_end_s() || later.get_start_s() == earlier.get_start_s() ||
         (!earlier.has_end && !later.has_start);
}

std::vector<RecordedAttempt> merge_continuations(std::vector<RecordedAttempt> parts) {
  std::ranges::sort(parts, {}, [](const RecordedAttempt& part) {
    return std::tie(part.node, part.cgroup, part.steps.front().time_s, part.steps.back().time_s);
  });
  std::vector<RecordedAttempt> attempts;
  for (RecordedAttempt& part : parts) {
    if (attempts.empty() || !is_continuation(attempts.back(), part)) {
      attempts.push_back(std::move(part));
      continue;
    }
    RecordedAttempt& attempt = attempts.back();
    const double previous_end_s = attempt.get_end_s();
    attempt.gap_s += std::max(0.0, part.get_start_s() - previous_end_s);
    attempt.has_end |= part.has_end;
    std::ranges::copy_if(part.steps, std::back_inserter(attempt.steps),
                         [&](const RecordedStep& step) { return step.time_s > previous_end_s; });
    if (attempt.global_id.empty())
      std::tie(attempt.global_id, attempt.owner, attempt.request_cpus, attempt.request_mib) =
          std::tie(part.global_id, part.owner, part.request_cpus, part.request_mib);
  }
  std::ranges::stable_sort(attempts, {}, &RecordedAttempt::get_start_s);
  return attempts;
}

double get_length_s(const RecordedAttempt& attempt) { return attempt.get_end_s() - attempt.get_start_s(); }

double get_peak_mib(const RecordedAttempt& attempt) {
  return sim::to_real_mib({std::ranges::max(attempt.steps, {}, &RecordedStep::usage_kib).usage_kib});
}

bool is_whole(const RecordedAttempt& attempt) {
  return attempt.has_start && attempt.has_end &&
         attempt.gap_s <= std::max(kMaxStartupDelayS, (1 - kMinCoverage) * get_length_s(attempt));
}

int add_recorded_curve(const RecordedAttempt& attempt, Trace& trace) {
  workload::Curve::Columns curve;
  for (const RecordedStep& step : attempt.steps) {
    curve.times.push_back(
        sim::from_seconds(std::min(step.time_s - attempt.get_start_s(), sim::to_seconds(kMaxDuration))));
    curve.resident.push_back(step.usage_kib);
    curve.cache.push_back(step.cache_kib);
  }
  trace.curves.push_back({"", std::move(curve)});
  return static_cast<int>(trace.curves.size()) - 1;
}

void add_attempt_as_job(const RecordedAttempt& attempt, Trace& trace) {
  const std::string id = parse_global_id(attempt.global_id).id;
  // Without an id, add_job() does not merge equally named cgroups of different nodes.
  const size_t previous_job_count = trace.jobs.size();
  trace.add_job({.owner = trace.intern_string(attempt.owner),
                 .submit_s = attempt.get_start_s(),
                 .runtime_s = get_length_s(attempt),
                 .peak_mib = get_peak_mib(attempt),
                 .request = {.mib = attempt.request_mib},
                 .cpus = round_up_cpus(attempt.request_cpus),
                 .curve = add_recorded_curve(attempt, trace),
                 .status = attempt.has_start && attempt.has_end ? RecordedJobStatus::kFinished
                                                                : RecordedJobStatus::kUnfinished},
                attempt.origin);
  if (trace.jobs.size() > previous_job_count) trace.jobs.back().id = id.empty() ? attempt.cgroup : id;
}

bool is_attempt_of(const RecordedAttempt& attempt, JobRecord identity, const JobRecord& job) {
  if (!job.schedd.empty() && !identity.schedd.empty() && job.schedd != identity.schedd) return false;
  // A factory's job is submitted when it is materialized, which can be long after the time in its id.
  if (job.first_start_s - kMaxClockSkewS <= attempt.get_start_s() && attempt.get_start_s() <= job.end_s)
    identity.submit_s = kUnknown;
  return match_duplicate(job, identity).has_value();
}

// Whether `attempt` shows the run that `job.runtime_s` describes, which is the last one.
bool covers_last_run(const RecordedAttempt& attempt, const JobRecord& job) {
  const bool has_several_runs = job.busy_s > job.runtime_s + kMaxStartupDelayS;
  const double last_run_middle_s = job.end_s - job.runtime_s / 2;
  if (has_several_runs && job.clock == ClockType::kUnix &&
      (attempt.get_end_s() < last_run_middle_s || attempt.get_start_s() > job.end_s))
    return false;
  // The run time includes file transfers, for which the job has no cgroup.
  if (is_whole(attempt) && (!has_several_runs || job.clock == ClockType::kUnix)) return true;
  return get_length_s(attempt) - attempt.gap_s >=
         std::max(kMinCoverage * job.runtime_s - kMaxStartupDelayS, job.runtime_s / 2);
}

// HTCondor's figure may include cache, and be rounded. Anything more was used outside the recorded cgroup.
bool explains_reported_peak(const RecordedAttempt& attempt, const JobRecord& job) {
  const auto get_charged_mib = [](const RecordedStep& step) {
    return sim::to_real_mib({step.usage_kib}) + sim::to_real_mib({step.cache_kib});
  };
  const double charged_mib = std::ranges::max(attempt.steps | std::views::transform(get_charged_mib));
  return job.status == RecordedJobStatus::kKilled ||
         !(job.peak_mib > (job.is_peak_rounded ? 1.5 : 1.1) * charged_mib + 16);
}

// `attempts` are in order of their start.
void apply_attempts(const std::vector<const RecordedAttempt*>& attempts, JobRecord& job, Trace& trace) {
  const auto last_run = std::ranges::find_last_if(
      attempts, [&](const auto* attempt) { return covers_last_run(*attempt, job); });
  if (last_run.empty()) {
    ++trace
          .notes["are recorded for only part of their last run, which can raise the peak but gives no curve"];
  } else if (const RecordedAttempt& attempt = *last_run.front(); !explains_reported_peak(attempt, job)) {
    ++trace
          .notes["have a higher peak in the history than their recording explains, and get no curve from it"];
  } else {
    ++trace.notes["have a curve measured by `headroom record`"];
    job.curve = add_recorded_curve(attempt, trace);
    if (job.status == RecordedJobStatus::kFinished && is_whole(attempt)) {
      job.peak_mib = get_peak_mib(attempt);
      job.is_peak_rounded = false;
      return;
    }
  }
  for (const RecordedAttempt* attempt : attempts) {
    if (get_peak_mib(*attempt) <= job.peak_mib) continue;
    job.peak_mib = get_peak_mib(*attempt);
    job.is_peak_rounded = false;
  }
}

}  // namespace

void join_recordings(std::vector<RecordedAttempt> attempts, Trace& trace) {
  if (attempts.empty()) return;
  attempts = merge_continuations(std::move(attempts));
  if (trace.jobs.empty()) {
    for (const RecordedAttempt& attempt : attempts) add_attempt_as_job(attempt, trace);
    return;
  }
  absl::flat_hash_map<std::string, std::vector<size_t>> job_indexes_by_id;
  for (const RecordedAttempt& attempt : attempts)
    job_indexes_by_id.try_emplace(parse_global_id(attempt.global_id).id);
  job_indexes_by_id.erase("");
  for (size_t index = 0; index < trace.jobs.size(); ++index)
    if (const auto entry = job_indexes_by_id.find(trace.jobs[index].id);
        entry != job_indexes_by_id.end() && trace.jobs[index].has_started())
      entry->second.push_back(index);

  std::map<size_t, std::vector<const RecordedAttempt*>> attempts_by_job_index;
  for (const RecordedAttempt& attempt : attempts) {
    const JobRecord identity = parse_global_id(attempt.global_id);
    std::vector<size_t> matches = job_indexes_by_id[identity.id];
    std::erase_if(matches,
                  [&](size_t index) { return !is_attempt_of(attempt, identity, trace.jobs[index]); });
    if (matches.size() == 1) {
      attempts_by_job_index[matches.front()].push_back(&attempt);
    } else if (identity.id.empty()) {
      trace.skip_record("a recorded job has no job ad to join it to the history", attempt.origin);
    } else {
      trace.skip_record(matches.empty() ? "a recorded job is not in the history"
                                        : "a recorded job matches several jobs; export GlobalJobId and QDate",
                        attempt.origin);
    }
  }
  for (const auto& [index, job_attempts] : attempts_by_job_index)
    apply_attempts(job_attempts, trace.jobs[index], trace);
}

}  // namespace headroom::io::trace
