#pragma once

#include "analysis/optimize/results.h"
#include "analysis/report/document/number_format.h"

// Sections shared by the terminal documents of `recommend`, `capacity` and `size`.
namespace headroom::analysis::report {

inline Cell make_metric_cell(const SummaryColumn& column, const Summary& summary) {
  return make_detailed_cell(summary.*column.value, column.unit);
}

std::string format_limits(const std::vector<Constraint>& limits, bool are_defaults);
std::string format_violations(const std::vector<ConstraintViolation>& violations);
List make_settings_list(const ParameterValues& settings);
Section make_notes_section(const std::vector<std::string>& caveats);

// The usual metrics and `extra_metrics`, except those that are zero on both sides. An empty `proposed_label`
// gives the baseline alone.
Section make_paired_section(const PairedRuns& runs, const std::string& baseline_label,
                            const std::string& proposed_label,
                            std::vector<double Summary::*> extra_metrics = {});

}  // namespace headroom::analysis::report
