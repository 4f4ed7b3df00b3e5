#pragma once

#include "analysis/metrics/statistics.h"
#include "analysis/report/context/anonymizer.h"
#include "analysis/report/context/chart_data.h"
#include "analysis/report/context/report_request.h"
#include "analysis/report/document/number_format.h"

namespace headroom::analysis::report {

// One policy's settings and results.
struct PolicyResult {
  std::string label;  // Already anonymized.
  SweepPoint point;
  Summary first_replication;  // Replication 1.
  std::vector<Summary> runs;
  Summary mean = compute_mean_summary(runs);
  std::optional<size_t> index{};                   // The point's index in summary.csv.
  std::shared_ptr<const ChartData> chart_data{};   // Of replication 1.
  std::shared_ptr<const io::Scenario> scenario{};  // A search's proposal; overrides `point`.
  bool is_search_baseline = false;                 // False for every point of a sweep.

  Interval compute_interval(const Metric& metric) const;

  // The paired difference, this policy minus `other`.
  Interval compute_difference(const PolicyResult& other, const Metric& metric) const;
};

// The shared input of all report sections.
struct ReportContext {
  // `today` are the overrides of the baseline.
  ReportContext(Experiment& source_experiment, const ReportRequest& report_request,
                std::span<const io::Override> baseline_overrides);

  // Sets each charted policy's chart data from `request`.
  void attach_chart_data();

  const PolicyResult& get_baseline() const { return *charted_policies.front(); }
  bool has_comparison() const { return compared != nullptr; }

  CompiledScenario compile_scenario(const PolicyResult& policy) const;

  // `overcommit 1.5`
  std::string describe_setting(const std::string& key, const std::string& value,
                               std::string_view separator = " ") const;

  Experiment& experiment;
  const ReportRequest& request;
  CompiledScenario compiled_scenario;  // The baseline's.
  ReportAnonymizer anonymizer;
  std::vector<PolicyResult> policies;
  std::vector<PolicyResult*> charted_policies;  // The baseline is first.
  const PolicyResult* compared = nullptr;       // The charted policy compared with the baseline.
  bool has_validation_runs = false;  // The policies' runs exclude replication 1, which the search used.
};

}  // namespace headroom::analysis::report
