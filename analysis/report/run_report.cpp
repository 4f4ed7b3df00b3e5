#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/report/report.h"
#include "analysis/report/sections/config_changes.h"
#include "analysis/report/sections/sections.h"

namespace headroom::analysis::report {
namespace {

std::string format_point_label(const ReportContext& context, const SweepPoint& point) {
  const io::ScenarioFile& file = context.experiment.get_file();
  std::vector<std::string> parts;
  if (file.get_variants().size() > 1 || file.get_sweep().empty())
    parts.push_back(context.anonymizer.anonymize_text(point.variant));
  for (size_t axis = 0; axis < point.swept_values.size(); ++axis)
    parts.push_back(context.describe_setting(file.get_sweep()[axis].key, point.swept_values[axis]));
  return fmt::format("{}", fmt::join(parts, ", "));
}

void add_policies(ReportContext& context, std::span<const Run> runs) {
  for (const auto& [index, summaries] : group_by_point(runs)) {
    const SweepPoint point = context.experiment.get_point(index);
    PolicyResult& policy = context.policies.emplace_back(
        PolicyResult{format_point_label(context, point), point, summaries.front(), summaries});
    policy.index = index;
  }
}

std::string format_single_policy_heading(const Summary& run) {
  const double wasted_fraction = get_waste_metric().get_value(run);
  return fmt::format("{}, and {} of the pool's time is wasted",
                     run.completed == run.jobs
                         ? "Every job finishes"
                         : format_percent(compute_fraction(run.completed, run.jobs)) + " of jobs finish",
                     wasted_fraction > 0 ? format_percent(wasted_fraction) : "none");
}

void add_alternatives(const ReportContext& context, const PolicyResult* best, Section& summary_section) {
  List list;
  for (const PolicyResult* policy : context.charted_policies)
    if (policy != best && policy != &context.get_baseline())
      list.items.push_back({policy->label + ":", describe_change(*policy, context.get_baseline())});
  if (list.items.empty()) return;
  summary_section.add_block(Text{fmt::format(
      "{}, against the baseline:", context.charted_policies.size() < context.policies.size()
                                       ? fmt::format("{} of the {} policies tried", best ? "Others" : "Some",
                                                     format_value(context.policies.size()))
                                   : best ? "The other policies"
                                          : "The alternatives")});
  summary_section.add_block(list);
}

Section make_summary_section(const ReportContext& context, const Selection& selection,
                             const PolicyResult* best) {
  const PolicyResult& baseline = context.get_baseline();
  const std::vector<ConstraintViolation>& violations = selection.baseline_violations;
  Section summary_section{"answer", "", {}, true};
  if (best) {
    summary_section.heading = fmt::format("Change to “{}”", best->label);
    summary_section.add_block(
        Text{fmt::format("It is the best of the {} policies tried. The baseline is “{}”.",
                         format_value(context.policies.size()), baseline.label)});
    summary_section.add_block(make_summary_tiles(*best, &baseline));
    summary_section.add_block(make_impact_list(context, estimate_saved_nodes(*best, baseline)));
    add_pool_changes(context, summary_section);
    add_config_changes(context, summary_section);
  } else {
    summary_section.heading =
        !selection.has_alternative ? format_single_policy_heading(baseline.mean)
        : violations.empty()
            ? fmt::format("Change nothing: no policy tried does better than “{}”", baseline.label)
            : "No policy tried meets the limits and finishes as many jobs as the baseline";
    summary_section.add_block(
        Text{(context.has_comparison() ? fmt::format("The baseline is “{}”. ", baseline.label) : "") +
             describe_outcome(baseline)});
    summary_section.add_block(make_summary_tiles(baseline, nullptr));
  }
  if (!violations.empty())
    summary_section.add_block(
        make_alert(fmt::format("The baseline breaks a limit ({}).", describe_violations(violations))));
  add_alternatives(context, best, summary_section);
  if (!best && context.has_comparison())
    summary_section.add_block(Text{fmt::format("Who would be hurt by “{}”? {}", context.compared->label,
                                               describe_regressions(context))});
  if (!context.has_comparison()) {
    summary_section.add_block(make_note(
        "Only one policy was simulated. To compare others, add variants or a sweep, or use headroom "
        "recommend."));
  } else {
    summary_section.add_block(make_note(fmt::format(
        "To count as better, a policy must finish at least as many jobs as the baseline, {}, and clearly {}.",
        selection.limits.empty() ? "kill no more jobs that kept within their request"
                                 : "keep " + describe_constraints(selection.limits),
        selection.objective
            ? fmt::format("{} {}", selection.objective->maximize ? "raise" : "lower",
                          get_metric(selection.objective->column.value).get_lowercase_title())
            : "lose less in unfinished jobs and wasted core-hours together, or else shorten the waits")));
  }
  return summary_section;
}

}  // namespace

Document make_sweep_report(Experiment& experiment, std::span<const Run> runs, const Selection& selection,
                           const ReportRequest& request) {
  const size_t baseline = experiment.get_baseline_index();
  ReportContext context(experiment, request, experiment.get_point(baseline).overrides);
  add_policies(context, runs);
  for (const size_t index : selection.charted) context.charted_policies.push_back(&context.policies[index]);
  if (selection.compared) context.compared = &context.policies[*selection.compared];
  const PolicyResult* best = selection.best ? context.compared : nullptr;
  context.attach_chart_data();

  const Section summary_section = make_summary_section(context, selection, best);
  const Section backtest = make_backtest_section(request.verification.backtest, context.anonymizer);
  return assemble_report(
      context, {summary_section, best ? make_rollout_section(context) : Section{}, backtest,
                make_core_hours_section(context), make_jobs_section(context),
                make_job_timelines_section(context), make_sweep_section(context, best ? "Best policy" : ""),
                make_requests_section(context, request.peak_classes), make_pool_memory_section(context),
                make_waits_section(context), make_owners_section(context)});
}

}  // namespace headroom::analysis::report
