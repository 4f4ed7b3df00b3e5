#pragma once

#include "analysis/backtest/verification.h"
#include "analysis/report/context/anonymizer.h"
#include "analysis/report/document/document.h"

namespace headroom::analysis::report {

// Empty if `backtest` is unset.
Section make_backtest_section(const std::optional<BacktestResult>& backtest,
                              const ReportAnonymizer& anonymizer = ReportAnonymizer(false));

// States a failed backtest at the top of the first section. If the command has a verdict and it is
// unverified, this also marks that section's heading and comments out every code block.
void mark_failed_backtest(const Verification& verification, bool has_verdict, std::vector<Section>& sections);

// `Verdict: change. REASON`, or the unverified verdict followed by the one that it replaces.
std::vector<Block> describe_verdict(const Verification& verification, std::string_view verdict,
                                    const std::string& reason);

}  // namespace headroom::analysis::report
