#include "io/scenario/pool_builder.h"
#include "io/scenario/scenario_file.h"
#include "tests/fuzz/scratch.h"

void headroom::fuzz::fuzz_input(std::string_view input) {
  write_file("input", replace_slashes(input));
  static const io::Scenario scenario = io::ScenarioFile(write_file("scenario.yaml", R"(
pool: {cpus: 8, memory: 16GiB}
workload: {jobs: input}
policy: {config_files: input}
)"),
                                                        {})
                                           .resolve_scenario();
  const io::BuiltPool built = io::build_pool(scenario);
  const io::Config& config = built.configs.front();
  for (const std::string& name : config.get_assigned_names()) {
    config.find(name);
    config.get_macros().expand_marked(name);
  }
}
