#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/report/sections/sections.h"
#include "io/text/quantities.h"

namespace headroom::analysis::report {
namespace {

constexpr size_t kMaxLineCount = 5, kMaxHeatmapCells = 2500, kMaxScatterPointCount = 1000,
                 kMinParetoPointCount = 5;

// A dimension of the sweep: the variant, or a swept key.
struct Axis {
  std::string title;
  std::optional<size_t> sweep_index;
  size_t value_count = 0;

  const std::string& get_value(const PolicyResult& policy) const {
    return sweep_index ? policy.point.swept_values[*sweep_index] : policy.point.variant;
  }

  // Quantities sort in ascending order; other values follow in their original order.
  double get_sort_key(const PolicyResult& policy) const {
    if (!sweep_index) return 0;
    if (const auto amount = io::parse_mib(get_value(policy))) return *amount;
    return sim::to_seconds(io::parse_duration(get_value(policy)).value_or(sim::kNever));
  }
};

// The swept key with the most values comes first.
std::vector<Axis> find_varying_axes(const ReportContext& context) {
  std::vector<Axis> axes;
  const std::vector<io::SweepAxis>& sweep = context.experiment.get_file().get_sweep();
  for (size_t index = 0; index < sweep.size(); ++index)
    axes.push_back({capitalize(format_key_name(context.anonymizer.anonymize_code(sweep[index].key))), index});
  axes.push_back({"Variant", std::nullopt});
  for (Axis& axis : axes) {
    std::set<std::string_view> values;
    for (const PolicyResult& policy : context.policies) values.insert(axis.get_value(policy));
    axis.value_count = values.size();
  }
  std::ranges::stable_sort(axes, std::greater{},
                           [](const Axis& axis) { return axis.sweep_index ? axis.value_count : 0; });
  std::erase_if(axes, [](const Axis& axis) { return axis.value_count < 2; });
  return axes;
}

// Returns the first four metrics whose formatted values differ between `policies`.
std::vector<Metric> select_varying_metrics(const std::vector<const PolicyResult*>& policies) {
  std::vector<Metric> metrics{get_waste_metric(),
                              get_metric(&Summary::held_share),
                              get_metric(&Summary::wait_p95_s),
                              get_metric(&Summary::node_oom_kills),
                              get_metric(&Summary::jobs_per_day),
                              get_metric(&Summary::lost_core_hours),
                              get_metric(&Summary::evictions)};
  std::erase_if(metrics, [&](const Metric& metric) {
    const std::string first = metric.format(policies.front()->mean);
    return std::ranges::all_of(
        policies, [&](const PolicyResult* policy) { return metric.format(policy->mean) == first; });
  });
  if (metrics.size() > 4) metrics.erase(metrics.begin() + 4, metrics.end());
  return metrics;
}

// The `role` of a row in page/2_comparisons.js.
const char* get_role_name(PointRole role) {
  constexpr const char* kNames[] = {"today", "chosen", "front", "other"};
  return kNames[static_cast<size_t>(role)];
}

PointRole get_role(const ReportContext& context, const PolicyResult& policy,
                   const std::string& chosen_label) {
  if (&policy == &context.get_baseline()) return PointRole::kBaseline;
  return &policy == context.compared && !chosen_label.empty() ? PointRole::kChosen : PointRole::kOther;
}

Chart make_sweep_chart(const ReportContext& context, const std::vector<const PolicyResult*>& policies,
                       std::span<const Axis> axes, const Metric& metric, const std::string& chosen_label) {
  const bool is_line_chart = axes.size() == 1 || axes[1].value_count <= kMaxLineCount;
  Chart chart{is_line_chart ? ChartKind::kLines : ChartKind::kHeatMap,
              metric.title,
              "",
              {{"x_title", axes[0].title},
               {"y_title", axes.back().title},
               {"title", metric.title},
               {"chosen", chosen_label},
               {"unit", get_unit_name(metric.unit)}}};
  for (const PolicyResult* policy : policies) {
    const Interval interval = policy->compute_interval(metric);
    std::string second = axes.size() > 1 ? context.anonymizer.anonymize_code(axes[1].get_value(*policy)) : "";
    if (is_line_chart && axes.size() > 1 && axes[1].sweep_index)
      second = fmt::format("{} {}", axes[1].title, second);
    chart.data["rows"].push_back({{"x", context.anonymizer.anonymize_code(axes[0].get_value(*policy))},
                                  {is_line_chart ? "series" : "y", second},
                                  {"role", get_role_name(get_role(context, *policy, chosen_label))},
                                  {"mean", interval.mean},
                                  {"low", std::max(0.0, interval.low)},
                                  {"high", interval.high}});
  }
  return chart;
}

// Charts the first two axes. The others are fixed at the compared policy's values.
void add_grid(const ReportContext& context, const std::string& chosen_label, Section& section) {
  const std::vector<Axis> axes = find_varying_axes(context);
  if (axes.empty() || !axes[0].sweep_index) return;
  const size_t drawn_axis_count = std::min<size_t>(axes.size(), 2);
  const PolicyResult& anchor = context.has_comparison() ? *context.compared : context.get_baseline();
  std::vector<const PolicyResult*> policies;
  for (const PolicyResult& policy : context.policies)
    if (std::all_of(axes.begin() + drawn_axis_count, axes.end(),
                    [&](const Axis& axis) { return axis.get_value(policy) == axis.get_value(anchor); }))
      policies.push_back(&policy);
  const bool is_grid =
      policies.size() == axes[0].value_count * (drawn_axis_count > 1 ? axes[1].value_count : 1);
  if (!is_grid || policies.size() > kMaxHeatmapCells) return;

  std::ranges::stable_sort(policies, {}, [&](const PolicyResult* policy) {
    return std::pair(axes[0].get_sort_key(*policy), axes[drawn_axis_count - 1].get_sort_key(*policy));
  });
  Charts charts;
  for (const Metric& metric : select_varying_metrics(policies))
    charts.push_back(
        make_sweep_chart(context, policies, std::span(axes).first(drawn_axis_count), metric, chosen_label));
  if (charts.empty()) return;
  std::vector<std::string> notes;
  for (const Axis& axis : std::span(axes).subspan(drawn_axis_count))
    notes.push_back(fmt::format("{} is {} throughout.", axis.title,
                                context.anonymizer.anonymize_code(axis.get_value(anchor))));
  if (anchor.runs.size() > 1 && charts[0].kind == ChartKind::kLines)
    notes.push_back(fmt::format("Bands are 95% intervals over {} replays.", anchor.runs.size()));
  if (!notes.empty()) section.add_block(make_note(fmt::format("{}", fmt::join(notes, " "))));
  section.add_block(charts);
}

// `cost` is minimized. `objective` is minimized too, unless it is throughput.
Chart make_pareto_chart(std::vector<ParetoPoint> points, const Metric& cost, const Metric& objective,
                        const std::string& chosen_label) {
  const double sign = objective.value == &Summary::jobs_per_day ? 1 : -1;
  const auto get_gain = [&](const ParetoPoint& point) { return sign * objective.get_value(point.summary); };
  std::ranges::stable_sort(points, {}, [&](const ParetoPoint& point) {
    return std::pair(cost.get_value(point.summary), -get_gain(point));
  });
  Chart chart{ChartKind::kFront,
              objective.title + " against " + cost.get_lowercase_title(),
              sign > 0 ? "Up and to the left is better." : "Down and to the left is better.",
              {{"x_title", cost.title},
               {"x_unit", get_unit_name(cost.unit)},
               {"y_title", objective.title},
               {"y_unit", get_unit_name(objective.unit)},
               {"chosen", chosen_label}}};
  const size_t stride = points.size() / kMaxScatterPointCount + 1;
  double best = -HUGE_VAL;
  for (size_t index = 0; index < points.size(); ++index) {
    const ParetoPoint& point = points[index];
    const bool is_on_front = get_gain(point) > best;
    best = std::max(best, get_gain(point));
    const PointRole role = is_on_front && point.role == PointRole::kOther ? PointRole::kOnFront : point.role;
    if (role == PointRole::kOther && index % stride != 0) continue;
    chart.data["rows"].push_back({{"name", point.label},
                                  {"x", cost.get_value(point.summary)},
                                  {"y", objective.get_value(point.summary)},
                                  {"on_front", is_on_front ? 1.0 : 0.0},
                                  {"role", get_role_name(role)}});
  }
  return chart;
}

}  // namespace

void add_pareto_charts(const std::vector<ParetoPoint>& points, const std::string& chosen_label,
                       Section& section) {
  const auto has_variation = [&](const Metric& metric) {
    return std::ranges::any_of(points, [&](const ParetoPoint& point) {
      return metric.format(point.summary) != metric.format(points[0].summary);
    });
  };
  Charts charts;
  // An unsaturated pool has the same throughput under every policy.
  const Metric objective =
      get_metric(has_variation(get_metric(&Summary::jobs_per_day)) ? &Summary::jobs_per_day
                                                                   : &Summary::wasted_core_hours);
  if (points.size() < kMinParetoPointCount || !has_variation(objective)) return;
  for (const Metric& cost : {get_metric(&Summary::held_share), get_metric(&Summary::wait_p95_s),
                             get_metric(&Summary::lost_core_hours)})
    if (charts.size() < 2 && has_variation(cost))
      charts.push_back(make_pareto_chart(points, cost, objective, chosen_label));
  if (charts.empty()) return;
  section.add_block(make_subheading("Trade-offs"));
  section.add_block(
      Text{"Each dot is a policy. The best trade-offs, known as the Pareto front, are those that no other "
           "policy beats on both axes."});
  section.add_block(std::move(charts));
}

Section make_sweep_section(const ReportContext& context, const std::string& chosen_label) {
  if (context.experiment.get_file().get_sweep().empty()) return {};
  Section section{"sweep", "How the settings change the outcome"};
  add_grid(context, chosen_label, section);
  std::vector<ParetoPoint> points;
  points.reserve(context.policies.size());
  for (const PolicyResult& policy : context.policies)
    points.push_back({policy.label, policy.mean, get_role(context, policy, chosen_label)});
  add_pareto_charts(points, chosen_label, section);
  return section;
}

}  // namespace headroom::analysis::report
