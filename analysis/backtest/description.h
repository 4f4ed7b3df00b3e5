#pragma once

#include <string>
#include <string_view>

#include "analysis/backtest/result.h"

// The names and sentences with which every output presents a backtest.
namespace headroom::analysis {

struct BacktestLabel {
  std::string_view key;  // In backtest.json.
  std::string_view text;
};

BacktestLabel get_label(BacktestMetric metric);
BacktestLabel get_label(Agreement agreement);
BacktestLabel get_label(DisagreementCause cause);
BacktestLabel get_label(ReplaySource source);

// Whether the replay agrees with the record and, if not, on which metrics.
std::string describe_agreement(const BacktestResult& result);

// Which file to edit so that the backtest uses a correction.
std::string_view describe_correction(ReplaySource source);

}  // namespace headroom::analysis
