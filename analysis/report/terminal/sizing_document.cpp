#include <ranges>

#include "analysis/report/sections/backtest_section.h"
#include "analysis/report/sections/sizing_tables.h"
#include "analysis/report/terminal/common_sections.h"
#include "analysis/report/terminal/terminal_documents.h"

namespace headroom::analysis::report {
namespace {

constexpr size_t kMaxPrintedRuleCount = 15;

Table make_scores_table(const Sizing& sizing) {
  Table table{describe_scoring(sizing),
              {{"Requests"}, {"Wasted GiB-hours"}, {"Of those allocated"}, {"Retries"}}};
  for (const auto& [method, score] : std::views::zip(kSizingMethodNames, sizing.scores)) {
    const double waste = score.waste_gib_hours;
    table.rows.push_back({{{std::string(method)},
                           make_cell(waste, Unit::kAmount),
                           make_cell(compute_fraction(waste, waste + sizing.used_gib_hours), Unit::kFraction),
                           make_cell(score.retry_count)}});
  }
  return table;
}

}  // namespace

Document make_terminal_document(const Sizing& sizing, const Verification& verification) {
  const ReportAnonymizer anonymizer(false);
  Section verdict{"verdict", "", describe_verdict(verification, sizing.get_verdict(), sizing.reason)};
  for (const std::string& text : list_sizing_notes(sizing, anonymizer)) verdict.add_block(make_note(text));
  Section rules_section{"rules", ""};
  if (!sizing.classes.empty()) rules_section.add_block(make_classes_table(sizing));
  if (sizing.classes.size() > 1) rules_section.add_block(Text{describe_predictability(sizing, anonymizer)});
  if (!sizing.rules.empty()) {
    rules_section.add_block(make_rules_table(sizing, anonymizer, kMaxPrintedRuleCount));
    rules_section.add_block(make_scores_table(sizing));
  }
  Section outcome;
  if (!sizing.rules.empty()) {
    outcome = make_paired_section({{sizing.as_submitted}, {sizing.as_sized}}, "as submitted", "as sized");
    outcome.heading = "On this pool:";
  }
  return {"", "", {verdict, rules_section, outcome, make_backtest_section(verification.backtest)}};
}

}  // namespace headroom::analysis::report
