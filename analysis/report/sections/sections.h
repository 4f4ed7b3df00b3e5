#pragma once

#include "analysis/optimize/results.h"
#include "analysis/report/context/report_context.h"
#include "analysis/report/sections/backtest_section.h"

// The section builders shared by the commands' reports.
namespace headroom::analysis::report {

// summary_section.cpp
Tiles make_summary_tiles(const PolicyResult& policy, const PolicyResult* baseline_policy);
std::string describe_outcome(const PolicyResult& policy);
std::string describe_change(const PolicyResult& policy, const PolicyResult& baseline_policy,
                            bool with_intervals = false);
List make_impact_list(const ReportContext& context, const Interval& nodes);
std::string describe_constraints(const std::vector<Constraint>& limits);
std::string describe_violations(const std::vector<ConstraintViolation>& violations);
std::string format_interval_suffix(const Interval& interval, Unit unit);
Interval estimate_saved_nodes(const PolicyResult& policy, const PolicyResult& baseline_policy);
Section make_rollout_section(const ReportContext& context, const std::string& first_step = "");

// policy_sections.cpp
Section make_core_hours_section(const ReportContext& context);
Section make_jobs_section(const ReportContext& context);
Section make_all_metrics_section(const ReportContext& context);

// make_sweep_section.cpp
enum class PointRole : uint8_t { kBaseline, kChosen, kOnFront, kOther };
struct ParetoPoint {
  std::string label;
  Summary summary;
  PointRole role = PointRole::kOther;
};
void add_pareto_charts(const std::vector<ParetoPoint>& points, const std::string& chosen_label,
                       Section& section);
Section make_sweep_section(const ReportContext& context, const std::string& chosen_label);

// owner_sections.cpp
std::string describe_regressions(const ReportContext& context);
Section make_waits_section(const ReportContext& context);
Section make_owners_section(const ReportContext& context);

// memory_sections.cpp
Section make_requests_section(const ReportContext& context, const std::vector<PeakClass>& classes);
Section make_pool_memory_section(const ReportContext& context);

// job_timeline_section.cpp
Section make_job_timelines_section(const ReportContext& context);

// report_assembly.cpp: appends the method sections to `sections`, and adds the title.
Document assemble_report(const ReportContext& context, std::vector<Section> sections,
                         const std::vector<std::string>& caveats = {});

// make_method_sections.cpp
std::vector<Section> make_method_sections(const ReportContext& context,
                                          const std::vector<std::string>& caveats);

}  // namespace headroom::analysis::report
