#include "analysis/report/sections/backtest_section.h"

#include <fmt/format.h>

#include <ranges>

#include "analysis/backtest/description.h"
#include "analysis/report/document/number_format.h"
#include "io/condor/config_writer.h"

namespace headroom::analysis::report {
namespace {

constexpr size_t kMaxWaitRowCount = 8;

// In the order of BacktestMetric.
constexpr Unit kBacktestUnits[] = {Unit::kCount,   Unit::kCount,   Unit::kCount,  Unit::kFraction,
                                   Unit::kSeconds, Unit::kSeconds, Unit::kSeconds};

Cell make_optional_cell(double value, Unit unit) {
  return std::isnan(value) ? Cell{"-"} : make_detailed_cell(value, unit);
}

Cell make_agreement_cell(Agreement agreement) { return {std::string(get_label(agreement).text)}; }

Table make_metrics_table(const BacktestResult& result) {
  Table table{fmt::format("The recorded jobs, replayed on {}", get_label(result.source).text),
              {{"figure"}, {"recorded"}, {"simulated"}, {"result"}}};
  for (const auto& [metric, recorded, simulated, agreement] : result.metrics) {
    const Unit unit = kBacktestUnits[static_cast<size_t>(metric)];
    table.rows.push_back({{{std::string(get_label(metric).text)},
                           make_optional_cell(recorded, unit),
                           make_optional_cell(simulated, unit),
                           make_agreement_cell(agreement)},
                          agreement == Agreement::kDisagrees});
  }
  return table;
}

// A single row would repeat the overall mean wait.
void add_group_waits(const std::string& dimension, const std::vector<WaitComparison>& rows,
                     const ReportAnonymizer& anonymizer, Section& section) {
  if (rows.size() < 2) return;
  Table table{"Mean wait by " + dimension, {{dimension}, {"jobs"}, {"recorded"}, {"simulated"}, {"result"}}};
  if (rows.size() > kMaxWaitRowCount)
    table.caption +=
        fmt::format(" (the largest {} of {}; all are in backtest.json)", kMaxWaitRowCount, rows.size());
  for (const WaitComparison& row : rows | std::views::take(kMaxWaitRowCount))
    table.rows.push_back({{{anonymizer.anonymize_name(row.name)},
                           make_cell(row.job_count),
                           make_optional_cell(row.recorded_s, Unit::kSeconds),
                           make_optional_cell(row.simulated_s, Unit::kSeconds),
                           make_agreement_cell(row.agreement)},
                          row.agreement == Agreement::kDisagrees});
  section.add_block(table);
}

}  // namespace

Section make_backtest_section(const std::optional<BacktestResult>& backtest,
                              const ReportAnonymizer& anonymizer) {
  if (!backtest) return {};
  Section section{
      "backtest", "Backtest: does the model match the real pool?", {make_metrics_table(*backtest)}, true};
  add_group_waits("owner", backtest->owner_waits, anonymizer, section);
  add_group_waits(backtest->has_recorded_node_groups ? "node group" : "node group in the replay",
                  backtest->node_group_waits, anonymizer, section);
  section.add_block(Text{describe_agreement(*backtest)});
  for (const DisagreementCause cause : backtest->causes)
    section.add_block(Text{fmt::format("Likely cause: {}", get_label(cause).text)});
  if (!backtest->causes.empty()) section.add_block(Text{std::string(describe_correction(backtest->source))});
  return section;
}

void mark_failed_backtest(const Verification& verification, bool has_verdict,
                          std::vector<Section>& sections) {
  if (!verification.has_failed()) return;
  Section& summary_section = sections.front();
  summary_section.blocks.insert(
      summary_section.blocks.begin(),
      make_alert(has_verdict
                     ? describe_failure(verification)
                     : "The backtest failed: the simulation does not match what your pool "
                       "recorded for these jobs. Read its section before you rely on these figures."));
  if (!has_verdict || !verification.is_unverified()) return;
  summary_section.heading = fmt::format("Unverified. If the model were right: {}", summary_section.heading);
  for (Section& section : sections)
    for (Block& block : section.blocks)
      if (Code* code = std::get_if<Code>(&block))
        code->text = io::comment_out(code->text, "Unverified: the backtest failed.");
}

std::vector<Block> describe_verdict(const Verification& verification, std::string_view verdict,
                                    const std::string& reason) {
  if (verification.is_unverified())
    return {make_alert(fmt::format("Verdict: {}. {}", kUnverifiedVerdict, describe_failure(verification))),
            Text{fmt::format("If the model were right, the verdict would be `{}`. {}", verdict, reason)}};
  std::vector<Block> blocks = {Text{fmt::format("Verdict: {}. {}", verdict, reason)}};
  if (verification.has_failed()) blocks.insert(blocks.begin(), make_alert(describe_failure(verification)));
  return blocks;
}

}  // namespace headroom::analysis::report
