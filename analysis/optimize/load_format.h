#pragma once

#include "analysis/optimize/results.h"

// Load formatting, shared by the terminal and the report.
namespace headroom::analysis {

// `110%`
std::string format_load(double load);

// `110%`, `over 1600%` or `none`.
std::string format_sustained_load(const LoadLimit& limit);

// ` (108% ± 4% in 5 replications)`, or empty.
std::string format_load_interval(const LoadLimit& limit);

// ` (a change of -1% ± 3% in 5 replications, which may be noise)`, or empty.
std::string format_load_gain(const UpgradeOption& upgrade_option);

std::string get_upgrade_name(Upgrade upgrade);

std::string format_better_upgrade(const CapacityPlan& plan);

}  // namespace headroom::analysis
