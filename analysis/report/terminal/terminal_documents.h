#pragma once

#include "analysis/backtest/verification.h"
#include "analysis/experiment/sweep.h"
#include "analysis/optimize/results.h"
#include "analysis/report/document/document.h"
#include "analysis/sizing/results.h"

// The short documents that the commands print. They use the column names of summary.csv.
namespace headroom::analysis::report {

// One row for each point, averaged over its replications. `baseline` is the baseline point's.
Document make_terminal_document(const Experiment& experiment, const CompiledScenario& baseline,
                                std::span<const Run> runs, const std::optional<BacktestResult>& backtest);
Document make_terminal_document(const Recommendation& recommendation, const Verification& verification);
Document make_terminal_document(const CapacityPlan& plan, const Verification& verification);
Document make_terminal_document(const Sizing& sizing, const Verification& verification);

}  // namespace headroom::analysis::report
