#pragma once

#include "analysis/report/context/report_context.h"

namespace headroom::analysis::report {

// Append the differences between the baseline and the compared policy: the hardware as prose, and the
// configuration lines for each host role.
void add_pool_changes(const ReportContext& context, Section& section);
void add_config_changes(const ReportContext& context, Section& section);

}  // namespace headroom::analysis::report
