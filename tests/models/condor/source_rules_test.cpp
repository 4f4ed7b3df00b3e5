// Behaviour that HTCondor's manual does not specify. Each expected value is derived from its source code.
#include <fmt/format.h>

#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {
namespace {

const char* const kRuleCurves =
    "curve,t_s,rss_mib\nbig,0,4000\nbig,2000,4000\nsmall,0,50\nsmall,100,50\n"
    "step_up,0,100\nstep_up,102,1500\nstep_up,1000,1500\n";

// Each row is `job_id,request_memory,curve,submit`.
Results run_jobs(const std::string& node, const std::string& config, const std::string& rows) {
  return run_scenario(fmt::format("pool: [{{{}}}]\nuntil: 23h\npolicy:\n  config: {:?}\n", node, config),
                      "job_id,request_memory,curve,submit\n" + rows, kRuleCurves);
}

std::string make_small_jobs(const std::string& name, int count, const std::string& submit = "") {
  std::string rows;
  for (int job = 0; job < count; ++job) rows += fmt::format("{}{},100,small,{}\n", name, job, submit);
  return rows;
}

int64_t count_started_immediately(const Results& results) {
  return std::ranges::count_if(results.attempts, [](const Row& attempt) { return attempt["start_s"] < 100; });
}

const char* const kNode = "cpus: 1, memory: 8GiB";
const char* const kNoEnforcement = "CGROUP_MEMORY_LIMIT_POLICY = none\n";
const char* const kHoldBig = "SYSTEM_PERIODIC_HOLD = JobStatus == 2 && MemoryUsage > 3000\n";

}  // namespace

TEST_CASE("a claim outlives a periodic hold but not a requeue") {
  const Row next = run_jobs(kNode, std::string(kNoEnforcement) + kHoldBig, "a,2048,big,\nb,100,small,\n")
                       .get_attempts("b")[0];
  CHECK(next["start_s"] == 8);  // The first report.
  CHECK(next["slot_memory_mib"] == 2048);
  // The job exits at 100 s, and cycles run every 60 s.
  CHECK(run_jobs(kNode, "", "a,100,small,on_exit_remove = NumJobStarts > 1\n")
            .get_attempts("a")[1]["start_s"] == 120);
}

TEST_CASE("the shadow's timers count from the program's start") {
  const auto get_hold_time_s = [](const std::string& node, const std::string& command) {
    return run_jobs("cpus: 1, memory: 8GiB, start_delay: 70s" + node, "", "a,5000,big," + command + "\n")
        .get_attempts("a")[0]["end_s"];
  };
  // The job starts at 70 s and is first reported at 78 s; the timer runs every 60 s.
  CHECK(get_hold_time_s("", "periodic_hold = JobStatus == 2 && RemoteWallClockTime > 100") == 130);
  CHECK(get_hold_time_s("", "allowed_job_duration = 100") == 130);
  CHECK(run_jobs(kNode, "", "a,5000,big,allowed_job_duration = 100\n").get_attempts("a")[0]["end_s"] == 101);
  // Before HTCondor 24 the timer does not run during input transfer.
  CHECK(get_hold_time_s("", "periodic_hold = JobStatus == 2 && RemoteWallClockTime > 10") == 60);
  CHECK(get_hold_time_s(", htcondor: '23.0'", "periodic_hold = JobStatus == 2 && RemoteWallClockTime > 10") >=
        70);
}

TEST_CASE("a feature that the release lacks has no effect and causes a warning") {
  const Results results = run_jobs(
      "cpus: 2, memory: 8GiB, platform: sl7", "SYSTEM_PERIODIC_VACATE = true\nSYSTEM_MAX_RELEASES = 1\n",
      "a,100,small,allowed_job_duration = 10\nb,100,small,periodic_vacate = true\n");
  CHECK(results.attempts.size() == 2);
  CHECK(results.get_summary()["completed"] == 2);
  CHECK_THAT(results.err, Has("SYSTEM_PERIODIC_VACATE") && Has("SYSTEM_MAX_RELEASES") &&
                              Has("allowed_job_duration") && Has("periodic_vacate"));
}

