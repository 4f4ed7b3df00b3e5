#include "io/anonymize/public_words.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <algorithm>

#include "io/condor/job_predicates.h"
#include "io/condor/submit.h"
#include "io/text/text.h"
#include "models/classad/functions.h"
#include "models/condor/ads/job_ad.h"
#include "models/condor/ads/slot_ad.h"
#include "models/condor/config/knob_table.h"
#include "models/condor/state/job.h"
#include "models/workload/workload.h"

namespace headroom::io {
namespace {

constexpr std::string_view kKeywords =
    // ClassAds, transforms and the configuration language.
    "true false undefined error is isnt my target job time ifThenElse set default evalset evalmacro copy "
    "rename delete transform universe if elif else endif defined version use end ulimit unlimited "
    // The values of knobs and submit commands that are not expressions.
    "none soft hard custom graceful quick fast auto c cpu cores m mem r ram s swap v d htcondor vanilla "
    "local scheduler grid parallel vm master collector negotiator startd starter schedd shadow submit defrag "
    "DETECTED_CPUS DETECTED_CPUS_LIMIT DETECTED_CORES DETECTED_PHYSICAL_CPUS DETECTED_MEMORY IsStartd "
    "IsStarter IsSchedd IsShadow IsNegotiator slot partitionable reason subcode is_warning "
    // Attributes that is_job_attribute() and is_slot_attribute() do not list.
    "CurrentTime JobMachineAttrs JobMachineAttrsHistoryLength RetryRequestMemory RetryRequestMemoryIndex "
    "NextRequestMemory MaxRequestMemory TransformOnEvict TransformBody_RequestMemory TimeSlotBusyUsage "
    "RemoteUserPrio SubmitterUserPrio SubmittorPrio RemoteUserResourcesInUse SubmitterUserResourcesInUse "
    "RemoteGroup SubmitterGroup RemoteGroupResourcesInUse SubmitterGroupResourcesInUse RemoteGroupQuota "
    "SubmitterGroupQuota ExpectedMachineGracefulDrainingBadput ExpectedMachineGracefulDrainingCompletion "
    "ExpectedMachineQuickDrainingBadput ExpectedMachineQuickDrainingCompletion";

constexpr std::string_view kGeneratedNames =
    " over_memory_request over_memory_reason retry_memory_release retry_memory_last_request retry_memory_max "
    "was_held_for_memory retrymemory retrybasememory wholemachine wholemachinecpus wholemachinememory "
    "requireswholemachine wants_machine takes_machine fits_machine machine_is_taken waits_for_machine "
    "max_wait_for_machine ";

// `#` matches a number. A prefix comes before any shorter one that it starts with.
constexpr std::string_view kPublicPrefixes =
    "match_exp_ match_ slot_type_#_ slot_type_# num_slots_type_# slot#_ vm#_ eval_set_ set_ copy_ delete_ "
    "group_quota_dynamic_ group_quota_ group_accept_surplus_ group_autoregroup_ group_prio_factor_ "
    "system_periodic_hold_ system_periodic_release_ system_periodic_remove_ system_periodic_vacate_ "
    "job_transform_ submit_requirement_ concurrency_limit_default_ system_on_exit_ headroom_group_ headroom_ "
    "request_ cron_ _";

constexpr std::string_view kEnumeratedAttributes =
    "state activity jobstate slottype arch opsys opsysandver opsysname opsysshortname";

constexpr std::string_view kFixedValues =
    "Owner,Unclaimed,Claimed,Preempting,Drained,Idle,Busy,Suspended,Retiring,Vacating,Running,Static,"
    "Partitionable,Dynamic,X86_64,LINUX,true,false,undefined,is,isnt,INF,-INF,NaN,via condor_hold";

constexpr std::string_view kHoldMessageWords =
    " error from slot job has gone over cgroup memory limit of megabytes peak usage last measured consider "
    "resubmitting with a higher request the exceeded allowed execute duration system macro attribute "
    "expression evaluated to true undefined periodic hold startd want via condor cannot expand in ";

absl::flat_hash_set<classad::Name> build_identifier_set() {
  absl::flat_hash_set<classad::Name> names = {classad::hash_name(workload::kTaskAttribute),
                                              classad::hash_name(kFirstRequestAttribute)};
  for (const std::string_view name : get_pilot_attributes()) names.insert(classad::hash_name(name));
  for (const std::string& keyword : split(kKeywords, " ")) names.insert(classad::hash_name(keyword));
  for (const auto& [code, name] : condor::hold_code::kNames) names.insert(classad::hash_name(name));
  for (const condor::KnobDefault& knob : condor::get_knob_defaults(condor::get_releases().front()))
    names.insert(classad::hash_name(knob.name));
  return names;
}

// Empty for a misspelt command.
JobDescription describe_command(std::string_view name) {
  try {
    return describe_job({{std::string(name), "1", {}}});
  } catch (const sim::InputError&) {
    return {};
  }
}

// Any `request_<resource>` is a submit command, but the resource's name is the site's.
bool is_standard_command(std::string_view name) {
  if (name.find_first_of("+.$") != std::string_view::npos) return false;
  const JobDescription job = describe_command(name);
  return !job.attributes.empty() || (!job.unsimulated.empty() && get_public_prefix_length(name) == 0);
}

size_t match_prefix(std::string_view prefix, std::string_view identifier) {
  size_t length = 0;
  for (const char expected : prefix) {
    const size_t begin = length;
    if (expected == '#') {
      while (length < identifier.size() && absl::ascii_isdigit(identifier[length])) ++length;
    } else if (length < identifier.size() && absl::ascii_tolower(identifier[length]) == expected) {
      ++length;
    }
    if (length == begin) return 0;
  }
  return length;
}

}  // namespace

bool is_generated_name(std::string_view name) { return kGeneratedNames.contains(" " + to_lower(name) + " "); }

bool is_public_identifier(std::string_view identifier) {
  static const absl::flat_hash_set<classad::Name> kIdentifiers = build_identifier_set();
  const classad::Name name = classad::hash_name(identifier);
  return kIdentifiers.contains(name) || classad::find_function(name) || condor::is_job_attribute(name) ||
         condor::is_slot_attribute(name) || is_generated_name(identifier) || is_standard_command(identifier);
}

bool is_submit_command(std::string_view name) {
  const JobDescription job = describe_command(name);
  return !job.attributes.empty() || !job.unsimulated.empty() || to_lower(name) == "universe";
}

size_t get_public_prefix_length(std::string_view identifier) {
  static const std::vector<std::string> kPrefixes = split(kPublicPrefixes, " ");
  for (const std::string& prefix : kPrefixes)
    if (const size_t length = match_prefix(prefix, identifier); length > 0) return length;
  return 0;
}

bool is_enumerated_attribute(std::string_view attribute) {
  static const std::vector<std::string> kAttributes = split(kEnumeratedAttributes, " ");
  return std::ranges::contains(kAttributes, to_lower(attribute));
}

std::vector<std::string> get_public_values() {
  std::vector<std::string> values = split(kFixedValues, ",");
  for (const condor::Platform& platform : condor::get_platforms()) {
    values.emplace_back(platform.os_and_version);
    values.emplace_back(platform.os_name);
  }
  return values;
}

bool is_public_value(std::string_view text) {
  static const std::vector<std::string> kValues = get_public_values();
  return std::ranges::contains(kValues, classad::hash_name(text), classad::hash_name);
}

bool is_hold_message_substring(std::string_view text) { return kHoldMessageWords.contains(to_lower(text)); }

}  // namespace headroom::io
