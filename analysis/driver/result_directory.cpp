#include "analysis/driver/result_directory.h"

#include "analysis/backtest/verification.h"
#include "analysis/batch/shard.h"

namespace headroom::analysis {

ResultDirectory::ResultDirectory(std::filesystem::path path, const Experiment& experiment,
                                 const std::string& resume_key, const IsInput& is_input)
    : OutputDirectory(
          std::move(path),
          [&experiment, is_input](const std::filesystem::path& file) {
            return experiment.is_input(file) || (is_input && is_input(file));
          },
          resume_key) {}

void ResultDirectory::add_backtest(const std::optional<BacktestResult>& backtest) {
  if (backtest) open_file("backtest.json").write(to_json(*backtest));
}

void ResultDirectory::reserve_report() {
  open_file("report.html");
  open_file("report.md");
}

void ResultDirectory::add_report(const report::Document& document) {
  open_file("report.html").write(report::to_html(document));
  open_file("report.md").write(report::to_markdown(document));
}

report::Document commit_results(io::OutputDirectory& directory, report::Document document,
                                ProgressListener& listener) {
  const std::map<std::string, std::vector<std::string>> dependent_files = {
      {"summary.csv",
       {"attempts.csv", "breakdown.csv", "intervals.csv", batch::kShardFile, batch::kJournalFile,
        batch::kBundleDirectory}},
      {"recommendation.json", {"recommended.config", "search.csv"}}};
  for (const auto& [main_file, names] : dependent_files)
    if (directory.has_file(main_file))
      for (const std::string& name : names) directory.mark_stale(name);
  for (const char* name : {"backtest.json", "report.html", "report.md"}) directory.mark_stale(name);
  listener.on_warnings(directory.commit());
  document.sections.push_back(
      {"results", "", {report::Text{"Results are in " + directory.get_path().string()}}});
  return document;
}

std::filesystem::path get_results_path(const std::string& output, const std::string& scenario) {
  if (!output.empty()) return output;
  // Studies and imports are all called scenario.yaml, so they are named after their directory.
  const std::filesystem::path path = std::filesystem::absolute(scenario).lexically_normal();
  return "results" / (path.stem() == "scenario" && path.parent_path().has_filename()
                          ? path.parent_path().filename()
                          : path.stem());
}

}  // namespace headroom::analysis
