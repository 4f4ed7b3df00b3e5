#include "tests/analysis/support.h"

namespace headroom::test {
namespace {

TEST_CASE("capacity finds the cheapest mix, the maximum load and the better upgrade") {
  // 40 jobs of one core and 4 GiB are submitted together, and none may wait. `small` fits 4 at a cost of 1,
  // and `big` 16 at 3.5: two big and two small cost 9, against 10.5 for three big and 10 for ten small.
  const Sandbox sandbox;
  const std::string scenario = sandbox.write_scenario(R"(
pool:
  - {name: small, count: 15, cpus: 8, memory: 16GiB, cost: 1}
  - {name: big, count: 0, cpus: 16, memory: 64GiB, cost: 3.5}
limits: {makespan_s: 6000}
)",
                                                      make_identical_jobs(40, 0, "4096,3000"));
  const nlohmann::json plan = run_optimizer(sandbox, "capacity", scenario, {"--growth", "100%"});
  CHECK(plan["verdict"] == "change");
  CHECK(plan["settings"] == nlohmann::json{{"pool.small.count", "2"}, {"pool.big.count", "2"}});
  CHECK(plan["plans"][1]["cost"] == 17.5);  // 80 jobs fill five big nodes.
  CHECK(plan["load_limit"]["breaks_at"].get<double>() == Approx(1.5).margin(0.2));  // 60 slots for 40 jobs.
  CHECK(plan["better_purchase"] == "memory");
  // 25% more memory gives 75 slots, which is 15 more for the 40 jobs. More cores give none.
  CHECK(plan["load_limit"]["interval"]["mean"].get<double>() == Approx(1.5).margin(0.2));
  CHECK(plan["purchases"]["memory"]["gain"]["mean"].get<double>() == Approx(15.0 / 40).margin(0.1));
  CHECK(plan["purchases"]["cores"]["gain"]["high"] == 0);

  CHECK(run_optimizer(sandbox, "capacity", scenario,
                      {"--set", "pool.small.count=2", "--set", "pool.big.count=2"})["verdict"] == "keep");
  CHECK(run_optimizer(sandbox, "capacity", scenario, {"--set", "limits.makespan_s=100"})["verdict"] ==
        "infeasible");
  CHECK(run_optimizer(sandbox, "capacity", scenario,
                      {"--set", "pool.small.memory=256GiB"})["better_purchase"] == "cores");
}

}  // namespace
}  // namespace headroom::test
