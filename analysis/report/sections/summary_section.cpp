#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/report/sections/sections.h"

namespace headroom::analysis::report {
namespace {

constexpr double kWeekS = 7 * 86400;

// True if the change exceeds the minimum for its unit and its confidence interval excludes zero.
bool is_significant_change(const PolicyResult& policy, const PolicyResult& baseline_policy,
                           const Metric& metric) {
  const Interval change = policy.compute_difference(baseline_policy, metric);
  const double min_change = metric.unit == Unit::kSeconds
                                ? std::max(60.0, 0.05 * metric.get_value(baseline_policy.mean))
                            : metric.denominator ? 0.001
                                                 : 0;
  return std::abs(change.mean) > min_change && (change.sample_count == 1 || change.excludes_zero());
}

std::string format_mean(const PolicyResult& policy, const Metric& metric) {
  return format_value(policy.compute_interval(metric).mean, metric.unit);
}

std::string format_change_range(const Interval& magnitude, Unit unit) {
  const std::string low = format_value(magnitude.low, unit), high = format_value(magnitude.high, unit);
  return low == high ? "" : fmt::format(" (by between {} and {})", low, high);
}

enum class ChangeFilter { kAll, kGains, kLosses };

struct ChangeList {
  std::vector<std::string> phrases;
  bool has_intervals = false;
};

const char* describe_ranges(bool has_intervals) { return has_intervals ? " Ranges are 95% intervals." : ""; }

ChangeList list_changes(const PolicyResult& policy, const PolicyResult& baseline_policy, ChangeFilter filter,
                        bool with_intervals) {
  const std::pair<Metric, const char*> kReportedMetrics[] = {
      {get_metric(&Summary::completed), "finished jobs {}"},
      {get_metric(&Summary::unmatched), "jobs that fit no machine {}"},
      {get_waste_metric(), "wasted core-hours {}"},
      {get_metric(&Summary::holds), "holds {}"},
      {get_metric(&Summary::evictions), "evictions {}"},
      {get_metric(&Summary::node_oom_kills), "kills on full nodes {}"},
      {get_metric(&Summary::wait_p95_s), "the 95th percentile wait {}s"},
  };
  ChangeList changes;
  for (const auto& [metric, format_string] : kReportedMetrics) {
    const std::string current = format_mean(policy, metric), previous = format_mean(baseline_policy, metric);
    const bool is_increase = policy.compute_difference(baseline_policy, metric).mean > 0;
    const bool is_gain = is_increase == (metric.value == &Summary::completed);
    if (current == previous || !is_significant_change(policy, baseline_policy, metric) ||
        filter == (is_gain ? ChangeFilter::kLosses : ChangeFilter::kGains))
      continue;
    const Interval magnitude = is_increase ? policy.compute_difference(baseline_policy, metric)
                                           : baseline_policy.compute_difference(policy, metric);
    const std::string range =
        with_intervals && !metric.denominator ? format_change_range(magnitude, metric.unit) : "";
    changes.has_intervals |= !range.empty();
    changes.phrases.push_back(fmt::format(
        "{} from {} to {}{}", fmt::format(fmt::runtime(format_string), is_increase ? "rise" : "fall"),
        previous, current, range));
  }
  return changes;
}

double count_unfinished_jobs(const Summary& run) { return run.jobs - run.completed; }

std::string describe_rollback(const PolicyResult& policy) {
  const auto get_upper_bound = [&](double Summary::* column) {
    return policy.compute_interval(get_metric(column)).high;
  };
  const Summary& expected = policy.mean;
  const double held =
      std::min(1.0, std::max(1.5 * get_upper_bound(&Summary::held_share), expected.held_share + 0.001));
  const double wait = std::max(1.5 * get_upper_bound(&Summary::wait_p95_s), expected.wait_p95_s + 900);
  const double killed = compute_fraction(1.5 * get_upper_bound(&Summary::node_oom_kills), expected.jobs);
  return fmt::format(
      "more than {} of the trial's jobs are held (expected: {}), if more than 1 job in 20 waits over {} "
      "(expected: {}), or if {}.",
      format_percent(held), format_percent(expected.held_share), format_value(wait, Unit::kSeconds),
      format_value(expected.wait_p95_s, Unit::kSeconds),
      killed == 0 ? "any node runs out of memory (expected: none)"
                  : fmt::format("nodes that run out of memory kill more than {} of the jobs (expected: {})",
                                format_percent(killed),
                                format_percent(compute_fraction(expected.node_oom_kills, expected.jobs))));
}

}  // namespace

std::string format_interval_suffix(const Interval& interval, Unit unit) {
  const std::string low = format_value(interval.low, unit), high = format_value(interval.high, unit);
  return low == high ? "" : fmt::format(" ({} to {})", low, high);
}

Tiles make_summary_tiles(const PolicyResult& policy, const PolicyResult* baseline_policy) {
  const std::pair<Metric, const char*> kTileMetrics[] = {
      {{"Jobs finished", &Summary::completed, Unit::kFraction, &Summary::jobs}, "of all jobs"},
      {get_waste_metric(), "killed work and stranded cores"},
      {get_metric(&Summary::held_share), "stopped by a rule or a limit"},
      {get_metric(&Summary::wait_p95_s), "19 jobs in 20 start sooner"},
  };
  Tiles tiles;
  for (const auto& [metric, description] : kTileMetrics) {
    Tile& tile = tiles.emplace_back(Tile{metric.title, format_mean(policy, metric), description});
    if (!baseline_policy) continue;
    const std::string previous = format_mean(*baseline_policy, metric);
    tile.detail = previous == tile.value
                      ? "unchanged"
                      : (baseline_policy->is_search_baseline ? "today: " : "baseline: ") + previous;
    const bool is_increase = policy.compute_difference(*baseline_policy, metric).mean > 0;
    if (previous != tile.value && is_significant_change(policy, *baseline_policy, metric))
      tile.tone = is_increase == (metric.value == &Summary::completed) ? "better" : "worse";
  }
  return tiles;
}

std::string describe_outcome(const PolicyResult& policy) {
  const Summary& run = policy.mean;
  std::vector<std::string> final_states;
  for (const auto& [count, state] : {std::pair{run.held, "left on hold"},
                                     {run.failed, "failed"},
                                     {run.removed, "removed"},
                                     {run.unmatched, "with no machine that fits"},
                                     {run.unfinished, "still in the queue at the end"}})
    if (count > 0) final_states.push_back(fmt::format("{} {}", format_value(count), state));
  std::string text =
      final_states.empty()
          ? "Every job finishes."
          : fmt::format("{} of {} will not finish: {}.", format_value(count_unfinished_jobs(run)),
                        pluralize(run.jobs, "job"), join_with_and(final_states));
  if (run.wasted_core_hours > 0.001 * run.capacity_core_hours)
    text += fmt::format(" {} of the pool's core-hours are wasted.", format_mean(policy, get_waste_metric()));
  if (run.held > 0 && run.makespan_s >= 86400)
    text += fmt::format(" About {} holds a week need a person.",
                        format_value(run.held * kWeekS / run.makespan_s, Unit::kAmount));
  return text;
}

std::string describe_change(const PolicyResult& policy, const PolicyResult& baseline_policy,
                            bool with_intervals) {
  const auto [changes, has_intervals] =
      list_changes(policy, baseline_policy, ChangeFilter::kAll, with_intervals);
  if (changes.empty()) return "No clear difference from the baseline.";
  return capitalize(join_with_and(changes)) + "." + describe_ranges(has_intervals);
}

Interval estimate_saved_nodes(const PolicyResult& policy, const PolicyResult& baseline_policy) {
  return compute_equivalent_nodes(policy.runs, baseline_policy.runs, baseline_policy.chart_data->node_count);
}

List make_impact_list(const ReportContext& context, const Interval& nodes) {
  const PolicyResult &policy = *context.compared, &baseline_policy = context.get_baseline();
  auto [gains, has_intervals] = list_changes(policy, baseline_policy, ChangeFilter::kGains, true);
  const std::vector<std::string> losses =
      list_changes(policy, baseline_policy, ChangeFilter::kLosses, false).phrases;
  std::string gain = gains.empty() ? "Finished jobs, waste, holds and waits show no clear gain."
                                   : capitalize(join_with_and(gains)) + ".";
  const Interval saved = baseline_policy.compute_difference(policy, get_metric(&Summary::wasted_core_hours));
  if (saved.mean > 0 && nodes.mean >= 0.005) {
    const std::string saved_range = format_interval_suffix(saved, Unit::kAmount),
                      node_range = format_interval_suffix(nodes, Unit::kAmount);
    has_intervals |= !saved_range.empty() || !node_range.empty();
    gain += fmt::format(" The pool wins back {} core-hours{}, the work of {} nodes{} out of {}.",
                        format_value(saved.mean, Unit::kAmount), saved_range,
                        format_value(nodes.mean, Unit::kAmount), node_range,
                        format_value(baseline_policy.chart_data->node_count));
  }
  if (saved.sample_count == 1) gain += " This is one replay of the jobs, so it has no interval.";
  gain += describe_ranges(has_intervals);
  List list{{{"The gain.", gain}}};
  if (!losses.empty()) list.items.push_back({"The price.", capitalize(join_with_and(losses)) + "."});
  list.items.push_back({"Who is hurt.", describe_regressions(context)});
  return list;
}

std::string describe_constraints(const std::vector<Constraint>& limits) {
  std::vector<std::string> parts;
  for (const Constraint& limit : limits) {
    const Metric metric = get_metric(limit.column.value);
    parts.push_back(fmt::format("{} at most {}", metric.get_lowercase_title(),
                                format_value(limit.max_value, metric.unit)));
  }
  return join_with_and(parts);
}

std::string describe_violations(const std::vector<ConstraintViolation>& violations) {
  std::vector<std::string> parts;
  for (const auto& [limit, value] : violations) {
    const Metric metric{std::string(limit.column.title), limit.column.value, limit.column.unit};
    parts.push_back(fmt::format("{}: {}, against a limit of {}", metric.get_lowercase_title(),
                                format_value(value, metric.unit),
                                format_value(limit.max_value, metric.unit)));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

Section make_rollout_section(const ReportContext& context, const std::string& first_step) {
  const double nodes = context.get_baseline().chart_data->node_count;
  const std::string default_first_step =
      nodes < 2 ? "Save the present configuration, then make the change."
                : fmt::format(
                      "Make the change on {} of the {}, and keep the rest as a control. A setting for the "
                      "access point acts on every job submitted there, so try those on one access point.",
                      format_value(std::ceil(nodes / 10)), pluralize(nodes, "node"));
  return {
      "trial",
      "Try it before you commit",
      {List{{{"Start small.", first_step.empty() ? default_first_step : first_step},
             {"Watch for a week.", "Compare holds, waits and out-of-memory kills with the figures above."},
             {"Roll back if", describe_rollback(*context.compared)}},
            true},
       make_note(
           "The thresholds are half as much again as the simulation expects, with a margin where it expects "
           "little. Past them, the model no longer describes your pool.")},
      true};
}

}  // namespace headroom::analysis::report
