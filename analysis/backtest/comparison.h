#pragma once

#include "analysis/backtest/replay_observer.h"
#include "analysis/backtest/result.h"

namespace headroom::analysis {

// Applies the tolerances to each metric, and infers the causes of any difference.
BacktestResult compare_with_record(ReplayStatistics statistics);

}  // namespace headroom::analysis
