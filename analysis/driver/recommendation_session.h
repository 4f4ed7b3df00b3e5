#pragma once

#include "analysis/batch/run_spec.h"
#include "analysis/driver/result_directory.h"
#include "analysis/report/report.h"

namespace headroom::analysis {

struct RecommendationSpec {
  batch::RunSpec run_spec;
  std::vector<std::string> command;  // For the report: the arguments that repeat the run.
  std::string output;                // Empty for the default directory.
  int thread_count = 0;
  bool ignores_backtest = false;
};

// The steps that `recommend`, `capacity` and `size` share.
class RecommendationSession {
 public:
  // Validates the scenario's first variant, reserves `file_names`, and runs the backtest.
  RecommendationSession(const RecommendationSpec& spec, std::initializer_list<const char*> file_names,
                        ProgressListener& listener);

  Experiment& get_experiment() { return *experiment_; }
  io::Scenario& get_charted_baseline() { return baseline_.scenario; }
  const Verification& get_verification() const { return verification_; }
  io::OutputFile& get_file(const std::string& name) { return directory_.open_file(name); }

  // These apply the verification to the text.
  void write_json(const std::string& name, const std::string& json_text);
  void write_rules(const std::string& name, const std::string& rules);

  // Writes the report on `result` and commits the files. Returns `terminal_document` with their location.
  template <class Result>
  report::Document finish(const Result& result, report::Document terminal_document) {
    if (!spec_.run_spec.no_report)
      directory_.add_report(
          report::make_report(*experiment_, result, build_report_request(result.proposed_scenario)));
    return commit_results(directory_, std::move(terminal_document), listener_);
  }

 private:
  report::ReportRequest build_report_request(const std::optional<io::Scenario>& proposed_scenario);

  const RecommendationSpec& spec_;
  ProgressListener& listener_;
  std::unique_ptr<Experiment> experiment_;
  CompiledScenario baseline_;
  ResultDirectory directory_;
  Verification verification_;
};

}  // namespace headroom::analysis
