#include "analysis/sizing/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/condor/memory_holds.h"

namespace headroom::analysis {
namespace {

constexpr double kMinSavedFraction = 0.02, kMaxSlowdown = 0.05;
constexpr double kMaxAddedWaitSeconds = 60;  // One negotiation cycle.

bool enforces_memory_requests(const condor::Pool& pool) {
  return std::ranges::all_of(pool.groups, [&](const condor::NodeGroup& group) {
    return io::MemoryHolds(pool.schedd, {&group, 1}).is_limit_enforced();
  });
}

// A retry alone lengthens the makespan of an idle pool, so the waits must be longer too.
bool has_lower_throughput(const Summary& baseline, const Summary& sized) {
  return sized.jobs_per_day < (1 - kMaxSlowdown) * baseline.jobs_per_day &&
         sized.wait_mean_s > (1 + kMaxSlowdown) * baseline.wait_mean_s + kMaxAddedWaitSeconds;
}

}  // namespace

double compute_waste_reduction(const Sizing& sizing) {
  const double before = sizing.get_score(SizingMethod::kAsSubmitted).waste_gib_hours;
  return before > 0 ? 1 - sizing.get_score(SizingMethod::kLearnt).waste_gib_hours / before : 0;
}

SizingOutcome compare_with_baseline(const Sizing& sizing, const condor::Pool& pool) {
  const Summary &baseline = sizing.as_submitted, &sized = sizing.as_sized;
  if (!enforces_memory_requests(pool)) return SizingOutcome::kNoMemoryLimit;
  if (sized.completed < baseline.completed) return SizingOutcome::kFewerCompleted;
  if (sized.node_oom_kills > baseline.node_oom_kills) return SizingOutcome::kMoreNodeOomKills;
  if (sized.completed > baseline.completed) return SizingOutcome::kMoreCompleted;
  if (has_lower_throughput(baseline, sized)) return SizingOutcome::kLowerThroughput;
  const bool allocates_less = sized.allocated_gib_hours < baseline.allocated_gib_hours;
  return allocates_less && compute_waste_reduction(sizing) > kMinSavedFraction ? SizingOutcome::kLessWaste
                                                                               : SizingOutcome::kNoGain;
}

std::vector<std::string> write_notes(const Sizing& sizing, const workload::Catalog& catalog) {
  std::vector<std::string> notes;
  for (const std::string& name : sizing.required_attributes)
    notes.push_back(fmt::format(
        "The rules read the attribute `{0}`. Unless the job ads already have it, submitters must add `MY.{0} "
        "= ...` to their submit files. The figures assume that they do; a job without it keeps its request.",
        name));
  if (catalog.owners == std::vector<std::string>{"user"})
    notes.emplace_back(
        "The workload names no owners, so requests.config applies only to the owner `user`. Add an `owner` "
        "column, or import the job history.");
  if (const double unsized_count = sizing.job_count - sizing.sized_job_count; unsized_count > 0)
    notes.push_back(
        fmt::format("{:.0f} of {:.0f} jobs keep their request: they are unlike the jobs learnt from, are "
                    "pilots, or manage "
                    "their own request or retries.",
                    unsized_count, sizing.job_count));
  return notes;
}

std::string describe_outcome(const Sizing& sizing) {
  const Summary &baseline = sizing.as_submitted, &sized = sizing.as_sized;
  switch (sizing.outcome) {
    case SizingOutcome::kLessWaste:
      return fmt::format("The learnt requests reduce allocated but unused memory by {:.0f}%.",
                         100 * compute_waste_reduction(sizing));
    case SizingOutcome::kMoreCompleted:
      return fmt::format("With the learnt requests {:.0f} jobs complete, against {:.0f} today.",
                         sized.completed, baseline.completed);
    case SizingOutcome::kNoMeasurements:
      return "No selected job has a measured memory peak, so there is nothing to learn from. Import a "
             "history that has ResidentSetSize_RAW or MemoryUsage.";
    case SizingOutcome::kNoEligibleJobs:
      return "Sizing rules may change none of the selected jobs: each is a pilot, has its own retry or "
             "memory policy, or requests more than the largest slot.";
    case SizingOutcome::kNoMemoryLimit:
      return "Some nodes enforce no memory limit, so a job that exceeds a smaller request is not retried and "
             "can exhaust its node's memory. Enforce a hard limit first (policy.enforcement: hard).";
    case SizingOutcome::kFewerCompleted:
      return fmt::format(
          "With the learnt requests {:.0f} jobs complete, against {:.0f} today. A job gets its next request "
          "only after a memory hold, so check the other rules that hold or remove jobs.",
          sized.completed, baseline.completed);
    case SizingOutcome::kMoreNodeOomKills:
      return fmt::format("With the learnt requests there are {:.0f} node OOM kills, against {:.0f} today.",
                         sized.node_oom_kills, baseline.node_oom_kills);
    case SizingOutcome::kLowerThroughput:
      return fmt::format(
          "With the learnt requests the pool completes {:.0f} jobs a day, against {:.0f} today, and jobs "
          "wait longer.",
          sized.jobs_per_day, baseline.jobs_per_day);
    case SizingOutcome::kNoGain:
      return fmt::format(
          "The learnt requests save no memory on this pool, or at most {:.0f}% of the unused memory.",
          100 * kMinSavedFraction);
  }
  std::unreachable();
}

}  // namespace headroom::analysis