TEST_CASE("a match that lacks an attribute holds the job with code 0") {
  const Results results = run_jobs(kNode, "SYSTEM_PERIODIC_REMOVE = HoldReasonCode =?= 0\n",
                                   "a,100,small,\"+Location = \"\"$$(Missing)\"\"\"\n");
  CHECK(results.get_attempts("a")[0]["hold_code"] == 0);
  CHECK(results.get_summary()["removed"] == 1);
}

TEST_CASE("on HTCondor 9 an undefined job rule holds a job only once it runs") {
  const std::string node = "cpus: 1, memory: 8GiB, platform: sl7";
  CHECK(run_jobs(node, "", "a,100,small,\nb,100,small,periodic_hold = JobStartDate < 0\n")
            .get_summary()["completed"] == 2);
  CHECK(run_jobs(node, "", "a,100,small,periodic_hold = Missing > 1\n").get_attempts("a")[0]["hold_code"] ==
        5);
}

TEST_CASE("up to HTCondor 10 a hold at the limit carries a sample taken there") {
  const Results results = run_jobs(
      "cpus: 1, memory: 8GiB, platform: sl7", "CGROUP_MEMORY_LIMIT_POLICY = hard",
      "a,\"ifThenElse(isUndefined(MemoryUsage), 1024, MemoryUsage * 2)\",step_up,periodic_release = true\n");
  // 1,048,576 KiB is rounded to 1,250,000, or 1221 MiB; twice that is quantised to 2560.
  CHECK(results.get_attempts("a")[1]["slot_memory_mib"] == 2560);
  CHECK(results.get_summary()["completed"] == 1);
}

TEST_CASE("NUM_SLOTS alone makes partitionable slots from HTCondor 23") {
  CHECK(count_started_immediately(
            run_jobs("cpus: 4, memory: 8GiB", "NUM_SLOTS = 1", make_small_jobs("a", 4))) == 4);
  CHECK(count_started_immediately(
            run_jobs("cpus: 4, memory: 8GiB, platform: sl7", "NUM_SLOTS = 1", make_small_jobs("a", 4))) == 1);
  CHECK(run_jobs(kNode, "SLOT_TYPE_1 = mem=2GB\nNUM_SLOTS_TYPE_1 = 1", make_small_jobs("a", 1))
            .attempts[0]["slot_memory_mib"] == 2048);
}

TEST_CASE("a running job's shadow never receives the _RAW attributes") {
  const Results results =
      run_jobs(kNode, std::string(kNoEnforcement) + "SYSTEM_PERIODIC_HOLD = ResidentSetSize_RAW > 2000000",
               "a,1024,big,\n");
  CHECK(results.get_summary()["completed"] == 1);
  CHECK_THAT(results.err, Has("only from earlier attempts"));
}

