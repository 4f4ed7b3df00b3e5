#include "analysis/backtest/replay_observer.h"

#include <algorithm>

namespace headroom::analysis {
namespace {

using workload::Censoring;
using workload::Job;
using workload::RecordedOutcome;

// An attempt that a rule stops after this fraction of its recorded length reproduces the recorded stop.
constexpr double kRecordedEndFraction = 0.9;

constexpr double kTimestampRoundingS = 2;

// Leaves time after the last recorded job, for the shift that the comparison of occupancy allows.
constexpr double kHorizonFactor = 1.25;

RecordedOutcome get_record(const workload::Catalog& catalog, const Job& job) {
  return job.row < catalog.recorded.size() ? catalog.recorded[job.row] : RecordedOutcome{};
}

Censoring get_bound(const workload::Catalog& catalog, const Job& job) {
  return job.row < catalog.censoring.size() ? catalog.censoring[job.row] : Censoring::kNone;
}

bool has_values(const RecordedOutcome& record) {
  return record.wait_s >= 0 || record.turnaround_s >= 0 || record.busy_s >= 0 || record.held >= 0;
}

// NaN if the record does not have it.
double get_turnaround_s(const RecordedOutcome& record) {
  return record.turnaround_s >= 0 ? record.turnaround_s : record.wait_s + record.busy_s;
}

// The replay imputes the run time of an unfinished job, so its busy time is not comparable.
bool has_busy_interval(const workload::Catalog& catalog, const Job& job, const RecordedOutcome& record) {
  return record.busy_s >= 0 && get_turnaround_s(record) >= 0 &&
         get_bound(catalog, job) != Censoring::kUnfinished;
}

// Such a job was not held while it ran, even if its record has no hold attributes.
bool has_single_complete_attempt(const workload::Catalog& catalog, const Job& job,
                                 const RecordedOutcome& record) {
  const Censoring bound = get_bound(catalog, job);
  return (bound == Censoring::kNone || bound == Censoring::kUnmeasured) &&
         record.busy_s <= sim::to_seconds(job.runtime) + kTimestampRoundingS;
}

double get_elapsed_s(const workload::Workload& workload, sim::Time time) {
  return sim::to_seconds(time - workload.jobs.front().submit);
}

double compute_recorded_makespan_s(const workload::Workload& workload) {
  double makespan_s = 0;
  for (const Job& job : workload.jobs)
    if (const RecordedOutcome record = get_record(*workload.catalog, job);
        has_busy_interval(*workload.catalog, job, record))
      makespan_s = std::max(makespan_s, get_elapsed_s(workload, job.submit) + get_turnaround_s(record));
  return makespan_s;
}

bool fits_any_slot(const condor::Pool& pool, condor::Resources request) {
  return std::ranges::any_of(pool.groups, [&](const condor::NodeGroup& group) {
    return std::ranges::any_of(group.slots,
                               [&](const condor::SlotConfig& slot) { return slot.size.can_fit(request); });
  });
}

}  // namespace

bool has_recorded_jobs(const workload::Catalog& catalog) {
  return std::ranges::any_of(catalog.recorded, has_values);
}

ReplayObserver::ReplayObserver(const workload::Workload& workload, const condor::Pool& pool)
    : workload_(workload),
      pool_(pool),
      statistics_(kHorizonFactor * compute_recorded_makespan_s(workload)),
      job_states_(workload.jobs.size()),
      owner_waits_(workload.catalog->owners.size()),
      node_group_waits_(pool.groups.size()),
      recorded_node_group_waits_(workload.catalog->recorded_node_groups.size()) {
  statistics_.has_recorded_node_groups = !recorded_node_group_waits_.empty();
  statistics_.core_count = static_cast<double>(pool.count_cores());
  statistics_.negotiation_interval_s = sim::to_seconds(pool.negotiator.interval);
}

void ReplayObserver::on_attempt_ended(const condor::AttemptRecord& attempt) {
  const Job& job = *attempt.job;
  const RecordedOutcome record = get_record(*workload_.catalog, job);
  JobState& state = job_states_[&job - workload_.jobs.data()];
  state.node_group_index = static_cast<uint32_t>(attempt.group - pool_.groups.data());
  if (has_busy_interval(*workload_.catalog, job, record)) {
    const double end_s = get_elapsed_s(workload_, attempt.end);
    statistics_.simulated_busy_time.add_interval(get_elapsed_s(workload_, attempt.start), end_s,
                                                 job.request_cpus);
    statistics_.simulated_makespan_s = std::max(statistics_.simulated_makespan_s, end_s);
  }
  if (attempt.outcome == condor::Outcome::kCompleted) return;

  // The record marks only holds for memory. A job that a time limit stopped has just its run time.
  const bool is_killed = attempt.kill_cause != condor::KillCause::kNone;
  const double recorded_length_s = std::fmin(sim::to_seconds(job.runtime), record.busy_s);
  if (!is_killed && !(record.held > 0) &&
      sim::to_real_mib(attempt.true_peak) <= attempt.request.memory.to_double() &&
      sim::to_seconds(attempt.end - attempt.start) >= kRecordedEndFraction * recorded_length_s) {
    state.has_run_to_recorded_end = true;
    return;
  }
  // An event log marks an eviction by retry_request_memory as a hold, and a history does not.
  const bool is_held = attempt.outcome == condor::Outcome::kHeld ||
                       (attempt.outcome == condor::Outcome::kEvicted && is_killed && record.held > 0);
  state.is_held |= is_held;
  if (attempt.kill_cause == condor::KillCause::kNodeOom) {
    state.has_node_oom_kill = true;
  } else {
    state.has_limit_violation |= is_held || is_killed;
  }
}

void ReplayObserver::on_job_ended(const condor::JobRecord& job) {
  const workload::Catalog& catalog = *workload_.catalog;
  const RecordedOutcome record = get_record(catalog, *job.job);
  if (!has_values(record)) return;
  const auto index = static_cast<size_t>(job.job - workload_.jobs.data());
  const JobState& state = job_states_[index];
  statistics_.started.add(true, job.first_start_time != sim::kNever);
  if (const Censoring bound = get_bound(catalog, *job.job); bound != Censoring::kUnfinished)
    statistics_.completed.add(
        bound != Censoring::kKilled,
        job.final_state == condor::JobFinalState::kCompleted || state.has_run_to_recorded_end);
  if (record.held >= 0 || has_single_complete_attempt(catalog, *job.job, record))
    statistics_.held.add(record.held > 0, state.is_held);
  if (has_busy_interval(catalog, *job.job, record)) add_recorded_busy_time(*job.job, record);
  if (index >= workload_.warm_up_job_count) add_waits(job, record, state);
  add_failure_counts(job, state);
}

// The record has only the sum of the attempts' lengths. The last attempt ends with the job, and the others
// are placed at its first start.
void ReplayObserver::add_recorded_busy_time(const Job& job, const RecordedOutcome& record) {
  const double submit_s = get_elapsed_s(workload_, job.submit), end_s = submit_s + get_turnaround_s(record);
  const double busy_s = record.busy_s;
  const bool has_run_time = get_bound(*workload_.catalog, job) != Censoring::kKilled;
  const double last_attempt_s =
      record.wait_s >= 0 ? std::min(busy_s, has_run_time ? sim::to_seconds(job.runtime) : 0) : busy_s;
  statistics_.recorded_busy_time.add_interval(end_s - last_attempt_s, end_s, job.request_cpus);
  if (const double start_s = submit_s + record.wait_s; busy_s > last_attempt_s)
    statistics_.recorded_busy_time.add_interval(start_s, start_s + busy_s - last_attempt_s, job.request_cpus);
  statistics_.recorded_makespan_s = std::max(statistics_.recorded_makespan_s, end_s);
  statistics_.recorded_busy_s += busy_s;
  ++statistics_.timed_job_count;
}

void ReplayObserver::add_waits(const condor::JobRecord& job, const RecordedOutcome& record,
                               const JobState& state) {
  ++statistics_.measured_job_count;
  if (!(record.wait_s >= 0)) return;
  statistics_.recorded_waits_s.push_back(record.wait_s);
  owner_waits_[job.job->owner].recorded.add(record.wait_s);
  if (record.node_group >= 0) recorded_node_group_waits_[record.node_group].add(record.wait_s);
  if (job.first_start_time == sim::kNever) return;
  const double wait_s = sim::to_seconds(job.first_start_time - job.submit_time);
  statistics_.simulated_waits_s.push_back(wait_s);
  owner_waits_[job.job->owner].simulated.add(wait_s);
  if (!statistics_.has_recorded_node_groups)
    node_group_waits_[state.node_group_index].recorded.add(record.wait_s);
  node_group_waits_[state.node_group_index].simulated.add(wait_s);
}

void ReplayObserver::add_failure_counts(const condor::JobRecord& job, const JobState& state) {
  if (job.final_state == condor::JobFinalState::kUnmatched)
    ++(fits_any_slot(pool_, {job.job->request_cpus, job.first_request}) ? statistics_.unmatched_count
                                                                        : statistics_.oversized_count);
  statistics_.rejected_count += job.is_rejected ? 1 : 0;
  statistics_.looping_count += job.is_looping ? 1 : 0;
  statistics_.node_oom_count += state.has_node_oom_kill ? 1 : 0;
  statistics_.limit_violation_count += state.has_limit_violation ? 1 : 0;
  statistics_.left_held_count += job.final_state == condor::JobFinalState::kHeld && state.is_held ? 1 : 0;
}

void ReplayObserver::on_run_ended(sim::Time, sim::Time) {
  statistics_.recorded_busy_time.accumulate();
  statistics_.simulated_busy_time.accumulate();
  for (size_t owner = 0; owner < owner_waits_.size(); ++owner)
    if (owner_waits_[owner].recorded.job_count > 0)
      statistics_.waits_by_owner[workload_.catalog->owners[owner]] = owner_waits_[owner];
  for (size_t group = 0; group < node_group_waits_.size(); ++group)
    if (node_group_waits_[group].simulated.job_count > 0)
      statistics_.waits_by_node_group[pool_.groups[group].hardware.name] = node_group_waits_[group];
  for (size_t group = 0; group < recorded_node_group_waits_.size(); ++group)
    if (const WaitSum& sum = recorded_node_group_waits_[group]; sum.job_count > 0)
      statistics_.waits_by_node_group[workload_.catalog->recorded_node_groups[group]].recorded = sum;
}

}  // namespace headroom::analysis
