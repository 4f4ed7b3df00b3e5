#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/support/catch.h"
#include "tests/support/random_scenario.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_rng.h"

namespace headroom::test {
namespace {

const std::vector<std::string> kRankConfigs = {
    "",
    "DEFAULT_RANK = Memory",
    "DEFAULT_RANK = Memory - SlotID\nNEGOTIATOR_PRE_JOB_RANK = RemoteOwner =?= UNDEFINED",
    "NEGOTIATOR_PRE_JOB_RANK = ifThenElse(TARGET.RequestCpus > 1, Cpus, -Cpus)",
    "NEGOTIATOR_PRE_JOB_RANK = -TotalLoadAvg",
    "NEGOTIATOR_PRE_JOB_RANK = 0\nNEGOTIATOR_POST_JOB_RANK = (ClockMin + SlotID * Cpus) % 3",
    "NEGOTIATOR_POST_JOB_RANK = random(3)",
    "NEGOTIATOR_POST_JOB_RANK = (TARGET.Owner == \"u1\") * SlotID"};
const std::vector<std::string> kStartConfigs = {
    "",
    "",
    "START = Owner != \"u0\" || regexp(\"[05]$\", Machine)",
    "START = TotalLoadAvg < 5 || ClockMin % 10 < 3",
    "START = RequestCpus > 1 || PartitionableSlot =!= true || Cpus > 2",
    ("DAEMON_LIST = DEFRAG\nDEFRAG_INTERVAL = 200\nDEFRAG_DRAINING_MACHINES_PER_HOUR = 30\n"
     "DEFRAG_MAX_WHOLE_MACHINES = 50\nDEFRAG_DRAINING_START_EXPR = Owner == \"u2\"")};
const std::vector<std::string> kPreemptionConfigs = {
    "",
    "",
    "RANK = Owner == \"u1\"",
    "RANK = 0.1 + (Owner == \"u2\") * 1e-12 - (Owner == \"u3\")",
    "PREEMPTION_REQUIREMENTS = RemoteUserPrio > SubmitterUserPrio * 1.1 && $(StateTimer) > 100",
    "PREEMPTION_REQUIREMENTS = RemoteUserPrio > SubmitterUserPrio\nRANK = RequestCpus"};
const std::vector<std::string> kRetirementConfigs = {
    "",
    "",
    "MAXJOBRETIREMENTTIME = 300",
    "MAXJOBRETIREMENTTIME = (Owner == \"u0\") * 200 + (ExtraRetirement ?: 400)",
    "MAXJOBRETIREMENTTIME = ((MemoryUsage ?: 0) < 500) * 900",
    "MAXJOBRETIREMENTTIME = 200\nNEGOTIATOR_CONSIDER_EARLY_PREEMPTION = true",
    "PREEMPTION_RANK = 0",
    "PREEMPTION_RANK = TotalJobRunTime / 100",
    "PREEMPTION_RANK = RemoteUserPrio - TARGET.RequestCpus * (TotalJobRunTime / 200)",
    ("WANT_SUSPEND = True\nSUSPEND = TotalJobSuspendTime == 0 && JobStart % 7 < 3\nCONTINUE = "
     "$(ActivityTimer) > 150")};

}  // namespace

// The matching optimizations take effect only with dozens of slots.
TEST_CASE("indexed matching equals an exhaustive search in a larger pool") {
  for (uint64_t seed = 1; seed <= get_seed_count() / 4; ++seed) {
    TestRng rng(seed);
    const std::string config = fmt::format(
        "POLLING_INTERVAL = 60\nPRIORITY_HALFLIFE = 600\n{}",
        fmt::join(std::array{rng.draw_choice(kRankConfigs), rng.draw_choice(kStartConfigs),
                             rng.draw_choice(kPreemptionConfigs), rng.draw_choice(kRetirementConfigs)},
                  "\n"));
    const int node_count = rng.draw_between(4, 30), span_min = rng.draw_choice<int>({1, 20, 60});
    const std::string yaml = fmt::format(
        "until: 3h\nmax_attempts: 4\npool:\n"
        "  - {{name: a, count: {}, cpus: 8, memory: 16GiB, slots: {}}}\n"
        "  - {{name: b, count: 6, cpus: 4, memory: 16GiB, speed: 2}}\n"
        "users.actions: [{{at: 500, where: 'ClusterId % 2 == 0', set: {{ExtraRetirement: 0}}}}]\n"
        "policy.config: {:?}\n",
        node_count, rng.draw_string({"partitionable", "8"}), config);
    std::string jobs = "owner,submit_s,request_cpus,request_memory,runtime_s,peak_memory_mib\n";
    for (int job = 0; job < 400; ++job) {
      const int owner = rng.draw_below(4);
      jobs += fmt::format("u{},{}\n", owner,
                          fmt::join(std::array{60 * (rng.draw_below(span_min) + 3 * owner),
                                               rng.draw_one_in(8) ? 2 : 1, rng.draw_choice<int>({1000, 2000}),
                                               rng.draw_between(100, 1200), rng.draw_between(100, 900)},
                                    ","));
    }
    INFO(yaml);
    CHECK((run_scenario(yaml, jobs).bytes == run_scenario(yaml, jobs, "", {"--every-tick"}).bytes));
  }
}

}  // namespace headroom::test
