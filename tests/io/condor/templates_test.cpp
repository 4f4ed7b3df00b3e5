#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {
namespace {

const char* const kJob = "job_id,request_memory_mib,runtime_s,peak_memory_mib\nj,200,1000,100\n";

std::string make_pool_yaml(const std::string& release, const std::string& config) {
  return "pool: [{cpus: 1, memory: 1GiB, htcondor: '" + release + "'}]\nuntil: 150\npolicy: {config: \"" +
         config + "\"}";
}

}  // namespace

TEST_CASE("policy fragments are built in before HTCondor 23, and come from a template after") {
  const std::string rule = "PREEMPT = $(ActivationTimer) > 100";
  // The startd polls every 5 s, so it evicts at the first poll after second 100.
  CHECK(run_scenario(make_pool_yaml("10.0", rule), kJob).get_attempts("j").at(0)["end_s"] ==
        Approx(103.5).margin(2.5));
  CHECK(run_scenario(make_pool_yaml("25", "use FEATURE : POLICY_EXPR_FRAGMENTS\\n" + rule), kJob)
            .get_attempts("j")
            .at(0)["end_s"] == Approx(103.5).margin(2.5));
  CHECK_THAT(get_run_error(make_pool_yaml("25", rule), kJob), Has("PREEMPT"));
}

TEST_CASE("a template or knob that would change results is never ignored") {
  CHECK_THAT(get_run_error(make_pool_yaml("25", "use ROLE : Exectue"), kJob), Has("ROLE : EXECTUE"));
  for (const char* config : {"use FEATURE : SetJobAttrFromUserMap(AccountingGroup, Owner, Groups)",
                             "START_VANILLA_UNIVERSE = false", "DEFAULT_RANK_VANILLA = Memory"})
    CHECK_THAT(get_run_error(make_pool_yaml("25", config), kJob), Has("not simulated"));
}

}  // namespace headroom::test
