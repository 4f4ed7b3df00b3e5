#include "analysis/report/context/report_context.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace headroom::analysis::report {

Interval PolicyResult::compute_interval(const Metric& metric) const {
  std::vector<double> values;
  values.reserve(runs.size());
  for (const Summary& run : runs) values.push_back(metric.get_value(run));
  return analysis::compute_interval(values);
}

Interval PolicyResult::compute_difference(const PolicyResult& other, const Metric& metric) const {
  std::vector<double> changes(std::min(runs.size(), other.runs.size()));
  for (size_t i = 0; i < changes.size(); ++i)
    changes[i] = metric.get_value(runs[i]) - metric.get_value(other.runs[i]);
  return analysis::compute_interval(changes);
}

ReportContext::ReportContext(Experiment& source_experiment, const ReportRequest& report_request,
                             std::span<const io::Override> baseline_overrides)
    : experiment(source_experiment),
      request(report_request),
      compiled_scenario(source_experiment.compile_scenario(baseline_overrides)),
      anonymizer(report_request.anonymize) {
  if (!anonymizer.is_anonymizing()) return;
  const auto register_names = [&](const CompiledScenario& compiled) {
    anonymizer.register_names(compiled,
                              *experiment.get_workloads().get_source_workload(compiled.scenario)->catalog);
  };
  register_names(compiled_scenario);
  const size_t stride = experiment.get_point_count() / experiment.get_file().get_variants().size();
  for (size_t point = 0; point < experiment.get_point_count(); point += stride)
    register_names(experiment.compile_scenario(experiment.get_point(point).overrides));
  // A node group with count 0 is absent from the built pool, but settings can name it.
  if (const io::YamlNode* pool = experiment.get_document().find("pool"))
    for (size_t index = 0; index < pool->get_items().size(); ++index)
      anonymizer.register_names(io::get_group_name(pool->get_items()[index], index), "nodes");
  // The backtest replays the pool as imported, whose node groups the scenario may no longer have.
  if (const std::optional<BacktestResult>& backtest = request.verification.backtest) {
    for (const WaitComparison& row : backtest->node_group_waits) anonymizer.register_names(row.name, "nodes");
    for (const WaitComparison& row : backtest->owner_waits) anonymizer.register_names(row.name, "owner");
  }
}

CompiledScenario ReportContext::compile_scenario(const PolicyResult& policy) const {
  if (policy.scenario) return experiment.compile_scenario(*policy.scenario);
  return experiment.compile_scenario(policy.point.overrides);
}

std::string ReportContext::describe_setting(const std::string& key, const std::string& value,
                                            std::string_view separator) const {
  const std::string displayed_value = anonymizer.anonymize_code(value);
  const bool is_map = displayed_value.starts_with('{');
  return format_key_name(anonymizer.anonymize_code(key)) + std::string(separator) +
         (is_map ? absl::StrReplaceAll(displayed_value, {{"{", "("}, {"}", ")"}, {": ", " "}})
                 : displayed_value);
}

void ReportContext::attach_chart_data() {
  for (PolicyResult* policy : charted_policies) {
    policy->chart_data = request.chart_data.at(policy->index.value());
    for (const std::string& owner : policy->chart_data->catalog->owners)
      anonymizer.register_names(owner, "owner");
    for (const BreakdownRow& row : policy->chart_data->breakdown)
      if (row.dimension == Dimension::kGroup) anonymizer.register_names(row.name, "group");
  }
}

}  // namespace headroom::analysis::report
