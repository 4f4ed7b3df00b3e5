#include <fmt/format.h>

#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {
namespace {

TEST_CASE("a job with only a peak takes the shape of jobs with the same owner and task") {
  // Both curves have cache, as recorded ones do. `late` has a mean of 0.25 * 0.75 + 0.25 = 0.4375 of its
  // peak.
  const std::string curves =
      "curve,t_s,rss_mib,cache_mib\nflat,0,100,0\nflat,4,100,0\nlate,0,25,0\nlate,3,100,0\nlate,4,100,0\n";
  const auto get_used_gib_hours = [&](const std::string& owner, const std::string& task) {
    std::string jobs = "owner,Task,runtime_s,peak_memory_mib,request_memory_mib,curve\n";
    for (int index = 0; index < 3; ++index)
      jobs +=
          "alice,reco,3600,1024,2048,flat\nalice,merge,3600,1024,2048,late\nbob,reco,3600,1024,2048,late\n";
    for (int index = 0; index < 16; ++index) jobs += fmt::format("{},{},3600,1024,2048,\n", owner, task);
    const Results results =
        run_scenario("pool: [{cpus: 32, memory: 64GiB}]\nworkload.shapes: borrowed", jobs, curves);
    return results.get_summary()["used_gib_hours"] - (3 + 6 * 0.4375);
  };
  CHECK(get_used_gib_hours("alice", "reco") == Approx(16));
  CHECK(get_used_gib_hours("alice", "merge") == Approx(7));
  CHECK(get_used_gib_hours("bob", "reco") == Approx(7));
}

TEST_CASE("the cache of a recorded curve is not scaled to the peak of a dissimilar job") {
  std::string curves = "curve,t_s,rss_mib,cache_mib\n",
              jobs = "job_id,owner,runtime_s,peak_memory_mib,curve\n";
  for (int index = 0; index < 5; ++index) {
    curves += fmt::format("c{0},0,10,90\nc{0},4,10,90\n", index);
    jobs += fmt::format("a{0},alice,600,10,c{0}\n", index);
  }
  // HTCondor 23.0 reports cache as usage.
  const Results results = run_scenario(
      "pool: [{cpus: 8, memory: 64GiB, htcondor: '23.0'}]\npolicy.default_request_memory: 4GiB\n"
      "workload.shapes: borrowed",
      jobs + "similar,alice,600,20,\nother,bob,600,200,\n", curves);
  CHECK(results.get_attempts("similar").at(0)["reported_mib"] == 200);
  CHECK(results.get_attempts("other").at(0)["reported_mib"] == 200);
}

}  // namespace
}  // namespace headroom::test
