#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {
namespace {

TEST_CASE("A breakdown gives each owner, group, size and node group its own jobs") {
  const Sandbox sandbox;
  const std::string scenario = sandbox.write_scenario(
      "pool: [{name: thin, cpus: 4, memory: 4GiB}, {name: fat, cpus: 2, memory: 8GiB}]\n",
      "owner,runtime_s,request_cpus,request_memory_mib,peak_memory_mib,AccountingGroup\n"
      "ann,3600,2,8192,100,cms.ann\nbob,7200,3,1024,100,\nbob,3600,1,2048,3000,cms.bob\n");
  REQUIRE(
      run_headroom({"run", scenario, "--breakdown", "--no-report", "-o", sandbox.get_path("out")}).status ==
      0);
  const Rows rows = read_rows(sandbox.get_path("out/breakdown.csv"), "by");
  const auto find_row = [&](const std::string& name) { return filter_rows(rows, "name", name).at(0); };
  CHECK(find_row("ann")["useful_core_hours"] == 2);
  CHECK(find_row("bob")["useful_core_hours"] == 6);
  CHECK(find_row("bob")["cgroup_kills"] == 1);
  CHECK(find_row("cms")["jobs"] == 2);
  CHECK(find_row("cms")["completed"] == 1);
  CHECK(find_row("1 to 2 GiB")["ever_held"] == 1);
  CHECK(find_row("fat")["useful_core_hours"] == 2);
}

TEST_CASE("Identical variants have a zero difference in intervals.csv") {
  const Sandbox sandbox;
  const std::string scenario =
      sandbox.write_scenario("pool: [{cpus: 1, memory: 4GiB}]\nvariants: {a: {}, b: {}}\nreplications: 5\n",
                             "runtime_s,peak_memory_mib\n100,1\n500,1\n900,1\n2000,1\n");
  REQUIRE(run_headroom({"run", scenario, "--no-report", "-o", sandbox.get_path("out")}).status == 0);
  const Rows rows = filter_rows(read_rows(sandbox.get_path("out/intervals.csv"), "column"), "variant", "b");
  const Row makespan = filter_rows(rows, "column", "makespan_s").at(0);
  CHECK(makespan["high"] > makespan["low"]);
  CHECK(makespan["difference_low"] == 0);
  CHECK(makespan["difference_high"] == 0);
}

}  // namespace
}  // namespace headroom::test
