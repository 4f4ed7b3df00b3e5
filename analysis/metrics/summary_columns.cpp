// The table of metric descriptors.
#include <algorithm>

#include "analysis/metrics/summary.h"

namespace headroom::analysis {
namespace {

constexpr SummaryColumn kSummaryColumns[] = {
    {"jobs", &Summary::jobs, "Jobs"},
    {"completed", &Summary::completed, "Jobs finished"},
    {"failed", &Summary::failed, "Jobs failed"},
    {"held", &Summary::held, "Jobs left on hold"},
    {"removed", &Summary::removed, "Jobs removed"},
    {"unmatched", &Summary::unmatched, "Jobs that fit no machine"},
    {"unfinished", &Summary::unfinished, "Jobs unfinished at the end"},
    {"held_share", &Summary::held_share, "Jobs ever held", Unit::kFraction, MetricKind::kRatio},
    {"holds", &Summary::holds, "Holds"},
    {"evictions", &Summary::evictions, "Evictions"},
    {"cgroup_kills", &Summary::cgroup_kills, "Kills at the job's limit"},
    {"node_oom_kills", &Summary::node_oom_kills, "Kills on full nodes"},
    {"bystander_kills", &Summary::bystander_kills, "Bystanders killed"},
    {"makespan_s", &Summary::makespan_s, "Length of the run", Unit::kSeconds},
    {"jobs_per_day", &Summary::jobs_per_day, "Jobs finished a day", Unit::kAmount, MetricKind::kRatio},
    {"wait_mean_s", &Summary::wait_mean_s, "Mean wait", Unit::kSeconds, MetricKind::kWait},
    {"wait_p50_s", &Summary::wait_p50_s, "Median wait", Unit::kSeconds, MetricKind::kWait},
    {"wait_p95_s", &Summary::wait_p95_s, "95th percentile wait", Unit::kSeconds, MetricKind::kWait},
    {"capacity_core_hours", &Summary::capacity_core_hours, "Capacity core-hours", Unit::kAmount},
    {"useful_core_hours", &Summary::useful_core_hours, "Useful core-hours", Unit::kAmount},
    {"lost_core_hours", &Summary::lost_core_hours, "Lost core-hours", Unit::kAmount},
    {"stalled_core_hours", &Summary::stalled_core_hours, "Stalled core-hours", Unit::kAmount},
    {"stranded_core_hours", &Summary::stranded_core_hours, "Stranded core-hours", Unit::kAmount},
    {"blocked_core_hours", &Summary::blocked_core_hours, "Blocked core-hours", Unit::kAmount},
    {"idle_core_hours", &Summary::idle_core_hours, "Idle core-hours", Unit::kAmount},
    {"allocated_gib_hours", &Summary::allocated_gib_hours, "Allocated GiB-hours", Unit::kAmount},
    {"used_gib_hours", &Summary::used_gib_hours, "Used GiB-hours", Unit::kAmount},
    {"looping", &Summary::looping, "Jobs caught in a loop"},
    {"refused", &Summary::refused, "Jobs refused"},
    {"wasted_core_hours", &Summary::wasted_core_hours, "Wasted core-hours", Unit::kAmount},
};

}  // namespace

std::span<const SummaryColumn> get_summary_columns() { return kSummaryColumns; }

const SummaryColumn& get_summary_column(double Summary::* value) {
  return *std::ranges::find(kSummaryColumns, value, &SummaryColumn::value);
}

Summary scale_summary(Summary summary, double factor) {
  for (const SummaryColumn& column : kSummaryColumns)
    if (column.kind == MetricKind::kTotal) summary.*column.value *= factor;
  return summary;
}

}  // namespace headroom::analysis
