#pragma once

#include "analysis/optimize/results.h"
#include "analysis/report/context/report_context.h"

// Helpers shared by the reports of `recommend`, `capacity` and `size`.
namespace headroom::analysis::report {

// Replaces each summary.csv column name in `sentence` with the column's title.
std::string expand_column_names(std::string sentence);

// `overcommit 1.5, default request 2GiB`
std::string describe_choices(const ReportContext& context, const ParameterValues& choices);

// Adds the baseline policy to `context` and, if `proposed_scenario` is set, the compared policy. Their
// metrics come from `validation_runs`, unless that is empty.
void set_policies(ReportContext& context, const PairedRuns& first_replication,
                  const PairedRuns& validation_runs, const std::string& label,
                  const std::optional<io::Scenario>& proposed_scenario);

}  // namespace headroom::analysis::report
