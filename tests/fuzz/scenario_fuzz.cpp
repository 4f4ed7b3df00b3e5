#include "io/scenario/pool_builder.h"
#include "io/scenario/scenario_file.h"
#include "tests/fuzz/scratch.h"

void headroom::fuzz::fuzz_input(std::string_view input) {
  for (const char* name : {"jobs.csv", "curves.csv", "site.config", "policy.config"}) write_file(name, "");
  const io::ScenarioFile file(write_file("scenario.yaml", replace_slashes(input)), {});
  std::vector<io::Override> overrides = file.get_variants().back().overrides;
  for (const io::SweepAxis& axis : file.get_sweep()) overrides.push_back(axis.values.back());
  io::build_pool(file.resolve_scenario(overrides));
}
