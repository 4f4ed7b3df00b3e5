#include "tests/support/random_scenario.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstdlib>
#include <vector>

#include "tests/support/test_rng.h"

namespace headroom::test {
namespace {

const char* const kRules[] = {
    "SYSTEM_PERIODIC_HOLD = MemoryUsage > RequestMemory",
    "SYSTEM_PERIODIC_HOLD = JobStatus == 2 && (ResidentSetSize_RAW ?: ImageSize) > 1100 * RequestMemory",
    "SYSTEM_PERIODIC_HOLD = JobStatus == 2 && time() - JobCurrentStartDate > 900 && MemoryUsage < "
    "RequestMemory / 2",
    "SYSTEM_PERIODIC_REMOVE = JobStatus == 5 && time() - EnteredCurrentStatus > 1500",
    "SYSTEM_PERIODIC_REMOVE = ImageSize > 4000000 || RemoteWallClockTime > 2500 || (JobStatus == 1 && "
    "CurrentTime - QDate > 4000)",
    "SYSTEM_PERIODIC_RELEASE = NumJobStarts < 3 && time() - EnteredCurrentStatus > 100",
    "SYSTEM_PERIODIC_VACATE = NumJobStarts == 1 && random(40) == 0",
    "use POLICY : HOLD_IF_MEMORY_EXCEEDED",
    "PREEMPT = ImageSize / 1024 > 1.2 * Memory\nMAXJOBRETIREMENTTIME = 900\nKILL = $(ActivityTimer) > 20",
    "WANT_SUSPEND = True\nSUSPEND = TotalJobRunTime > 300 && TotalJobSuspendTime < 100\nCONTINUE = "
    "$(ActivityTimer) > 120",
    "STARTD_SLOT_ATTRS = ImageSize\nSTART = (slot1_ImageSize ?: 0) / 1024 < TotalMemory / 4\nIS_OWNER = "
    "START =?= False",
    "START = ClockMin % 20 < 12 || TARGET.RequestCpus > 1",
    "RANK = TARGET.Owner == \"u0\"\nMAXJOBRETIREMENTTIME = 200\nMachineMaxVacateTime = 50",
    "PREEMPTION_REQUIREMENTS = RemoteUserPrio > 1.2 * SubmitterUserPrio && $(StateTimer) > "
    "300\nPRIORITY_HALFLIFE = 600",
    "DAEMON_LIST = DEFRAG\nDEFRAG_INTERVAL = 300\nDEFRAG_DRAINING_MACHINES_PER_HOUR = "
    "5\nMAXJOBRETIREMENTTIME = 1000",
    "DAEMON_LIST = DEFRAG\nDEFRAG_DRAINING_MACHINES_PER_HOUR = 6\nDEFRAG_DRAINING_START_EXPR = RequestCpus "
    "== 1\nMAXJOBRETIREMENTTIME = 1500",
    "GROUP_NAMES = u0, u1\nGROUP_QUOTA_u0 = 2\nGROUP_QUOTA_DYNAMIC_u1 = 0.5\nGROUP_ACCEPT_SURPLUS_u1 = true",
    "SLOT_WEIGHT = max({Cpus, Memory / 1500.0})\nNEGOTIATOR_PRE_JOB_RANK = Memory - TARGET.RequestMemory",
    "CLAIM_WORKLIFE = 0\nSTARTER_UPDATE_INTERVAL = 47\nSHADOW_QUEUE_UPDATE_INTERVAL = 130",
    "DISABLE_SWAP_FOR_JOB = false",
    "SYSTEM_PERIODIC_HOLD = ExitCode =?= 0 && NumJobCompletions == 1 && RemoteWallClockTime > 500",
    "START = PartitionableSlot =!= true || Memory - TARGET.RequestMemory >= 500",
    "RANK = RequestMemory / 1000.0 - (Activity == \"Busy\") * Cpus",
    "NEGOTIATOR_PRE_JOB_RANK = 3 * Cpus - -Memory",
    "PREEMPTION_REQUIREMENTS = RemoteUserPrio > SubmitterUserPrio || Memory > 2000\nPRIORITY_HALFLIFE = 300",
    "PREEMPTION_REQUIREMENTS = SubmitterUserPrio * 1.1 < RemoteUserPrio\nPRIORITY_HALFLIFE = 100\nRANK = "
    "(Owner == \"u1\") * 2\nPREEMPTION_RANK = TotalJobRunTime - RemoteUserPrio",
    "RANK = Owner == \"u2\"\nPREEMPTION_RANK = RemoteUserPrio - TARGET.ImageSize",
    "RANK = Owner != \"u0\"\nWANT_SUSPEND = True\nSUSPEND = SlotID == 1 && TotalJobSuspendTime == 0 && "
    "JobStart % 3 == 0\nCONTINUE = $(ActivityTimer) > 200",
    "JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) A\nJOB_TRANSFORM_A = EVALSET RequestMemory RequestMemory + "
    "(Owner == \"u1\") * 300",
    "JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) B\nJOB_TRANSFORM_B = EVALSET RequestMemory RequestMemory + "
    "(Processes ?: ClusterId)",
    "JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) C\nJOB_TRANSFORM_C = COPY Processes JobPrio",
    "JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) E\nJOB_TRANSFORM_E = EVALSET Sizes {MemoryUsage, 3}\n"
    "SYSTEM_PERIODIC_HOLD = max(Sizes) > 900",
    "SUBMIT_REQUIREMENT_NAMES = D\nSUBMIT_REQUIREMENT_D = RequestMemory != 600 || Owner == \"u0\"",
    "STARTER_RLIMIT_AS = 3 * Memory",
    "NEGOTIATOR_INTERVAL = 10\nNEGOTIATOR_CYCLE_DELAY = 5",
};

std::string make_random_policy(TestRng& rng, double overcommit) {
  std::string yaml =
      fmt::format("policy:\n  overcommit: {}\n  enforcement: {}\n  default_request_memory: 1000\n",
                  overcommit, rng.draw_string({"none", "none", "soft", "hard"}));
  if (rng.draw_one_in(3)) yaml += fmt::format("  hold_above: {}\n", rng.draw_string({"1", "1.5"}));
  if (rng.draw_one_in(3))
    yaml += fmt::format("  retry: {}\n", rng.draw_string({"{factor: 2}", "{add: 700, max: 3GiB}"}));
  if (rng.draw_one_in(5)) yaml += "  whole_machine: {max_suspension: 10min}\n";
  yaml += "  config: |\n    POLLING_INTERVAL = 17\n";
  for (int rules = rng.draw_between(0, 4); rules > 0; --rules) {
    yaml += "    ";
    for (const char character : std::string(kRules[rng.draw_between(0, std::size(kRules) - 1)]))
      yaml += character == '\n' ? "\n    " : std::string(1, character);
    yaml += "\n";
  }
  return yaml;
}

}  // namespace

uint64_t get_seed_count() {
  const char* seed_count_text = std::getenv("HEADROOM_SEEDS");
  return seed_count_text ? std::stoull(seed_count_text) : 200;
}

RandomScenario::RandomScenario(uint64_t seed) {
  TestRng rng(seed);
  nodes = rng.draw_between(1, 3);
  cpus = rng.draw_choice<int>({2, 4, 8});
  const int memory_mib = cpus * rng.draw_choice<int>({1000, 1500});
  const double overcommit = rng.draw_choice<double>({1, 1.5, 2});
  advertised_mib = std::round(memory_mib * overcommit);
  const std::pair<const char*, std::vector<std::string>> choices[] = {
      {"swap", {"0", "500", "3000"}},
      {"platform", {"sl7", "alma9"}},
      {"htcondor", {"null", "null", "8.8", "23.0", "24.0"}},
      {"cgroups", {"null", "null", "none"}},
      {"slots", {"partitionable", "partitionable", "2"}},
      {"speed", {"1", "1", "0.7"}},
      {"start_delay", {"0", "0", "7.5"}},
      {"job_overhead", {"0", "50"}},
      {"overcommit_memory", {"0", "0", "0", "2"}},
      {"overcommit_ratio", {"150"}},
      {"memory_high", {"0", "0", "0", "0", "0.98"}}};
  yaml = fmt::format("seed: {}\nmax_attempts: 6\npool:\n  - count: {}\n    cpus: {}\n    memory: {}\n", seed,
                     nodes, cpus, memory_mib);
  for (const auto& [key, values] : choices) yaml += fmt::format("    {}: {}\n", key, rng.draw_string(values));
  if (rng.draw_one_in(4)) {
    ++nodes;
    yaml +=
        fmt::format("  - {{name: bought, cpus: {}, memory: {}, speed: 2, policy: {{config: 'RANK = {}'}}}}\n",
                    cpus, memory_mib, rng.draw_string({"0", "Owner == \"u2\"", "Missing"}));
  }
  yaml += make_random_policy(rng, overcommit);
  yaml += fmt::format("workload.shutdown_time: {}\n", rng.draw_string({"0", "45"}));
  if (rng.draw_one_in(6)) yaml += "workload.largest_allocation: 300\n";
  if (rng.draw_one_in(4)) yaml += "users.on_hold: {after: 10min, multiply_request: 1.5, give_up: 0.3}\n";
  if (rng.draw_one_in(4))
    yaml +=
        fmt::format("users.actions: [{{at: {}, do: {}, where: 'ClusterId % 2 == 0', set: {{JobPrio: 1}}}}]\n",
                    rng.draw_between(0, 30) * 60, rng.draw_string({"hold", "release", "vacate", "remove"}));
  if (rng.draw_one_in(5)) yaml += "until: 50min\n";

  curves = "curve,t_s,rss_mib,virtual_mib,cache_mib,working_set_mib\n";
  for (int curve = 0; curve < 6; ++curve) {
    for (int step = rng.draw_between(1, 40), time_s = 0; step > 0;
         --step, time_s += rng.draw_choice<int>({0, 1, 8, 30, 60, 60})) {
      const int resident = rng.draw_between(100, rng.draw_one_in(6) ? 3000 : 1200),
                cache = rng.draw_between(0, 800);
      curves += curve % 2 == 0 ? fmt::format("c{},{},{},,,\n", curve, time_s, resident)
                               : fmt::format("c{},{},{},{},{},{}\n", curve, time_s, resident,
                                             resident * 3 / 2 + cache, cache, resident * 9 / 10);
    }
  }
  jobs = "owner,submit_s,request_cpus,request_memory,curve,runtime_s,submit,Processes\n";
  for (int job = rng.draw_between(5, 30); job > 0; --job) {
    const std::string cells[] = {
        rng.draw_string({"u0", "u1", "u2"}),
        std::to_string(rng.draw_between(0, 12) * rng.draw_choice<int>({0, 60, 97})),
        rng.draw_string({"1", "1", "1", "2"}),
        rng.draw_string({"", "600", "1500", "2500", "1500", "99999", "(MemoryUsage ?: 500) * 3 / 2"}),
        fmt::format("c{}", rng.draw_between(0, 5)),
        rng.draw_string({"", "", "600", "1801.5"}),
        rng.draw_string(
            {"", "", "", "", "", "priority = 3", "rank = -TARGET.SlotID", "requirements = SlotID == 2",
             "rank = TotalMemory", "rank = Memory", "max_retries = 1", "+RequiresWholeMachine = True",
             "request_memory = 700; retry_request_memory = 3000", "periodic_hold = (MemoryUsage ?: 0) > 1100",
             "on_exit_hold = ExitBySignal", "allowed_execute_duration = 700", "accounting_group = u0",
             "accounting_group = u1", "periodic_remove = MemoryUsage > 2500"}),
        rng.draw_string({"", "", "4"})};
    jobs += fmt::format("{}\n", fmt::join(cells, ","));
  }
}

}  // namespace headroom::test
