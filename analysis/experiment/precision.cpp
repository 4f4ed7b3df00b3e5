#include "analysis/experiment/precision.h"

#include <fmt/format.h>

#include "analysis/metrics/constraints.h"

namespace headroom::analysis {
namespace {

io::Scenario resolve_first_point(const Experiment& experiment) {
  return experiment.get_file().resolve_scenario(experiment.get_point(0).overrides);
}

int get_planned_replication_count(std::span<const Run> runs) {
  return std::ranges::max(runs, {}, &Run::replication).replication;
}

int get_max_replication_count(const Experiment& experiment, std::span<const Run> runs) {
  const auto max_per_point =
      static_cast<int>(std::max<size_t>(2, io::ScenarioFile::kMaxPointCount / experiment.get_point_count()));
  return std::max(get_planned_replication_count(runs),
                  std::min(resolve_first_point(experiment).max_replications, max_per_point));
}

std::vector<Run> list_runs(const Experiment& experiment, int first, int last) {
  std::vector<Run> runs;
  for (size_t point = 0; point < experiment.get_point_count(); ++point)
    for (int replication = first; replication <= last; ++replication) runs.push_back({point, replication});
  return runs;
}

}  // namespace

std::vector<PrecisionTarget> read_precision(const io::Scenario& scenario) {
  const io::YamlNode& node = scenario.precision;
  if (node.is_off()) return {};
  if (node.kind != io::YamlNode::Kind::kMap)
    return {
        {read_objective(scenario.goal).value_or(Objective{get_summary_column(&Summary::jobs_per_day)}).column,
         node.as_number(1e-6, 1)}};
  std::vector<PrecisionTarget> targets;
  for (const io::YamlNode& entry : node.get_entries())
    targets.push_back({read_column(entry.key, entry.origin), entry.as_number(1e-6, 1)});
  return targets;
}

double estimate_replication_count(std::span<const PrecisionTarget> targets, std::span<const Summary> runs,
                                  std::span<const Summary> baseline) {
  double required_count = 0;
  for (const auto& [column, fraction] : targets) {
    const Interval absolute = compute_column_interval(runs, column.value);
    const Interval interval =
        runs.data() == baseline.data() ? absolute : compute_paired_difference(runs, baseline, column.value);
    const double baseline_mean = compute_column_interval(baseline, column.value).mean;
    if (interval.get_half_width() > 0)
      required_count =
          std::max(required_count,
                   interval.sample_count * std::pow(interval.get_half_width() / fraction /
                                                        (baseline_mean > 0 ? baseline_mean : absolute.mean),
                                                    2));
  }
  return std::ceil(required_count);
}

bool has_precision(const Experiment& experiment) {
  return !read_precision(resolve_first_point(experiment)).empty();
}

void plan_max_replications(const Experiment& experiment, std::vector<Run>& runs) {
  if (has_precision(experiment)) runs = list_runs(experiment, 1, get_max_replication_count(experiment, runs));
}

void replicate_to_precision(Experiment& experiment, std::vector<Run>& runs,
                            const std::function<void(std::span<Run>)>& simulate) {
  // With fewer samples the variance is too often underestimated.
  constexpr int kMinReplicationCount = 10;
  const std::vector<PrecisionTarget> targets = read_precision(resolve_first_point(experiment));
  if (targets.empty()) return;
  const int requested_count = get_planned_replication_count(runs),
            max_count = get_max_replication_count(experiment, runs);
  runs.clear();
  for (int completed_count = 0, count = std::clamp(kMinReplicationCount, requested_count, max_count);;) {
    std::vector<Run> added_runs = list_runs(experiment, completed_count + 1, count);
    simulate(added_runs);
    runs.insert(runs.end(), added_runs.begin(), added_runs.end());
    std::ranges::stable_sort(runs, {}, &Run::point);

    const std::vector<PointRuns> points = group_by_point(runs);
    double required_count = 0;
    for (const PointRuns& point : points)
      required_count = std::max(
          required_count,
          estimate_replication_count(targets, point.summaries,
                                     points[get_reference_point(experiment, point.point)].summaries));
    if (required_count <= count) return;
    if (count == max_count)
      return experiment.add_warning(fmt::format(
          "`precision` is not reached in {} replications; it needs `max_replications` of about {:.0f}",
          max_count, required_count));
    completed_count = count;
    count = static_cast<int>(std::min({required_count, 2.0 * count, static_cast<double>(max_count)}));
  }
}

}  // namespace headroom::analysis
