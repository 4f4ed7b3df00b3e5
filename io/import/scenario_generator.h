#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "io/import/generated_scenario.h"
#include "io/import/site_pool.h"

namespace headroom::io::trace {

// Generates the scenario text section by section, for generate_scenario().
class ScenarioGenerator {
 public:
  ScenarioGenerator(Trace& trace, const SiteConfig& config, const std::vector<ConfigFile>& files,
                    const std::string& name, double default_mib);

  GeneratedScenario scenario;

 private:
  static constexpr double kTypicalDefaultRequestMib = 2048;

  void infer_default_request(double option_mib);
  void write_pool();
  void write_workload();
  void write_users();
  void write_policy();
  bool is_job_wrapper(const ConfigFile& file) const {
    return file.path.filename() == config_.get_config().get_unexpanded("USER_JOB_WRAPPER");
  }
  void write_access_point_release(const std::vector<NodeType>& types);
  void report_size_conflicts(const std::vector<NodeType>& types);

  // The `replay` section. `defaults` collects its `config`.
  void write_replay();
  void write_skipped_config();
  void write_default_request(ConfigWriter& defaults);
  void report_likely_default();
  void write_enforcement(ConfigWriter& defaults);

  template <class... Arguments>
  void write_line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    scenario.text += fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }
  void write_comment(const std::string& indent, const std::string& sentence);
  void add_assumption(const std::string& sentence);

  template <class Test>
  int64_t count_jobs(const Test& test) const {
    return std::ranges::count_if(trace_.jobs, test);
  }
  static double compute_quantile(std::vector<double> values, double fraction);  // Ignores kUnknown values.
  static std::string quote_yaml(const std::string& text);

  Trace& trace_;
  const SiteConfig& config_;
  const std::vector<ConfigFile>& files_;
  double default_mib_ = kUnknown, stated_default_mib_ = kUnknown, proposed_default_mib_ = kUnknown;
  bool limits_by_default_ = false;
};

}  // namespace headroom::io::trace
