#include "analysis/driver/recommendation_session.h"

#include "analysis/backtest/backtester.h"
#include "analysis/driver/chart_data_collection.h"

namespace headroom::analysis {

RecommendationSession::RecommendationSession(const RecommendationSpec& spec,
                                             std::initializer_list<const char*> file_names,
                                             ProgressListener& listener)
    : spec_(spec),
      listener_(listener),
      experiment_(spec.run_spec.open_experiment()),
      baseline_(experiment_->compile_scenario(experiment_->get_file().get_variants().front().overrides)),
      directory_(get_results_path(spec.output, spec.run_spec.scenario), *experiment_) {
  if (!spec.run_spec.no_report) directory_.reserve_report();
  for (const char* name : file_names) directory_.open_file(name);
  listener.on_warnings(experiment_->get_warnings());
  verification_ = verify_model(*experiment_, spec.ignores_backtest);
  directory_.add_backtest(verification_.backtest);
}

void RecommendationSession::write_json(const std::string& name, const std::string& json_text) {
  directory_.open_file(name).write(apply_to_json(verification_, json_text));
}

void RecommendationSession::write_rules(const std::string& name, const std::string& rules) {
  directory_.open_file(name).write(apply_to_rules(verification_, rules));
}

report::ReportRequest RecommendationSession::build_report_request(
    const std::optional<io::Scenario>& proposed_scenario) {
  report::ReportRequest request{spec_.command, spec_.run_spec.scenario, spec_.run_spec.anonymize,
                                verification_, true};
  std::vector<std::pair<size_t, io::Scenario>> scenarios = {{0, baseline_.scenario}};
  if (proposed_scenario) scenarios.emplace_back(1, *proposed_scenario);
  simulate_chart_data(*experiment_, scenarios, spec_.thread_count, request.chart_data);
  request.peak_classes = estimate_peak_classes(*experiment_, baseline_.scenario);
  return request;
}

}  // namespace headroom::analysis
