#include "analysis/report/sections/sizing_tables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "analysis/report/document/number_format.h"

namespace headroom::analysis::report {
namespace {

constexpr size_t kMaxShownRetryCount = 3;

Table::Row make_rule_row(const SizingRule& rule, const ReportAnonymizer& anonymizer) {
  std::string condition = rule.condition.empty() ? "All" : anonymizer.anonymize_code(rule.condition);
  if (!rule.scales_with.empty())
    condition += fmt::format(" (requests rise with {})", anonymizer.anonymize_code(rule.scales_with));
  std::vector<std::string> retries;
  for (const double mib : rule.ladder_mib | std::views::drop(1) | std::views::take(kMaxShownRetryCount))
    retries.push_back(format_value(mib, Unit::kMib));
  if (rule.ladder_mib.size() > kMaxShownRetryCount + 1) retries.emplace_back("…");
  return {{{condition},
           make_cell(rule.job_count),
           make_cell(rule.median_peak_mib, Unit::kMib),
           make_cell(rule.max_peak_mib, Unit::kMib),
           make_cell(rule.ladder_mib.front(), Unit::kMib),
           {fmt::format("{}", fmt::join(retries, "; "))}}};
}

}  // namespace

Table make_rules_table(const Sizing& sizing, const ReportAnonymizer& anonymizer, size_t max_row_count) {
  std::vector<SizingRule> rules = sizing.rules;
  std::ranges::stable_sort(rules, std::greater{},
                           [](const SizingRule& rule) { return rule.job_count * rule.median_peak_mib; });
  Table table{rules.size() > max_row_count ? fmt::format("The {} largest of {} rules; sizing.json has all",
                                                         max_row_count, rules.size())
                                           : "A job that matches no rule keeps its request",
              {{"Kind of job"}, {"Jobs"}, {"Median peak"}, {"Largest peak"}, {"First request"}, {"Then"}}};
  for (const SizingRule& rule : rules | std::views::take(max_row_count))
    table.rows.push_back(make_rule_row(rule, anonymizer));
  return table;
}

Table make_classes_table(const Sizing& sizing) {
  Table table{"The classes of peak",
              {{"Class"}, {"Jobs"}, {"Share"}, {"Least peak"}, {"Median peak"}, {"Largest peak"}}};
  for (const PeakClass& peak_class : sizing.classes)
    table.rows.push_back({{{std::to_string(table.rows.size() + 1)},
                           make_cell(peak_class.job_count),
                           make_cell(peak_class.fraction, Unit::kFraction),
                           make_cell(peak_class.low_mib, Unit::kMib),
                           make_cell(peak_class.median_mib, Unit::kMib),
                           make_cell(peak_class.high_mib, Unit::kMib)}});
  return table;
}

std::string describe_predictability(const Sizing& sizing, const ReportAnonymizer& anonymizer) {
  if (!sizing.is_predictable) return "Nothing known at submission predicts the class.";
  return fmt::format("{} predicts the class at submission for {} of jobs, against {} by guessing.",
                     anonymizer.anonymize_code(sizing.predictors[0].attribute),
                     format_percent(sizing.predictors[0].accuracy), format_percent(sizing.majority_accuracy));
}

std::string describe_scoring(const Sizing& sizing) {
  std::string scored_jobs = "on the other " + format_value(sizing.scored_job_count);
  if (sizing.is_scored_in_sample) scored_jobs = "on the same jobs";
  if (sizing.is_cross_validated) scored_jobs = "by five-fold cross-validation";
  return fmt::format("The requests were learnt from {}, and scored {}.",
                     pluralize(sizing.training_job_count, "job"), scored_jobs);
}

std::vector<std::string> list_sizing_notes(const Sizing& sizing, const ReportAnonymizer& anonymizer) {
  std::vector<std::string> notes;
  for (const std::string& text : sizing.notes) notes.push_back(anonymizer.anonymize_text(text));
  if (!sizing.ignored_attributes.empty())
    notes.push_back(fmt::format(
        "Not used, as they look like outcomes: {}. --by can name them.",
        anonymizer.anonymize_code(fmt::format("{}", fmt::join(sizing.ignored_attributes, ", ")))));
  return notes;
}

}  // namespace headroom::analysis::report
