#include "analysis/optimize/config_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace headroom::analysis {
namespace {

void add_warnings(const Recommendation& recommendation, io::ConfigWriter& file) {
  for (const RobustnessCheck& check : recommendation.checks) {
    if (check.has_passed) continue;
    std::vector<std::string> violations;
    for (const auto& [limit, value] : check.violations)
      violations.push_back(
          fmt::format("{} is {:.4g}, above {:.4g}", limit.column.name, value, limit.max_value));
    if (violations.empty()) violations.emplace_back("it does worse than the baseline");
    file.add_comment(fmt::format("WARNING: this change fails the test \"{}\": {}.", check.name,
                                 fmt::join(violations, "; ")));
  }
  for (const std::string& caveat : recommendation.caveats) file.add_comment(caveat);
}

}  // namespace

std::string format_recommended_config(const Recommendation& recommendation, const io::Scenario& baseline,
                                      const io::ConfigChange& change) {
  io::ConfigWriter file;
  file.add_comment(fmt::format("Headroom's recommendation for \"{}\", for HTCondor {}.\n{}", baseline.name,
                               baseline.release->name, recommendation.reason));
  if (recommendation.verdict == RecommendationStatus::kChange) {
    for (const auto& [key, value] : recommendation.settings)
      file.add_comment(fmt::format("- {} = {}", key, value));
    add_warnings(recommendation, file);
  }
  const io::ConfigWriter statements = change.format_file();
  if (recommendation.verdict != RecommendationStatus::kChange || statements.empty()) {
    file.add_comment("There is nothing to install.");
    return file.get_text();
  }
  file.add_blank_line();
  file.add_comment(
      fmt::format("It changes these knobs and no others: {}.", fmt::join(statements.get_names(), ", ")));
  file.add_comment(
      "It was simulated after the pool's present configuration, which must stay, as must any earlier file "
      "from Headroom. A setting of the nodes, the jobs or a ulimit is not configuration, and is not made "
      "here.");
  if (baseline.replay.enforcement &&
      std::ranges::contains(statements.get_names(), "CGROUP_MEMORY_LIMIT_POLICY"))
    file.add_comment(
        "The present CGROUP_MEMORY_LIMIT_POLICY is inferred from the records. Check it on an execute point "
        "first: if it already has the new value, this line changes nothing.");
  file.add_install_instructions("recommended.config", change.needs_startd_restart());
  file.append(statements);
  return file.get_text();
}

}  // namespace headroom::analysis
