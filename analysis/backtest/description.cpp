#include "analysis/backtest/description.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace headroom::analysis {
namespace {

// Each table is in the order of its enum.
constexpr BacktestLabel kMetricLabels[] = {
    {"jobs_started", "jobs started"}, {"jobs_completed", "jobs completed"}, {"jobs_held", "jobs held"},
    {"occupancy", "occupancy"},       {"wait_mean_s", "mean wait"},         {"wait_p95_s", "p95 wait"},
    {"makespan_s", "makespan"}};

constexpr BacktestLabel kAgreementLabels[] = {{"not_recorded", "not recorded"},
                                              {"agrees", "agrees"},
                                              {"differs", "differs"},
                                              {"disagrees", "disagrees"}};

constexpr BacktestLabel kSourceLabels[] = {{"as_imported", "the pool as imported"},
                                           {"as_written", "the pool as the scenario file describes it"}};

constexpr BacktestLabel kCauseLabels[] = {
    {"request_exceeds_nodes",
     "Jobs request more cores or memory than any slot has. Import condor_status output that includes the "
     "largest nodes, or add them to `pool`."},
    {"no_slot_matches",
     "START or the jobs' Requirements reject jobs that really ran. Check that the configuration is that of "
     "the recorded period, and import the job attributes that it reads with --keep."},
    {"submit_requirement",
     "A SUBMIT_REQUIREMENT rejects jobs that really ran. It may be newer than the record, or read an "
     "attribute that was not imported."},
    {"retry_loop",
     "The replay restarts or holds the same jobs until `max_attempts`. Check that the release rules raise "
     "the request."},
    {"node_out_of_memory",
     "Nodes run out of memory in the replay more often than in the record. Check their `memory` and `swap`, "
     "the MEMORY knob, and `workload.shapes`."},
    {"limits_too_strict",
     "The replay stops more jobs for memory than the pool did. Check `enforcement` and the hold rules: they "
     "may be newer than the record, or not in effect on every node."},
    {"limits_too_loose",
     "The pool stopped more jobs for memory than the replay does. Import the configuration that has its hold "
     "rules, check `enforcement`, and try `workload.spikes`."},
    {"held_jobs_not_released",
     "Held jobs completed in the pool, but stay held in the replay. Add the release rule, or `users.on_hold` "
     "if their owners released them."},
    {"held_jobs_released",
     "Held jobs complete in the replay, but did not in the pool. Check the release rules and "
     "`users.on_hold.give_up`."},
    {"stopped_by_policy",
     "A rule that is not a memory limit holds or removes jobs that completed in the pool. `headroom explain` "
     "names it for one job."},
    {"busy_time_differs",
     "The same jobs use a different number of core-hours in the replay. Check preemption, draining, and the "
     "nodes' `speed` and `start_delay`; the pool may also have lost attempts to failures."},
    {"pool_too_small",
     "Jobs start later in the replay. The real pool had more nodes, advertised more memory, or negotiated "
     "more often. Import condor_status output and configuration from the recorded period."},
    {"pool_too_large",
     "Jobs start earlier in the replay. The real pool had fewer nodes, limited or deferred jobs, or also ran "
     "jobs that are not in these files. Import the history of every schedd."},
    {"owner_priorities",
     "Waits agree overall, but not for each owner. Check `users.priority_factors` and the group quotas."}};

std::vector<std::string_view> list_metrics(const BacktestResult& result, Agreement agreement) {
  std::vector<std::string_view> names;
  for (const MetricComparison& comparison : result.metrics)
    if (comparison.agreement == agreement) names.push_back(get_label(comparison.metric).text);
  return names;
}

}  // namespace

BacktestLabel get_label(BacktestMetric metric) { return kMetricLabels[static_cast<size_t>(metric)]; }
BacktestLabel get_label(Agreement agreement) { return kAgreementLabels[static_cast<size_t>(agreement)]; }
BacktestLabel get_label(DisagreementCause cause) { return kCauseLabels[static_cast<size_t>(cause)]; }
BacktestLabel get_label(ReplaySource source) { return kSourceLabels[static_cast<size_t>(source)]; }

std::string describe_agreement(const BacktestResult& result) {
  if (!result.agrees())
    return fmt::format("The replay DISAGREES with the record on {}.",
                       fmt::join(list_metrics(result, Agreement::kDisagrees), ", "));
  const std::vector<std::string_view> approximate = list_metrics(result, Agreement::kDiffers);
  return "The replay agrees with the record." +
         (approximate.empty() ? ""
                              : fmt::format(" Its predictions of these are only approximate: {}.",
                                            fmt::join(approximate, ", ")));
}

std::string_view describe_correction(ReplaySource source) {
  return source == ReplaySource::kImportSnapshot
             ? "The backtest replays the copy in as-imported/ with your scenario's `replay` section. After "
               "correcting anything else in scenario.yaml or config/, copy the file to as-imported/ too."
             : "The backtest replays the scenario file's first variant without --set, so make corrections "
               "in the file.";
}

}  // namespace headroom::analysis
