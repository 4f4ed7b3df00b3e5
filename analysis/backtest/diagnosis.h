#pragma once

#include "analysis/backtest/replay_observer.h"
#include "analysis/backtest/result.h"

namespace headroom::analysis {

// The likely causes of the differences in `result`, the most likely first. Not empty if the backtest fails.
std::vector<DisagreementCause> infer_causes(const BacktestResult& result, const ReplayStatistics& statistics);

}  // namespace headroom::analysis
