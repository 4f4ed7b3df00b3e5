#include "models/condor/config/knob_table.h"

#include <algorithm>

namespace headroom::condor {
namespace {

using Entry = std::pair<std::string_view, std::string_view>;

// clang-format off
constexpr Entry kExecuteKnobs[] = {
    {"NUM_CPUS", "$(DETECTED_CPUS_LIMIT)"}, {"MEMORY", ""}, {"RESERVED_MEMORY", "0"}, {"NUM_SLOTS", ""},
    {"START", "True"}, {"RANK", ""}, {"IS_OWNER", "False"}, {"SLOT_WEIGHT", "Cpus"},
    {"WANT_SUSPEND", "False"}, {"SUSPEND", "False"}, {"CONTINUE", "True"}, {"PREEMPT", "False"},
    {"WANT_HOLD", ""}, {"WANT_HOLD_REASON", ""}, {"WANT_HOLD_SUBCODE", ""}, {"MAXJOBRETIREMENTTIME", ""},
    {"WANT_VACATE", "True"}, {"MACHINEMAXVACATETIME", "$(MaxVacateTime)"}, {"KILL", "False"},
    {"CLAIM_WORKLIFE", "1200"}, {"POLLING_INTERVAL", "5"},
    {"STARTD_ATTRS", ""}, {"STARTD_EXPRS", ""}, {"STARTD_JOB_ATTRS", ""}, {"STARTD_JOB_EXPRS", ""},
    {"STARTD_SLOT_ATTRS", ""}, {"STARTD_SLOT_EXPRS", ""},
    {"MODIFY_REQUEST_EXPR_REQUESTCPUS", "quantize(RequestCpus,{1})"},
    {"MODIFY_REQUEST_EXPR_REQUESTMEMORY", "quantize(RequestMemory,{128})"},
    {"BASE_CGROUP", "htcondor"}, {"CGROUP_HARD_MEMORY_LIMIT_EXPR", ""}, {"CGROUP_SOFT_MEMORY_LIMIT_EXPR", ""},
    {"CGROUP_LOW_MEMORY_LIMIT", ""}, {"CGROUP_LOW_MEMORY_LIMIT_EXPR", ""}, {"CGROUP_IGNORE_CACHE_MEMORY", "true"},
    {"CGROUP_POLLING_INTERVAL", "5"}, {"PID_SNAPSHOT_INTERVAL", "15"}, {"STARTER_ALWAYS_HOLD_ON_OOM", "true"},
    {"STARTER_INITIAL_UPDATE_INTERVAL", "8"}, {"STARTER_UPDATE_INTERVAL", "300"},
    {"STARTER_RLIMIT_AS", ""}, {"USER_JOB_WRAPPER", ""},
};

constexpr Entry kCentralKnobs[] = {
    {"JOB_DEFAULT_REQUESTCPUS", "1"}, {"APPEND_REQUIREMENTS", ""}, {"APPEND_REQ_VANILLA", ""},
    {"DEFAULT_RANK", ""}, {"SUBMIT_ATTRS", ""}, {"SUBMIT_EXPRS", ""},
    {"JOB_TRANSFORM_NAMES", ""}, {"SUBMIT_REQUIREMENT_NAMES", ""},
    {"SYSTEM_PERIODIC_HOLD", ""}, {"SYSTEM_PERIODIC_HOLD_NAMES", ""},
    {"SYSTEM_PERIODIC_HOLD_REASON", ""}, {"SYSTEM_PERIODIC_HOLD_SUBCODE", ""},
    {"SYSTEM_PERIODIC_RELEASE", ""}, {"SYSTEM_PERIODIC_RELEASE_NAMES", ""},
    {"SYSTEM_PERIODIC_REMOVE", ""}, {"SYSTEM_PERIODIC_REMOVE_NAMES", ""}, {"SYSTEM_PERIODIC_REMOVE_REASON", ""},
    {"SYSTEM_PERIODIC_VACATE", ""}, {"SYSTEM_PERIODIC_VACATE_NAMES", ""}, {"SYSTEM_MAX_RELEASES", "-1"},
    {"SCHEDD_MIN_INTERVAL", "5"}, {"PERIODIC_EXPR_INTERVAL", "60"},
    {"SCHEDD_ROUND_ATTR_RESIDENTSETSIZE", "25%"}, {"SCHEDD_ROUND_ATTR_IMAGESIZE", "25%"},
    {"MEMORY_USAGE_METRIC", "((ResidentSetSize+1023)/1024)"},
    {"SYSTEM_JOB_MACHINE_ATTRS", "Cpus,SlotWeight"}, {"CLAIM_PARTITIONABLE_LEFTOVERS", "$(NEGOTIATOR_USE_SLOT_WEIGHTS)"},
    {"NEGOTIATOR_INTERVAL", "60"}, {"NEGOTIATOR_CYCLE_DELAY", "20"}, {"NEGOTIATOR_MIN_INTERVAL", "5"},
    {"PRIORITY_HALFLIFE", "86400"}, {"DEFAULT_PRIO_FACTOR", "1000"}, {"NICE_USER_PRIO_FACTOR", "1e10"},
    {"NEGOTIATOR_PRE_JOB_RANK",
     "(10000000 * My.Rank) + (1000000 * (RemoteOwner =?= UNDEFINED)) - (100000 * Cpus) - Memory"},
    {"NEGOTIATOR_POST_JOB_RANK",
     "(RemoteOwner =?= UNDEFINED) * (ifthenElse(isUndefined(KFlops), 1000, Kflops) - SlotID - 1.0e10*(Offline=?=True))"},
    {"NEGOTIATOR_CONSIDER_PREEMPTION", "true"}, {"NEGOTIATOR_CONSIDER_EARLY_PREEMPTION", "false"},
    {"PREEMPTION_REQUIREMENTS", "False"},
    {"PREEMPTION_RANK", "(RemoteUserPrio * 1000000) - ifThenElse(isUndefined(TotalJobRuntime), 0, TotalJobRuntime)"},
    {"GROUP_NAMES", ""}, {"GROUP_ACCEPT_SURPLUS", "false"}, {"GROUP_AUTOREGROUP", "false"},
    {"GROUP_QUOTA_MAX_ALLOCATION_ROUNDS", "3"}, {"NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION", "true"},
    {"DAEMON_LIST", "MASTER"}, {"DEFRAG_INTERVAL", "600"}, {"DEFRAG_DRAINING_MACHINES_PER_HOUR", "0"},
    {"DEFRAG_MAX_CONCURRENT_DRAINING", "-1"}, {"DEFRAG_MAX_WHOLE_MACHINES", "-1"},
    {"DEFRAG_WHOLE_MACHINE_EXPR", "Cpus == TotalSlotCpus"}, {"DEFRAG_REQUIREMENTS", ""},
    {"DEFRAG_CANCEL_REQUIREMENTS", "$(DEFRAG_WHOLE_MACHINE_EXPR)"},
    {"DEFRAG_RANK", "-ExpectedMachineGracefulDrainingBadput"},
    {"DEFRAG_DRAINING_SCHEDULE", "graceful"}, {"DEFRAG_SCHEDULE", ""}, {"DEFRAG_DRAINING_START_EXPR", "FALSE"},
};

constexpr Entry kMacros[] = {
    {"MINUTE", "60"}, {"HOUR", "3600"}, {"STANDARD", "1"}, {"VANILLA", "5"}, {"MPI", "8"}, {"VM", "13"},
    {"ACTIVITYTIMER", "(time() - EnteredCurrentActivity)"}, {"STATETIMER", "(time() - EnteredCurrentState)"},
    {"ISVANILLA", "(TARGET.JobUniverse == $(VANILLA))"}, {"ISVM", "(TARGET.JobUniverse == $(VM))"},
    {"MAXVACATETIME", "10 * $(MINUTE)"}, {"MAXSUSPENDTIME", "10 * $(MINUTE)"},
    {"STARTIDLETIME", "15 * $(MINUTE)"}, {"CONTINUEIDLETIME", "5 * $(MINUTE)"},
    {"BACKGROUNDLOAD", "0.3"}, {"HIGHLOAD", "0.5"}, {"ARCH", "X86_64"}, {"OPSYS", "LINUX"},
    {"ISLINUX", "true"}, {"ISWINDOWS", "false"},
    {"ISSTANDARD", "(TARGET.JobUniverse == $(STANDARD))"}, {"ISMPI", "(TARGET.JobUniverse == $(MPI))"},
    {"SMALLJOB", "(TARGET.ImageSize <  (15 * 1024))"}, {"BIGJOB", "(TARGET.ImageSize >= (50 * 1024))"},
    {"MEDIUMJOB", "(TARGET.ImageSize >= (15 * 1024) && TARGET.ImageSize < (50 * 1024))"},
};

constexpr Entry kPolicyFragments[] = {
    {"ACTIVATIONTIMER", "ifThenElse(JobStart =!= UNDEFINED, (time() - JobStart), 0)"},
    {"LASTCKPT", "(time() - LastPeriodicCheckpoint)"}, {"NONCONDORLOADAVG", "(LoadAvg - CondorLoadAvg)"},
    {"CPUIDLE", "($(NonCondorLoadAvg) <= $(BackgroundLoad))"}, {"CPUBUSY", "($(NonCondorLoadAvg) >= $(HighLoad))"},
    {"KEYBOARDBUSY", "(KeyboardIdle < $(MINUTE))"}, {"KEYBOARDNOTBUSY", "($(KeyboardBusy) == False)"},
    {"CONSOLEBUSY", "(ConsoleIdle < $(MINUTE))"}, {"MACHINEBUSY", "($(CPUBusy) || $(KeyboardBusy))"},
    {"JUSTCPU", "($(CPUBusy) && ($(KeyboardBusy) == False))"},
};

constexpr Entry kLatencyKnobs[] = {
    {"UPDATE_INTERVAL", "300"}, {"SCHEDD_INTERVAL", "300"},  {"KILLING_TIMEOUT", "30"},
    {"SHADOW_QUEUE_UPDATE_INTERVAL", "900"},
    {"PERIODIC_EXPR_TIMESLICE", "0.01"}, {"MAX_PERIODIC_EXPR_INTERVAL", "1200"}, {"PROCD_MAX_SNAPSHOT_INTERVAL", "60"},
    {"NEGOTIATOR_MAX_TIME_PER_CYCLE", "1200"}, {"NEGOTIATOR_MAX_TIME_PER_SCHEDD", "120"},
    {"NEGOTIATOR_MAX_TIME_PER_PIESPIN", "120"}, {"NEGOTIATOR_MAX_TIME_PER_SUBMITTER", "60"},
};

constexpr Entry kUnsimulatedKnobs[] = {
    {"ALLOW_PSLOT_PREEMPTION", "false"}, {"CONSUMPTION_POLICY", "false"}, {"NEGOTIATOR_DEPTH_FIRST", "false"},
    {"CONSUMPTION_CPUS", "quantize(target.RequestCpus,{1})"}, {"CONSUMPTION_DISK", "quantize(target.RequestDisk,{1024})"},
    {"CONSUMPTION_MEMORY", "quantize(target.RequestMemory,{128})"},
    {"NEGOTIATOR_USE_SLOT_WEIGHTS", "true"}, {"NEGOTIATOR_IGNORE_USER_PRIORITIES", "false"},
    {"NEGOTIATOR_USE_WEIGHTED_DEMAND", "true"}, {"NEGOTIATOR_DISCOUNT_SUSPENDED_RESOURCES", "false"},
    {"NEGOTIATOR_CROSS_SLOT_PRIOS", "false"}, {"NEGOTIATE_ALL_JOBS_IN_CLUSTER", "false"},
    {"NEGOTIATOR_SLOT_CONSTRAINT", ""}, {"NEGOTIATOR_JOB_CONSTRAINT", ""}, {"NEGOTIATOR_SUBMITTER_CONSTRAINT", ""},
    {"NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT", ""}, {"GROUP_DYNAMIC_MACH_CONSTRAINT", ""},
    {"GROUP_QUOTA_ROUND_ROBIN_RATE", "1.0e100"},
    {"GROUP_SORT_EXPR",
     "ifThenElse(AccountingGroup=?=\"<none>\",3.4e+38,ifThenElse(GroupQuota>0,GroupResourcesInUse/GroupQuota,3.3e+38))"},
    {"MAX_JOBS_RUNNING", "MIN({$(DETECTED_MEMORY), 10000})"}, {"JOB_START_DELAY", "0"},
    {"FLOCK_TO", ""}, {"JOB_ROUTER_ROUTE_NAMES", ""}, {"JOB_ROUTER_ENTRIES", ""}, {"APPEND_RANK", ""},
    {"SYSTEM_ON_VACATE_COOL_DOWN", ""}, {"SYSTEM_ON_EXIT_HOLD", ""}, {"SYSTEM_ON_EXIT_REMOVE", ""},
    {"MUST_MODIFY_REQUEST_EXPRS", "false"}, {"PROPORTIONAL_SWAP_ASSIGNMENT", "false"},
    {"STARTD_EVAL_SLOT_ATTRS", "false"}, {"CGROUP_USE_PEAK_MEMORY", "false"}, {"USE_PSS", "false"},
    {"IGNORE_LEAF_OOM", "true"}, {"ENABLE_BACKFILL", "false"}, {"HIBERNATE", ""}, {"MAX_NUM_CPUS", "0"},
    {"WANT_SUSPEND_VANILLA", ""}, {"SUSPEND_VANILLA", ""}, {"CONTINUE_VANILLA", ""}, {"PREEMPT_VANILLA", ""},
    {"WANT_VACATE_VANILLA", ""}, {"KILL_VANILLA", ""}, {"SCHEDD_ROUND_ATTR_REQUESTMEMORY", ""},
    {"SCHEDD_ROUND_ATTR_REQUESTCPUS", ""}, {"SCHEDD_ROUND_ATTR_MEMORYUSAGE", ""},
    {"START_VANILLA_UNIVERSE", ""}, {"DEFAULT_RANK_VANILLA", ""}, {"APPEND_RANK_VANILLA", ""},
    {"NEGOTIATOR_IGNORE_JOB_RANKS", "false"}, {"SCHEDD_SEND_RESCHEDULE", "true"},
    {"ENABLE_CLAIMABLE_PARTITIONABLE_SLOTS", "false"},
};
// clang-format on

}  // namespace

std::vector<KnobDefault> get_knob_defaults(const Release& release) {
  std::vector<KnobDefault> knobs = {
      {"JOB_DEFAULT_REQUESTMEMORY", release.default_request, KnobRole::kCentral},
      {"CGROUP_MEMORY_LIMIT_POLICY", release.default_enforcement, KnobRole::kExecute},
      {"DISABLE_SWAP_FOR_JOB", release.default_disable_swap, KnobRole::kExecute},
  };
  const auto add_entries = [&](std::span<const Entry> entries, KnobRole role) {
    for (const auto& [name, text] : entries) knobs.push_back({name, text, role});
  };
  add_entries(kExecuteKnobs, KnobRole::kExecute);
  add_entries(kCentralKnobs, KnobRole::kCentral);
  add_entries(kMacros, KnobRole::kMacro);
  if (release.version < 230000) add_entries(kPolicyFragments, KnobRole::kMacro);
  add_entries(kLatencyKnobs, KnobRole::kLatency);
  add_entries(kUnsimulatedKnobs, KnobRole::kUnsimulated);
  return knobs;
}

std::span<const Entry> get_policy_fragments() { return kPolicyFragments; }

bool is_in_unsimulated_family(std::string_view name) {
  constexpr std::string_view kPrefixes[] = {"CONCURRENCY_LIMIT_DEFAULT_", "SYSTEM_ON_EXIT_"};
  constexpr std::string_view kSuffixes[] = {"_CONSUMPTION_POLICY", "_BACKFILL"};
  return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return name.starts_with(prefix); }) ||
         (name.starts_with("SLOT_TYPE_") &&
          std::ranges::any_of(kSuffixes, [&](std::string_view suffix) { return name.ends_with(suffix); }));
}

}  // namespace headroom::condor
