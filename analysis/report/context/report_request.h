#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "analysis/backtest/verification.h"
#include "analysis/sizing/results.h"

namespace headroom::analysis::report {

struct ChartData;

// The chart data of each charted policy: keyed by point index in a sweep; otherwise 0 is the baseline and 1
// the proposed policy.
using ChartDataMap = std::map<size_t, std::shared_ptr<const ChartData>>;

struct ReportRequest {
  std::vector<std::string> command;  // The arguments that reproduce the run, such as `run` and `site.yaml`.
  std::string scenario;              // The argument that is the scenario's path.
  bool anonymize = false;
  Verification verification{};
  bool has_verdict = false;
  ChartDataMap chart_data{};
  std::vector<PeakClass> peak_classes{};  // Of the baseline's jobs.
};

}  // namespace headroom::analysis::report
