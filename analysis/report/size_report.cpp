#include <fmt/format.h>

#include <array>
#include <ranges>

#include "analysis/report/report.h"
#include "analysis/report/sections/backtest_section.h"
#include "analysis/report/sections/recommendation_sections.h"
#include "analysis/report/sections/sections.h"
#include "analysis/report/sections/sizing_tables.h"
#include "analysis/sizing/verdict.h"

namespace headroom::analysis::report {
namespace {

constexpr size_t kMaxSizingRuleCount = 50, kMaxInlineFileBytes = 4000;

// In the order of SizingMethod.
constexpr std::array<const char*, kSizingMethodNames.size()> kSizingMethodLabels = {
    "Today's requests", "One ladder for all jobs", "Learnt requests", "If every peak were known"};

// The rules quote jobs' attributes, so an anonymized report only names the file.
Block make_rules_block(const ReportContext& context, const std::string& destination,
                       const std::string& file_name, const std::string& text) {
  if (context.anonymizer.is_anonymizing() || text.size() > kMaxInlineFileBytes)
    return Text{fmt::format("The lines for {} are in {}.", destination, file_name)};
  return Code{fmt::format("For {} ({})", destination, file_name), text};
}

std::string format_sizing_heading(const Sizing& sizing) {
  switch (sizing.outcome) {
    case SizingOutcome::kLessWaste:
      return fmt::format("Change the requests: memory held but not used falls by {:.0f}%",
                         100 * compute_waste_reduction(sizing));
    case SizingOutcome::kMoreCompleted: return "Change the requests: more jobs would finish";
    case SizingOutcome::kNoMeasurements: return "Change nothing: no memory use was measured";
    case SizingOutcome::kNoEligibleJobs: return "Change nothing: no job's request can be replaced";
    case SizingOutcome::kNoMemoryLimit: return "Change nothing: the pool enforces no memory limit";
    default: return "Change nothing: the learnt requests do no better than today's";
  }
}

Section make_sizing_summary_section(const ReportContext& context, const Sizing& sizing) {
  Section summary_section{"answer", format_sizing_heading(sizing), {Text{sizing.reason}}, true};
  if (!context.has_comparison()) return summary_section;
  summary_section.add_block(
      Text{"Each kind of job gets a first request, and larger ones to try if that is too small. " +
           describe_scoring(sizing)});
  summary_section.add_block(make_summary_tiles(*context.compared, &context.get_baseline()));
  summary_section.add_block(
      make_impact_list(context, estimate_saved_nodes(*context.compared, context.get_baseline())));
  for (const std::string& text : list_sizing_notes(sizing, context.anonymizer))
    summary_section.add_block(make_note(text));
  if (sizing.recommends_change())
    summary_section.add_block(
        make_rules_block(context, "the jobs' submit files", "requests.sub", sizing.submit_text));
  return summary_section;
}

Section make_sizing_rules_section(const ReportContext& context, const Sizing& sizing) {
  if (sizing.rules.empty()) return {};
  Chart chart{ChartKind::kBars,
              "Memory held but not used",
              "It counts the attempts that fail, and the one that fits.",
              {{"title", "GiB-hours"}, {"unit", "count"}}};
  for (const auto& [label, score] : std::views::zip(kSizingMethodLabels, sizing.scores))
    chart.data["rows"].push_back({{"name", label}, {"value", score.waste_gib_hours}, {"tone", ""}});
  const Text retries{fmt::format("With the learnt requests, the {} scored start again {}; with today's, {}.",
                                 pluralize(sizing.scored_job_count, "job"),
                                 pluralize(sizing.get_score(SizingMethod::kLearnt).retry_count, "time"),
                                 format_value(sizing.get_score(SizingMethod::kAsSubmitted).retry_count))};
  return {"rules",
          "The requests",
          {make_rules_table(sizing, context.anonymizer, kMaxSizingRuleCount), Charts{chart}, retries},
          true};
}

Section make_peak_classes_section(const ReportContext& context, const Sizing& sizing) {
  Section section = make_requests_section(context, sizing.classes);
  if (sizing.classes.size() < 2 || section.blocks.empty()) return section;
  section.add_block(make_classes_table(sizing));
  section.add_block(Text{describe_predictability(sizing, context.anonymizer)});
  return section;
}

}  // namespace

Document make_report(Experiment& experiment, const Sizing& sizing, const ReportRequest& request) {
  ReportContext context(experiment, request, experiment.get_file().get_variants().front().overrides);
  set_policies(context, {{sizing.as_submitted}, {sizing.as_sized}}, {}, "Learnt requests",
               sizing.proposed_scenario);
  Section rollout, config{"transform", "Setting them for everyone"};
  if (sizing.recommends_change()) {
    rollout = make_rollout_section(
        context, "Use the new requests for one workflow, and keep the others as a control.");
    config.add_block(make_rules_block(context, "the access point", "requests.config", sizing.config_text));
  }
  return assemble_report(
      context,
      {make_sizing_summary_section(context, sizing), rollout, make_sizing_rules_section(context, sizing),
       config, make_backtest_section(request.verification.backtest, context.anonymizer),
       make_peak_classes_section(context, sizing), make_core_hours_section(context),
       make_jobs_section(context), make_job_timelines_section(context), make_pool_memory_section(context),
       make_waits_section(context), make_owners_section(context)},
      {"The pool was simulated on all the jobs, those learnt from among them. Only the memory held but not "
       "used is scored apart."});
}

}  // namespace headroom::analysis::report
