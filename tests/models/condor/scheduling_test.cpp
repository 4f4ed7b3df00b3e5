#include <fmt/format.h>

#include <cmath>
#include <queue>

#include "sim/random.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {
namespace {

const char* const kHeader =
    "job_id,owner,submit_s,request_cpus,request_memory,runtime_s,peak_memory_mib,submit\n";

std::string make_job_rows(const std::string& owner, int count, const std::string& fields) {
  std::string rows;
  for (int job = 1; job <= count; ++job) rows += fmt::format("{0}{1},{0},{2}\n", owner, job, fields);
  return rows;
}

std::string make_scenario(const std::string& pool, const std::string& config) {
  return fmt::format("pool: [{{{}}}]\npolicy:\n  config: {:?}\n", pool, config);
}

double count_running(const Results& results, const std::string& owner, double time_s) {
  return static_cast<double>(std::ranges::count_if(
      filter_rows(results.attempts, "owner", owner),
      [&](const Row& row) { return row["start_s"] <= time_s && time_s < row["end_s"]; }));
}

}  // namespace

TEST_CASE("one owner's jobs wait as in a first-come-first-served queue") {
  const sim::RandomStreams random;
  const auto draw_exponential = [&](int job, int index, double mean) {
    return std::round(-mean * std::log(1 - random.draw_uniform(sim::RandomStreamId::kTest, job, index)));
  };
  std::priority_queue<double, std::vector<double>, std::greater<>> core_free_times(std::greater<>(),
                                                                                   std::vector<double>(8));
  std::string rows = kHeader;
  double submit_s = 0, total_wait_s = 0;
  constexpr int kJobCount = 4000;
  for (int job = 1; job <= kJobCount; ++job) {
    submit_s += draw_exponential(job, 0, 4000);
    const double runtime_s = draw_exponential(job, 1, 28800),
                 start_s = std::max(submit_s, core_free_times.top());
    core_free_times.pop();
    core_free_times.push(start_s + runtime_s);
    total_wait_s += start_s - submit_s;
    rows += fmt::format("{},a,{},1,100,{},50,\n", job, submit_s, runtime_s);
  }
  CHECK(run_scenario("pool: [{cpus: 8, memory: 8GiB}]", rows).get_summary()["wait_mean_s"] ==
        Approx(total_wait_s / kJobCount).epsilon(0.03));
}

TEST_CASE("cores that waiting jobs cannot use for lack of memory are stranded") {
  // Two jobs fill the memory for ten hours while two wait: 6 cores x 10 h.
  const Row summary =
      run_scenario("pool: [{cpus: 8, memory: 8GiB}]", kHeader + make_job_rows("a", 4, "0,1,4GB,36000,1000,"))
          .get_summary();
  CHECK(summary["stranded_core_hours"] == Approx(60).epsilon(0.005));
  CHECK(summary["useful_core_hours"] == 40);
  CHECK(summary["idle_core_hours"] == Approx(60).epsilon(0.005));  // The last two jobs leave 6 cores unused.
  CHECK(summary["allocated_gib_hours"] == 160);
  CHECK(summary["used_gib_hours"] == Approx(40 * 1000 / 1024.0));
}

TEST_CASE("slots are quantised and chosen by best fit and reused") {
  const Results results = run_scenario(
      "pool: [{name: big, cpus: 8, memory: 16GiB}, {name: small, cpus: 1, memory: 1100}]",
      std::string(kHeader) + "1,a,0,1,1100,9000,10,\n2,a,100,8,2000,500,10,\n3,a,200,1,100,50,10,\n");
  CHECK(results.get_attempts("1")[0].get_text("node") == "small");
  CHECK(results.get_attempts("1")[0]["slot_memory_mib"] == 1100);  // 1152 would not fit.
  CHECK(results.get_attempts("2")[0]["slot_memory_mib"] == 2048);
  CHECK(results.get_attempts("3")[0]["start_s"] == results.get_attempts("2")[0]["end_s"]);
  CHECK(results.get_attempts("3")[0]["slot_memory_mib"] == 2048);
}

