#include "io/scenario/pool_builder.h"
#include "io/scenario/scenario_file.h"
#include "tests/support/catch.h"
#include "tests/support/synthetic_site.h"

namespace headroom::test {
namespace {

io::BuiltPool build_imported_pool(const Sandbox& sandbox, const std::vector<std::string>& sets = {}) {
  return io::build_pool(io::ScenarioFile(sandbox.get_path("site/scenario.yaml"), sets).resolve_scenario());
}

TEST_CASE("A job within its slot is no evidence against hard limits") {
  const Sandbox sandbox;
  const std::string slot = GENERATE("MemoryProvisioned = 4096\n", "");
  SyntheticSite{.config = "CLAIM_WORKLIFE = 7200\n",
                .last_job = "RequestMemory = 1024\nResidentSetSize_RAW = 1945600\n" + slot}
      .import_files(sandbox);
  CHECK(build_imported_pool(sandbox).pool.groups[0].starter.enforcement == condor::Enforcement::kHard);
}

TEST_CASE("Records that contradict the configuration are reported with their date, and do not override it") {
  const Sandbox sandbox;
  const ImportResult site =
      SyntheticSite{.config = "CGROUP_MEMORY_LIMIT_POLICY = hard\n",
                    .last_job = "ResidentSetSize_RAW = 6000000\nMemoryProvisioned = 4096\n"}
          .import_files(sandbox);
  // The last job starts 7 hours after 1790000000, which is 2026-09-21 14:13:20.
  CHECK_THAT(site.out, Has("contradict") && Has("2026-09-21") && Has("21:13:20"));
  CHECK(build_imported_pool(sandbox).pool.groups[0].starter.enforcement == condor::Enforcement::kHard);
}

TEST_CASE("A guess yields to a file that is added later") {
  const Sandbox sandbox;
  SyntheticSite{.last_job = "ResidentSetSize_RAW = 6000000\nMemoryProvisioned = 4096\n"}.import_files(
      sandbox);
  CHECK(build_imported_pool(sandbox).pool.groups[0].starter.enforcement == condor::Enforcement::kNone);
  const std::string file = sandbox.write_file("hard.config", "CGROUP_MEMORY_LIMIT_POLICY = hard\n");
  CHECK(build_imported_pool(sandbox, {"policy.config_files=" + file}).pool.groups[0].starter.enforcement ==
        condor::Enforcement::kHard);
}

TEST_CASE("The replay skips the site's transforms and sizes, but not those of a later file") {
  const Sandbox sandbox;
  SyntheticSite{.config =
                    "NUM_CPUS = 64\nMEMORY = 99000\nJOB_TRANSFORM_NAMES = Double\n"
                    "JOB_TRANSFORM_Double = EVALSET RequestMemory 2 * RequestMemory\n"}
      .import_files(sandbox);
  const io::BuiltPool replayed = build_imported_pool(sandbox);
  CHECK(replayed.pool.groups[0].advertised == condor::Resources{8, {16384}});
  CHECK(replayed.pool.schedd.transforms.empty());
  const std::string later = sandbox.write_file(
      "later.config",
      "MEMORY = 20000\nJOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) Tag\nJOB_TRANSFORM_Tag = SET Tag 1\n");
  const io::BuiltPool changed = build_imported_pool(
      sandbox, {"policy.config_files=[" + sandbox.get_path("site/config/site.config") + ", " + later + "]"});
  CHECK(changed.pool.groups[0].advertised == condor::Resources{8, {20000}});
  CHECK(changed.pool.schedd.transforms.size() == 1);
}

TEST_CASE("import separates detected, usable and advertised memory") {
  const auto [config, detected_mib, advertised_mib, usable_mib] = GENERATE(table<std::string, int, int, int>({
      {"MEMORY = 16384\n", 32768, 16384, 16384},
      {"RESERVED_MEMORY = 8192\n", 24576, 16384, 16384},
      {"MEMORY = $(DETECTED_MEMORY) - 4096\n", 20480, 16384, 16384},
      {"MEMORY = 2 * $(DETECTED_MEMORY)\nRESERVED_MEMORY = 1024\n", 16384, 31744, 15360},
      {"", 32768, 16384, 16384},
      {"", 16384, 24576, 16384},
  }));
  CAPTURE(config, detected_mib);
  const Sandbox sandbox;
  SyntheticSite{.detected_mib = detected_mib, .advertised_mib = advertised_mib, .config = config}
      .import_files(sandbox);
  const io::BuiltPool built = build_imported_pool(sandbox);
  CHECK(built.pool.groups[0].hardware.get_detected_memory().count == detected_mib);
  CHECK(sim::to_real_mib(built.pool.groups[0].hardware.machine.ram) == usable_mib);
  CHECK(built.pool.groups[0].advertised.memory.count == advertised_mib);
}

TEST_CASE("import keeps the release closely enough to know whether it has retry_request_memory") {
  for (const auto& [version, expected] :
       {std::pair{"24.12.4", false}, {"25.0.13", false}, {"25.1.0", false}, {"25.2.1", true}}) {
    const Sandbox sandbox;
    SyntheticSite{.version = version}.import_files(sandbox);
    CHECK(build_imported_pool(sandbox).pool.schedd.release->has_retry_request_memory() == expected);
  }
}

}  // namespace
}  // namespace headroom::test
