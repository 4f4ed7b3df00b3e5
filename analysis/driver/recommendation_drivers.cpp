#include "analysis/driver/recommendation_drivers.h"

#include "analysis/optimize/capacity.h"
#include "analysis/optimize/recommend.h"
#include "analysis/optimize/recommendation_files.h"
#include "analysis/report/terminal/terminal_documents.h"
#include "analysis/sizing/sizing_json.h"

namespace headroom::analysis {
namespace {

// Converts the search's cumulative simulation counts to the per-stage counts that `listener` expects.
OptimizerOptions make_search_options(int thread_count, int simulation_count, ProgressListener& listener) {
  struct SimulationCounts {
    size_t done = 0, before_stage = 0;
  };
  const auto counts = std::make_shared<SimulationCounts>();
  return {thread_count, simulation_count,
          [counts, &listener](const std::string& stage) {
            counts->before_stage = counts->done;
            listener.on_stage(stage + "...");
          },
          [counts, &listener](size_t done_count, size_t expected_count) {
            counts->done = done_count;
            listener.on_progress(done_count - counts->before_stage, expected_count - counts->before_stage);
          }};
}

}  // namespace

report::Document execute_recommend(const RecommendationSpec& spec, int simulation_count,
                                   ProgressListener& listener) {
  RecommendationSession session(
      spec, {"recommendation.json", "recommended.config", "search.csv", "summary.csv"}, listener);
  assume_likely_curves(session.get_charted_baseline());
  const Recommendation recommendation = recommend_policy(
      session.get_experiment(), make_search_options(spec.thread_count, simulation_count, listener));
  session.write_json("recommendation.json", to_json(recommendation));
  session.write_rules("recommended.config", recommendation.config);
  session.get_file("search.csv").write(format_trials_csv(recommendation));
  session.get_file("summary.csv")
      .write(format_summary_csv(recommendation.first_replication, recommendation.validation));
  return session.finish(recommendation,
                        report::make_terminal_document(recommendation, session.get_verification()));
}

report::Document execute_capacity(const RecommendationSpec& spec, ProgressListener& listener) {
  RecommendationSession session(spec, {"recommendation.json"}, listener);
  const CapacityPlan plan =
      plan_capacity(session.get_experiment(), make_search_options(spec.thread_count, 0, listener));
  session.write_json("recommendation.json", to_json(plan));
  return session.finish(plan, report::make_terminal_document(plan, session.get_verification()));
}

report::Document execute_size(const RecommendationSpec& spec, const SizeOptions& options,
                              ProgressListener& listener) {
  RecommendationSession session(spec, {"requests.csv", "requests.sub", "requests.config", "sizing.json"},
                                listener);
  const Sizing sizing = size_jobs(session.get_experiment(), options, session.get_file("requests.csv"));
  session.write_rules("requests.sub", sizing.submit_text);
  session.write_rules("requests.config", sizing.config_text);
  session.write_json("sizing.json", to_json(sizing));
  return session.finish(sizing, report::make_terminal_document(sizing, session.get_verification()));
}

}  // namespace headroom::analysis
