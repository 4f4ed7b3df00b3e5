#pragma once

#include "analysis/experiment/sweep.h"
#include "analysis/optimize/results.h"
#include "analysis/optimize/selection.h"
#include "analysis/report/context/report_request.h"
#include "analysis/report/document/document.h"
#include "analysis/sizing/results.h"

// Builds the report document of each command.
namespace headroom::analysis::report {

Document make_sweep_report(Experiment& experiment, std::span<const Run> runs, const Selection& selection,
                           const ReportRequest& request);
Document make_report(Experiment& experiment, const Recommendation& recommendation,
                     const ReportRequest& request);
Document make_report(Experiment& experiment, const CapacityPlan& plan, const ReportRequest& request);
Document make_report(Experiment& experiment, const Sizing& sizing, const ReportRequest& request);

}  // namespace headroom::analysis::report
