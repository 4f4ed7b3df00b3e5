#pragma once

#include "analysis/backtest/result.h"
#include "analysis/driver/progress_listener.h"
#include "analysis/experiment/experiment.h"
#include "analysis/report/document/document.h"
#include "io/file/output_directory.h"

namespace headroom::analysis {

// The files of one command, which replace the earlier ones together. None may replace an input.
class ResultDirectory : public io::OutputDirectory {
 public:
  // `is_input` identifies inputs that `experiment` has not read.
  ResultDirectory(std::filesystem::path path, const Experiment& experiment,
                  const std::string& resume_key = "", const IsInput& is_input = {});

  // Writes backtest.json, unless `backtest` is unset.
  void add_backtest(const std::optional<BacktestResult>& backtest);

  // Call before the work, so that a name that cannot be written is rejected early.
  void reserve_report();
  void add_report(const report::Document& document);
};

// Commits `directory`, removes earlier files that could be mistaken for its results, and returns `document`
// with the directory's path appended.
report::Document commit_results(io::OutputDirectory& directory, report::Document document,
                                ProgressListener& listener);

// `output` if it is not empty; otherwise `results/NAME`, after the scenario's file.
std::filesystem::path get_results_path(const std::string& output, const std::string& scenario);

}  // namespace headroom::analysis