TEST_CASE("fair share converges to the square root of the priority factors' ratio") {
  // Share is proportional to 1 / (usage x factor), and usage follows share.
  const Results results = run_scenario(
      make_scenario("cpus: 30, memory: 30GiB, slots: 30", "PRIORITY_HALFLIFE = 1800\nCLAIM_WORKLIFE = 0") +
          "users: {priority_factors: {a: 1000, b: 4000}}",
      kHeader + make_job_rows("a", 1200, "0,1,100,590,10,") + make_job_rows("b", 1200, "0,1,100,590,10,"));
  CHECK(count_running(results, "a", 30'100) == Approx(20).margin(1));
  CHECK(count_running(results, "b", 30'100) == Approx(10).margin(1));
}

TEST_CASE("groups stay within their quotas unless they accept surplus") {
  const std::string rows = kHeader + make_job_rows("a", 20, "0,1,100,1000,10,accounting_group = g1") +
                           make_job_rows("b", 2, "0,1,100,1000,10,accounting_group = g2");
  const std::string quotas =
                        "GROUP_NAMES = g1 g2\nGROUP_QUOTA_DYNAMIC_g1 = 0.3\nGROUP_QUOTA_DYNAMIC_g2 = 0.7\n",
                    pool = "cpus: 10, memory: 10GiB, slots: 10";
  CHECK(count_running(run_scenario(make_scenario(pool, quotas), rows), "a", 500) == 3);
  CHECK(count_running(run_scenario(make_scenario(pool, quotas + "GROUP_ACCEPT_SURPLUS = true"), rows), "a",
                      500) == 8);
}

TEST_CASE("a preferred job preempts by RANK and the preempted job restarts from the beginning") {
  const Results results = run_scenario(
      make_scenario("cpus: 1, memory: 1GiB, slots: 1", "RANK = Owner == \"b\""),
      kHeader + make_job_rows("a", 1, "0,1,100,5000,10,") + make_job_rows("b", 1, "1000,1,100,500,10,"));
  CHECK(results.get_attempts("a1")[0].get_text("cause") == "RANK");
  CHECK(results.get_attempts("b1")[0]["start_s"] == 1000);
  CHECK(results.get_attempts("a1")[1]["end_s"] - results.get_attempts("a1")[1]["start_s"] == 5000);
  CHECK(results.get_summary()["lost_core_hours"] == Approx(1000 / 3600.0));
}

TEST_CASE("a better priority preempts only where PREEMPTION_REQUIREMENTS allows") {
  const std::string rows = kHeader + make_job_rows("a", 2, "0,1,100,90000,10,") +
                           make_job_rows("b", 1, "50000,1,100,500,10,"),
                    pool = "cpus: 2, memory: 1GiB, slots: 2";
  CHECK(run_scenario(make_scenario(pool, ""), rows).get_summary()["evictions"] == 0);
  CHECK(run_scenario(
            make_scenario(pool, "PREEMPTION_REQUIREMENTS = RemoteUserPrio > 1.2 * SubmitterUserPrio"), rows)
            .get_attempts("b1")[0]["start_s"] == 50000);
}

TEST_CASE("preemption takes the smallest claim that fits and of those the youngest") {
  const Results results = run_scenario(
      make_scenario("cpus: 4, memory: 4GiB",
                    "PREEMPTION_REQUIREMENTS = RemoteUserPrio > 1.2 * SubmitterUserPrio"),
      std::string(kHeader) +
          "old,a,0,1,512,90000,10,\nyoung,a,1000,1,512,90000,10,\nlarge,a,2000,1,2048,90000,10,\n"
          "tiny,a,3000,1,128,90000,10,\npreempting,b,50000,1,400,500,10,\n");
  CHECK(results.get_summary()["evictions"] == 1);
  CHECK(results.get_attempts("young")[0].get_text("cause") == "PREEMPTION_REQUIREMENTS");
}

TEST_CASE("a group's RANK overrides best fit, and a job's own rank only breaks its ties") {
  const Results results = run_scenario(
      "pool:\n  - {name: slow, cpus: 2, memory: 2GiB}\n  - {name: fast, cpus: 2, memory: 2GiB, speed: 2}\n"
      "  - {name: dedicated, cpus: 8, memory: 8GiB, policy: {config: 'RANK = Owner == \"b\"'}}\n",
      std::string(kHeader) +
          "default,a,0,1,100,60,10,\npreferred,b,2000,1,100,60,10,\nby_speed,a,4000,1,100,60,10,rank = "
          "-KFlops\n"
          "by_memory,a,6000,1,100,60,10,rank = Memory\n");
  CHECK(results.get_attempts("default")[0].get_text("node") == "fast");
  CHECK(results.get_attempts("preferred")[0].get_text("node") == "dedicated");
  CHECK(results.get_attempts("by_speed")[0].get_text("node") == "slow");
  CHECK(results.get_attempts("by_memory")[0].get_text("node") == "fast");
}

TEST_CASE("vacating starts MachineMaxVacateTime before retirement ends and lasts as long as the job needs") {
  const Results results = run_scenario(
      make_scenario("cpus: 1, memory: 1GiB", "PREEMPT = NumJobStarts == 1\nMAXJOBRETIREMENTTIME = 2000") +
          "workload.shutdown_time: 100",
      kHeader + make_job_rows("a", 1, "0,1,100,5000,10,"));
  CHECK(results.get_attempts("a1")[0]["end_s"] == Approx(2000 - 600 + 100).margin(5));
}

TEST_CASE("a suspended job keeps its slot and makes no progress") {
  const Results results = run_scenario(
      make_scenario(
          "cpus: 1, memory: 1GiB",
          "WANT_SUSPEND = True\nSUSPEND = TotalJobSuspendTime == 0\nCONTINUE = $(ActivityTimer) >= 1800"),
      kHeader + make_job_rows("a", 1, "0,1,100,3600,10,"));
  CHECK(results.get_summary()["makespan_s"] == 5400);
  CHECK(results.get_summary()["stalled_core_hours"] == 0.5);
}

TEST_CASE("transforms rewrite jobs and submit requirements reject them") {
  const Results results = run_scenario(
      make_scenario("cpus: 8, memory: 64GiB",
                    "JOB_TRANSFORM_NAMES = Floor\nJOB_TRANSFORM_Floor @=end\nSET RequestMemory "
                    "max({$(MY.RequestMemory), 1024})\n@end\n"
                    "SUBMIT_REQUIREMENT_NAMES = Cap\nSUBMIT_REQUIREMENT_Cap = RequestMemory <= 4096"),
      kHeader + make_job_rows("a", 1, "0,1,100,60,10,") + make_job_rows("b", 1, "0,1,8GB,60,10,"));
  CHECK(results.get_attempts("a1")[0]["slot_memory_mib"] == 1024);
  CHECK(results.get_summary()["removed"] == 1);
}

TEST_CASE("a run terminates and reports jobs that cannot match or that loop") {
  const Results results =
      run_scenario(make_scenario("cpus: 4, memory: 4GiB", "SYSTEM_PERIODIC_RELEASE = true"),
                   kHeader + make_job_rows("big", 1, "0,1,5GB,60,10,") +
                       make_job_rows("unmatchable", 1, "0,1,100,60,10,requirements = false") +
                       make_job_rows("loop", 1, "0,1,100,60,500,"));
  CHECK(results.get_summary()["unmatched"] == 2);
  CHECK(results.get_summary()["unfinished"] == 1);
  CHECK(results.get_attempts("loop1").size() == 100);
  CHECK_THAT(results.out, Has("can never start") && Has("loop"));
}

}  // namespace headroom::test
