#include "io/condor/templates.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/text/text.h"
#include "models/condor/config/knob_table.h"

namespace headroom::io {
namespace {

// A resource or run time limit that the PREEMPT_IF_* and HOLD_IF_* templates enforce.
struct ResourceLimit {
  std::string_view suffix, macro, test, reason;
  int subcode;
};

constexpr ResourceLimit kResourceLimits[] = {
    {"MEMORY_EXCEEDED", "MEMORY_EXCEEDED",
     "(JobUniverse != 13 && MemoryUsage =!= UNDEFINED && MemoryUsage > Memory)",
     "memory usage exceeded request_memory", 102},
    {"DISK_EXCEEDED", "DISK_EXCEEDED", "(JobUniverse != 13 && DiskUsage =!= UNDEFINED && DiskUsage > Disk)",
     "disk usage exceeded allocated disk", 104},
    {"CPUS_EXCEEDED", "CPU_EXCEEDED", "(CpusUsage > Cpus + 0.8)", "CPU usage exceeded request_cpus", 101},
    {"RUNTIME_EXCEEDS", "RUNTIME_EXCEEDS",
     "(JobState == \"Running\") && ((time() - JobCurrentStartDate) > $(MAX_JOB_RUNTIME))",
     "runtime exceeded maximum ($(MAX_JOB_RUNTIME) seconds)", 103},
};

constexpr std::string_view kUnsimulated[] = {"POLICY:DESKTOP",
                                             "POLICY:DESKTOP_IDLE",
                                             "POLICY:DESKTOP_HOURS",
                                             "POLICY:UWCS_DESKTOP",
                                             "FEATURE:ASSIGNACCOUNTINGGROUP",
                                             "FEATURE:POLICY_HOURS_TO_START",
                                             "FEATURE:SETJOBATTRFROMUSERMAP",
                                             "FEATURE:UWCS_DESKTOP_POLICY_VALUES",
                                             "FEATURE:TESTINGMODE_POLICY_VALUES"};

constexpr std::pair<std::string_view, std::string_view> kRoles[] = {
    {"EXECUTE", "STARTD"},
    {"SUBMIT", "SCHEDD"},
    {"CENTRALMANAGER", "COLLECTOR NEGOTIATOR"},
    {"GET_HTCONDOR_EXECUTE", "STARTD"},
    {"GET_HTCONDOR_SUBMIT", "SCHEDD"},
    {"GET_HTCONDOR_CENTRAL_MANAGER", "COLLECTOR NEGOTIATOR"},
    {"CHECKPOINT", "CKPT_SERVER"}};

std::string format_preempt_if(const std::string& macro) {
  return fmt::format(R"(MAXJOBRETIREMENTTIME = ifthenelse($({0}),-1,$(MAXJOBRETIREMENTTIME:0))
PREEMPT = $({0}) || $(PREEMPT:False)
WANT_SUSPEND = $({0}) =!= true && $(WANT_SUSPEND:True)
)",
                     macro);
}

std::string format_hold_if(const std::string& macro, const std::string& subcode, const std::string& reason) {
  return format_preempt_if(macro) +
         fmt::format(R"(WANT_HOLD_REASON = ifThenElse($({0}), "{2}", $(WANT_HOLD_REASON:UNDEFINED))
WANT_HOLD_SUBCODE = ifThenElse($({0}), {1} , $(WANT_HOLD_SUBCODE:UNDEFINED))
if ! defined WANT_HOLD
  WANT_HOLD = (JobUniverse != 1 && $({0}))
else
  WANT_HOLD = (JobUniverse != 1 && $({0})) || $(WANT_HOLD)
endif
)",
                     macro, subcode, reason);
}

class TemplateArguments {
 public:
  explicit TemplateArguments(const std::vector<std::string>& items) : items_(items) {}

  std::string get_argument(size_t index, const std::string& fallback = "") const {
    return index < items_.size() && !items_[index].empty() ? items_[index] : fallback;
  }
  std::string join_from(size_t index, const std::string& fallback = "") const {
    return index < items_.size() ? fmt::format("{}", fmt::join(items_.begin() + index, items_.end(), ", "))
                                 : fallback;
  }

 private:
  const std::vector<std::string>& items_;
};

std::string format_slot_type(const std::string& type, const std::string& count, bool partitionable,
                             const std::string& resources) {
  return fmt::format("SLOT_TYPE_{0} = {3}\nSLOT_TYPE_{0}_PARTITIONABLE = {2}\nNUM_SLOTS_TYPE_{0} = {1}\n",
                     type, count, partitionable, resources);
}