TEST_CASE("a group's limit is rounded down and is bound by its parent's") {
  const std::string node = "cpus: 10, memory: 20GiB, slots: 10";
  CHECK(count_started_immediately(run_jobs(node, "GROUP_NAMES = a\nGROUP_QUOTA_DYNAMIC_a = 0.25",
                                           make_small_jobs("a", 6, "accounting_group = a"))) == 2);
  CHECK(count_started_immediately(run_jobs(
            node, "GROUP_NAMES = a, a.x, a.y\nGROUP_QUOTA_a = 4\nGROUP_QUOTA_a.x = 4\nGROUP_QUOTA_a.y = 4",
            make_small_jobs("x", 4, "accounting_group = a.x") +
                make_small_jobs("y", 4, "accounting_group = a.y"))) == 4);
  // The last part of the name is always the user.
  CHECK(count_started_immediately(run_jobs(node, "GROUP_NAMES = a\nGROUP_QUOTA_a = 2",
                                           make_small_jobs("a", 6, R"("+AccountingGroup = ""a""")"))) == 6);
}

TEST_CASE("defrag drains the remainder of a low rate on the hour and at midnight") {
  const auto count_evictions = [](const std::string& rate, const std::string& until) {
    std::string rows = "runtime_s,peak_memory_mib,request_memory\n";
    for (int job = 0; job < 24; ++job) rows += "200000,100,100\n";
    return run_scenario(
               fmt::format("pool: [{{count: 12, cpus: 2, memory: 8GiB}}]\nuntil: {}\npolicy:\n  config: |\n"
                           "    DAEMON_LIST = DEFRAG\n    DEFRAG_DRAINING_MACHINES_PER_HOUR = {}\n",
                           until, rate),
               rows)
        .get_summary()["evictions"];
  };
  CHECK(count_evictions("3", "59min") == 0);
  CHECK(count_evictions("3", "61min") == 3 * 2);
  CHECK(count_evictions("0.5", "23h") == 0);
  CHECK(count_evictions("0.5", "24.1h") == 12 * 2);
}

TEST_CASE("START must hold on the dynamic slot too") {
  CHECK(run_jobs(kNode, "START = Memory - TARGET.RequestMemory >= 1024", make_small_jobs("a", 1))
            .attempts.empty());
  CHECK(run_jobs(kNode, "START = DynamicSlot ?: (Memory - TARGET.RequestMemory >= 1024)",
                 make_small_jobs("a", 1))
            .get_summary()["completed"] == 1);
}

TEST_CASE("a submit requirement may reference the job as JOB") {
  const Row summary =
      run_jobs(kNode, "SUBMIT_REQUIREMENT_NAMES = m\nSUBMIT_REQUIREMENT_m = JOB.RequestMemory < 4096",
               "a,100,small,\nb,5000,small,\n")
          .get_summary();
  CHECK(summary["completed"] == 1);
  CHECK(summary["refused"] == 1);
}

TEST_CASE("EVALSET leaves the elements of a list to be evaluated when they are used") {
  const Results results =
      run_jobs(kNode,
               "JOB_TRANSFORM_NAMES = A\nJOB_TRANSFORM_A = EVALSET Sizes {MemoryUsage, 3}\n"
               "SYSTEM_PERIODIC_HOLD = max(Sizes) > 900\n",
               "a,2000,step_up,\n");
  // The job grows at 102 s, and the next report is at 308 s.
  CHECK(results.get_attempts("a")[0]["end_s"] == 308);
}

TEST_CASE("ImageSize counts swap only on HTCondor 8") {
  for (const auto& [release, held] : {std::pair{"8.8", 1}, {"24.0", 0}})
    CHECK(run_jobs(fmt::format("cpus: 1, memory: 8GiB, swap: 8GiB, htcondor: {}", release),
                   "CGROUP_MEMORY_LIMIT_POLICY = hard\nSYSTEM_PERIODIC_HOLD = ImageSize > 1200 * 1024",
                   "a,1024,step_up,\n")
              .get_summary()["held"] == held);
}

TEST_CASE("release rules can match the text of HoldReason") {
  const auto count_attempts = [](const std::string& config, const std::string& pattern) {
    return run_jobs(
               kNode,
               fmt::format("{}SYSTEM_PERIODIC_RELEASE = regexp(\"{}\", HoldReason) && NumShadowStarts < 2",
                           config, pattern),
               "a,1024,big,\n")
        .attempts.size();
  };
  CHECK(count_attempts(std::string(kNoEnforcement) + kHoldBig,
                       "^The system macro SYSTEM_PERIODIC_HOLD expression '.*MemoryUsage") == 2);
  CHECK(count_attempts("", "^Error from slot1.*over cgroup memory limit of 1024 megabytes") == 2);
  CHECK(count_attempts("", "system macro") == 1);
}

TEST_CASE("LastJobStatus is the status before the current one") {
  const auto count_holds = [](int held_status) {
    return run_jobs(kNode,
                    fmt::format("SYSTEM_PERIODIC_HOLD = JobStatus == {} && (NumHolds ?: 0) < 4\n"
                                "SYSTEM_PERIODIC_RELEASE = LastJobStatus == 2\n",
                                held_status),
                    "a,100,small,\n")
        .get_summary()["holds"];
  };
  CHECK(count_holds(1) == 1);
  // Each hold of a running job adds 3 to NumHolds.
  CHECK(count_holds(2) == 2);
}

TEST_CASE("under cgroup v1 a node-wide OOM kill is not detected on every release") {
  CHECK(run_jobs("cpus: 1, memory: 2GiB, platform: sl7, htcondor: 24.0", kNoEnforcement, "a,1024,big,\n")
            .get_summary()["failed"] == 1);
}

}  // namespace headroom::test
