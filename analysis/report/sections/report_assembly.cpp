#include <fmt/format.h>

#include "analysis/report/sections/backtest_section.h"
#include "analysis/report/sections/sections.h"

namespace headroom::analysis::report {

Document assemble_report(const ReportContext& context, std::vector<Section> sections,
                         const std::vector<std::string>& caveats) {
  mark_failed_backtest(context.request.verification, context.request.has_verdict, sections);
  std::ranges::move(make_method_sections(context, caveats), std::back_inserter(sections));
  const ChartData& detail = *context.get_baseline().chart_data;
  return {
      context.anonymizer.is_anonymizing() ? "Memory policy study" : context.compiled_scenario.scenario.name,
      fmt::format("A simulation of {} over {}, on {} with {}, under HTCondor {}",
                  pluralize(context.get_baseline().first_replication.jobs, "job"),
                  format_value(context.get_baseline().first_replication.makespan_s, Unit::kSeconds),
                  pluralize(detail.node_count, "node"), pluralize(detail.core_count, "core"),
                  context.compiled_scenario.scenario.release->name),
      std::move(sections)};
}

}  // namespace headroom::analysis::report