std::optional<std::string> expand_policy_template(const std::string& name, const TemplateArguments& arguments,
                                                  const sim::SourceLocation& origin) {
  const std::string runtime = fmt::format("MAX_JOB_RUNTIME = {}\n", arguments.get_argument(0, "24*3600"));
  for (const ResourceLimit& limit : kResourceLimits) {
    const bool is_hold = name == fmt::format("HOLD_IF_{}", limit.suffix),
               is_runtime_limit = limit.suffix == "RUNTIME_EXCEEDS";
    if (!is_hold && name != fmt::format("PREEMPT_IF_{}", limit.suffix)) continue;
    const std::string macro = fmt::format("{}{}",
                                          !is_runtime_limit ? ""
                                          : is_hold         ? "HOLD_"
                                                            : "PREEMPT_",
                                          limit.macro);
    const std::string test = fmt::format("{}{} = {}\n", is_runtime_limit ? runtime : "", macro, limit.test);
    if (!is_hold) return test + format_preempt_if(macro);
    return test + fmt::format("HOLD_REASON_{} = {}\n", limit.macro, limit.reason) +
           format_hold_if(macro, fmt::format("$(HOLD_SUBCODE_{}:{})", limit.macro, limit.subcode),
                          fmt::format("$(HOLD_REASON_{})", limit.macro));
  }
  if (name == "PREEMPT_IF" || name == "WANT_HOLD_IF") {
    if (arguments.get_argument(name == "PREEMPT_IF" ? 0 : 2).empty())
      throw sim::InputError(origin, "write PREEMPT_IF(MACRO) or WANT_HOLD_IF(MACRO, subcode, reason)");
    return name == "PREEMPT_IF"
               ? format_preempt_if(arguments.get_argument(0))
               : format_hold_if(arguments.get_argument(0), arguments.get_argument(1), arguments.join_from(2));
  }
  if (name == "LIMIT_JOB_RUNTIMES")
    return runtime +
           "PREEMPT = (Activity == \"Busy\") && ((time() - EnteredCurrentActivity) > $(MAX_JOB_RUNTIME))\n"
           "MaxJobRetirementTime = $(MAX_JOB_RUNTIME)+120\n";
  if (name == "ALWAYS_RUN_JOBS")
    return "START = True\nWANT_SUSPEND = False\nSUSPEND = False\nCONTINUE = True\nPREEMPT = "
           "False\nWANT_VACATE = True\nKILL = False\n"
           "MaxJobRetirementTime = 2147483647\nCLAIM_WORKLIFE = 1200\n"
           "NEGOTIATOR_CONSIDER_PREEMPTION = False\nPREEMPTION_REQUIREMENTS = False\n";
  if (name == "STARTD_PUBLISH_CPUSUSAGE" || name == "ONLYREGISTEREDCHECKPOINTDESTINATIONS") return "";
  std::vector<std::string> valid_names = {"PREEMPT_IF", "WANT_HOLD_IF", "LIMIT_JOB_RUNTIMES",
                                          "ALWAYS_RUN_JOBS"};
  for (const ResourceLimit& limit : kResourceLimits)
    for (const char* verb : {"HOLD", "PREEMPT"})
      valid_names.push_back(fmt::format("{}_IF_{}", verb, limit.suffix));
  throw sim::InputError(
      origin, fmt::format("there is no template POLICY : {}{}", name, format_suggestion(name, valid_names)));
}

std::string expand_feature_template(const std::string& name, const TemplateArguments& arguments,
                                    const sim::SourceLocation& origin) {
  if (name == "PARTITIONABLESLOT")
    return format_slot_type(arguments.get_argument(0, "1"), "1", true, arguments.join_from(1, "100%"));
  if (name == "STATICSLOTS")
    return format_slot_type(arguments.get_argument(0, "1"), arguments.get_argument(1, "$(NUM_CPUS)"), false,
                            arguments.join_from(2));
  if (name == "POLICY_EXPR_FRAGMENTS") {
    std::string macros = "PolicyExprFragments = 1\n";
    for (const auto& [macro, text] : condor::get_policy_fragments())
      macros += fmt::format("{} = {}\n", macro, text);
    return macros;
  }
  for (const char* valid_name : {"PartitionableSlot", "StaticSlots"})
    if (compute_edit_distance(name, valid_name) <= 3)
      throw sim::InputError(origin,
                            fmt::format("there is no such template; did you mean FEATURE : {}?", valid_name));
  return "";
}

std::string expand_role_template(const std::string& name, const sim::SourceLocation& origin) {
  if (name == "PERSONAL")
    return "DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR STARTD SCHEDD\nRunBenchmarks = 0\n"
           "CONDOR_HOST = 127.0.0.1\nCOLLECTOR_HOST = $(CONDOR_HOST):0\n";
  std::vector<std::string> valid_names = {"PERSONAL"};
  for (const auto& [role_name, daemons] : kRoles) {
    if (name == role_name) return fmt::format("DAEMON_LIST = $(DAEMON_LIST) {}\n", daemons);
    valid_names.emplace_back(role_name);
  }
  throw sim::InputError(
      origin, fmt::format("there is no template ROLE : {}{}", name, format_suggestion(name, valid_names)));
}

}  // namespace

std::optional<std::string> expand_template(const std::string& category, const std::string& name,
                                           const std::vector<std::string>& arguments,
                                           const sim::SourceLocation& origin) {
  if (std::ranges::contains(kUnsimulated, category + ":" + name)) return std::nullopt;
  if (category == "POLICY") return expand_policy_template(name, TemplateArguments(arguments), origin);
  if (category == "FEATURE") return expand_feature_template(name, TemplateArguments(arguments), origin);
  if (category == "ROLE") return expand_role_template(name, origin);
  if (category == "SECURITY" || category == "EXPERIMENTAL") return "";
  throw sim::InputError(
      origin, fmt::format("`use {}`: the categories are ROLE, FEATURE, POLICY and SECURITY", category));
}

}  // namespace headroom::io
