#include "analysis/report/sections/recommendation_sections.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace headroom::analysis::report {

std::string expand_column_names(std::string sentence) {
  for (const SummaryColumn& column : get_summary_columns()) {
    if (!column.name.contains('_')) continue;
    for (size_t position = 0; (position = sentence.find(column.name, position)) != std::string::npos;)
      sentence.replace(position, column.name.size(), get_metric(column.value).get_lowercase_title());
  }
  return sentence;
}

std::string describe_choices(const ReportContext& context, const ParameterValues& choices) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : choices) parts.push_back(context.describe_setting(key, value));
  return fmt::format("{}", fmt::join(parts, ", "));
}

void set_policies(ReportContext& context, const PairedRuns& first_replication,
                  const PairedRuns& validation_runs, const std::string& label,
                  const std::optional<io::Scenario>& proposed_scenario) {
  const PairedRuns& runs = validation_runs.baseline.empty() ? first_replication : validation_runs;
  const SweepPoint baseline_point{"", {}, context.experiment.get_file().get_variants().front().overrides};
  context.policies.push_back({"Today", baseline_point, first_replication.baseline.front(), runs.baseline});
  context.policies.back().is_search_baseline = true;
  if (proposed_scenario) {
    context.policies.push_back({label, baseline_point, first_replication.proposed.front(), runs.proposed});
    context.policies.back().scenario = std::make_shared<io::Scenario>(*proposed_scenario);
    context.compared = &context.policies.back();
  }
  for (PolicyResult& policy : context.policies) {
    policy.index = context.charted_policies.size();
    context.charted_policies.push_back(&policy);
  }
  context.has_validation_runs = !validation_runs.baseline.empty();
  context.attach_chart_data();
}

}  // namespace headroom::analysis::report
