#include "analysis/metrics/breakdown.h"

#include <fmt/format.h>

#include "analysis/metrics/submitted_ad.h"
#include "analysis/metrics/summary.h"
#include "models/classad/evaluator.h"
#include "sim/quantile.h"

namespace headroom::analysis {
namespace {

using namespace classad::literals;
using Row = BreakdownRow;

constexpr BreakdownColumn kBreakdownColumns[] = {
    {"jobs", &Row::jobs},
    {"completed", &Row::completed},
    {"ever_held", &Row::ever_held},
    {"holds", &Row::holds},
    {"evictions", &Row::evictions},
    {"cgroup_kills", &Row::cgroup_kills},
    {"node_oom_kills", &Row::node_oom_kills},
    {"bystander_kills", &Row::bystander_kills},
    {"useful_core_hours", &Row::useful_core_hours},
    {"lost_core_hours", &Row::lost_core_hours},
    {"allocated_gib_hours", &Row::allocated_gib_hours},
    {"used_gib_hours", &Row::used_gib_hours},
    {"wait_mean_s", &Row::wait_mean_s},
    {"wait_p50_s", &Row::wait_p50_s},
    {"wait_p95_s", &Row::wait_p95_s},
};

// AccountingGroup is `group.user`. Empty for a job in no group.
std::string get_accounting_group(const SubmittedAd& ad, classad::Evaluator& evaluator) {
  if (const auto group = evaluator.evaluate_attribute("AcctGroup"_name, {ad});
      group.is(classad::Type::kString))
    return group.get_text();
  const auto submitter = evaluator.evaluate_attribute("AccountingGroup"_name, {ad});
  return submitter.is(classad::Type::kString)
             ? submitter.get_text().substr(0, submitter.get_text().rfind('.'))
             : "";
}

bool has_accounting_groups(const workload::Catalog& catalog) {
  return std::ranges::any_of(std::array{"AcctGroup"_name, "AccountingGroup"_name}, [&](classad::Name name) {
    return std::ranges::contains(catalog.columns, name, &workload::Column::name) ||
           std::ranges::any_of(catalog.submissions, [&](const workload::Submission& submission) {
             return !submission.attributes.find(name).is(classad::Type::kAbsent);
           });
  });
}

}  // namespace

std::string_view get_dimension_name(Dimension dimension) {
  constexpr std::string_view kNames[] = {"owner", "group", "request_size", "node_group"};
  return kNames[static_cast<size_t>(dimension)];
}

std::span<const BreakdownColumn> get_breakdown_columns() { return kBreakdownColumns; }

BreakdownObserver::BreakdownObserver(const workload::Workload& workload, bool by_node_group)
    : workload_(workload),
      owners_(workload.catalog->owners.size()),
      sizes_(kNoSize),
      size_by_job_(workload.jobs.size(), kNoSize),
      node_group_by_job_(by_node_group ? workload.jobs.size() : 0) {
  if (!has_accounting_groups(*workload.catalog)) return;
  classad::Evaluator evaluator;
  group_by_job_.reserve(workload.jobs.size());
  for (const workload::Job& job : workload.jobs) {
    const std::string group = get_accounting_group({*workload.catalog, job}, evaluator);
    group_by_job_.push_back(&groups_[group.empty() ? "(none)" : group]);
  }
}

// A job's first request selects its size bucket. Buckets double: up to 1 GiB, up to 2 GiB, and so on.
std::array<BreakdownObserver::Accumulator*, 4> BreakdownObserver::get_accumulators(const workload::Job& job,
                                                                                   sim::Mib request) {
  const auto index = static_cast<size_t>(&job - workload_.jobs.data());
  uint8_t& size = size_by_job_[index];
  if (size == kNoSize)
    size = std::bit_width(static_cast<uint64_t>(std::max<int64_t>(request.count - 1, 0) / 1024));
  return {&owners_[job.owner], &sizes_[size], group_by_job_.empty() ? nullptr : group_by_job_[index],
          node_group_by_job_.empty() ? nullptr : node_group_by_job_[index]};
}

void BreakdownObserver::on_attempt_ended(const condor::AttemptRecord& attempt) {
  if (!node_group_by_job_.empty())
    node_group_by_job_[attempt.job - workload_.jobs.data()] = &node_groups_[attempt.group->hardware.name];
  const sim::Duration length = attempt.end - attempt.start;
  const double core_hours = get_working_core_count(attempt) * sim::to_hours(length - attempt.stall_time);
  const double allocated_gib_hours = attempt.slot.memory.to_double() / 1024 * sim::to_hours(length);
  const double used_gib_hours = attempt.used_kib_ms / 1024 / 1024 * sim::to_hours(sim::kClockResolution);
  const bool is_successful =
      attempt.outcome == condor::Outcome::kCompleted && attempt.kill_cause == condor::KillCause::kNone;
  for (Accumulator* accumulator : get_accumulators(*attempt.job, attempt.request.memory)) {
    if (!accumulator) continue;
    Row& row = accumulator->row;
    (is_useful_attempt(attempt) ? row.useful_core_hours : row.lost_core_hours) += core_hours;
    row.allocated_gib_hours += allocated_gib_hours;
    row.used_gib_hours += used_gib_hours;
    if (is_successful) continue;
    row.evictions += attempt.outcome == condor::Outcome::kEvicted ? 1 : 0;
    row.cgroup_kills += attempt.kill_cause == condor::KillCause::kCgroupLimit ? 1 : 0;
    row.node_oom_kills += attempt.kill_cause == condor::KillCause::kNodeOom ? 1 : 0;
    row.bystander_kills += attempt.is_bystander ? 1 : 0;
  }
}

void BreakdownObserver::on_job_ended(const condor::JobRecord& job) {
  const auto index = static_cast<size_t>(job.job - workload_.jobs.data());
  const double wait_s = sim::to_seconds(job.first_start_time - job.job->submit);
  for (Accumulator* accumulator : get_accumulators(*job.job, job.first_request)) {
    if (!accumulator) continue;
    ++accumulator->row.jobs;
    accumulator->row.completed += job.final_state == condor::JobFinalState::kCompleted ? 1 : 0;
    accumulator->row.ever_held += job.hold_count > 0 ? 1 : 0;
    accumulator->row.holds += job.hold_count;
    if (job.first_start_time != sim::kNever && index >= workload_.warm_up_job_count)
      accumulator->waits_s.push_back(wait_s);
  }
}

void BreakdownObserver::on_run_ended(sim::Time, sim::Time) {
  const auto add_row = [&](Dimension dimension, std::string name, Accumulator& accumulator) {
    Row& row = rows_.emplace_back(accumulator.row);
    std::vector<double> waits = std::move(accumulator.waits_s);
    row.dimension = dimension;
    row.name = std::move(name);
    row.wait_mean_s = compute_mean(waits);
    row.wait_p50_s = sim::compute_quantile(waits, 0.5);
    row.wait_p95_s = sim::compute_quantile(waits, 0.95);
  };
  for (size_t owner = 0; owner < owners_.size(); ++owner)
    if (owners_[owner].row.jobs > 0)
      add_row(Dimension::kOwner, workload_.catalog->owners[owner], owners_[owner]);
  std::ranges::sort(rows_, {}, &Row::name);
  for (auto& [name, accumulator] : groups_) add_row(Dimension::kGroup, name, accumulator);
  for (int exponent = 0; exponent < kNoSize; ++exponent)
    if (Accumulator& accumulator = sizes_[exponent]; accumulator.row.jobs > 0) {
      accumulator.row.size_exponent = exponent;
      add_row(
          Dimension::kRequestSize,
          exponent == 0 ? "up to 1 GiB" : fmt::format("{} to {} GiB", 1LL << (exponent - 1), 1LL << exponent),
          accumulator);
    }
  for (auto& [name, accumulator] : node_groups_) add_row(Dimension::kNodeGroup, name, accumulator);
  size_by_job_ = std::vector<uint8_t>();
  group_by_job_ = std::vector<Accumulator*>();
  node_group_by_job_ = std::vector<Accumulator*>();
}

}  // namespace headroom::analysis
