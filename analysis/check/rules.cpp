#include "analysis/check/rules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/check/units.h"
#include "io/text/text.h"
#include "models/classad/references.h"
#include "models/condor/ads/attribute_names.h"

namespace headroom::analysis {
namespace {

using namespace classad::literals;
using classad::Expr;
using classad::Type;
using classad::Value;
using AttributeBindings = std::vector<std::pair<classad::Name, Value>>;

// Commonly misspelled attributes, and valid ones that the model does not use.
constexpr std::string_view kAttributeNames =
    "RequestMemory RequestCpus RequestDisk MemoryUsage MemoryProvisioned ResidentSetSize ResidentSetSize_RAW "
    "ImageSize ImageSize_RAW "
    "JobStatus HoldReasonCode HoldReasonSubCode LastHoldReasonCode NumJobStarts NumShadowStarts NumHolds "
    "JobRunCount TotalMemory "
    "EnteredCurrentStatus JobCurrentStartDate RemoteWallClockTime TotalJobRunTime VirtualMemory "
    "TotalSlotMemory CurrentTime "
    "CommittedTime CommittedSlotTime CumulativeSlotTime CompletionDate LastRemoteHost RemoteHost "
    "LastJobStatus DAGManJobId "
    "GlobalJobId x509UserProxyVOName x509UserProxySubject x509UserProxyExpiration NumShadowExceptions "
    "NumJobReconnects "
    "LastVacateTime LastRemoteWallClockTime DiskProvisioned JobLeaseDuration BytesRecvd BytesSent "
    "TotalSuspensions Iwd Args "
    "Arguments GridResource WantDocker DockerImage ContainerImage Gpus TotalGpus Mips UidDomain "
    "FileSystemDomain CpuBusyTime "
    "OpSysVer CondorVersion RetirementTimeRemaining JobMaxRetries NumVacatesByReason RemoteUserPrio "
    "SubmitterUserPrio";

classad::References collect_references(Expr expr, const classad::Ad& definitions) {
  classad::References references;
  references.add_expression(expr, definitions);
  return references;
}

std::vector<int> get_job_statuses(Role role) {
  if (role == Role::kRelease) return {5};
  if (role == Role::kHold) return {1, 2};
  return role == Role::kRemove ? std::vector{1, 2, 5} : std::vector{2};
}

}  // namespace

classad::Bounds RuleChecker::compute_bounds(Expr expr, const AttributeBindings& bindings) {
  const classad::OverlayAd ad(classad::kUnknownAd, bindings);
  return classad::compute_bounds(expr, {ad, ad, Value::make_unknown()}, evaluator_);
}

bool RuleChecker::can_be_true(Expr expr, AttributeBindings bindings) {
  for (const classad::Name size : {"MemoryUsage"_name, "ResidentSetSize"_name, "ImageSize"_name})
    bindings.emplace_back(size, Value::from_range(0, UINT32_MAX, true));
  return expr && compute_bounds(expr, bindings).may_be_true();
}

bool RuleChecker::is_listed(const std::string& name, const std::string& prefix) const {
  for (const std::string& list : {prefix + "_ATTRS", prefix + "_EXPRS"})
    if (std::ranges::contains(
            io::split(io::to_upper(config_.find(list).value_or(condor::Knob{}).text), ", \t+"),
            io::to_upper(name)))
      return true;
  return false;
}

bool RuleChecker::is_defined(const classad::Node& reference) const {
  const std::string name = io::to_lower(reference.spelling);
  return condor::is_job_attribute(reference.name) || condor::is_slot_attribute(reference.name) ||
         !definitions.find(reference.name).is(Type::kAbsent) ||
         std::ranges::contains(io::split(io::to_lower(kAttributeNames), " "), name) ||
         name.starts_with("machineattr") || name.starts_with("match_") ||
         name.starts_with("expectedmachine") || !strip_slot_prefix(name).empty() ||
         is_listed(name, "STARTD_JOB");
}

std::string RuleChecker::diagnose_reference(const classad::Node& reference, Role role) const {
  const std::string &name = reference.spelling, shared = strip_slot_prefix(name);
  if (reference.name == "VirtualMachineID"_name && release_.version >= 80000)
    return "is never defined; it is now SlotID";
  if (!shared.empty() && io::to_lower(shared).find_first_of("0123456789") == 0)
    return "is not simulated: only static and partitionable slots share attributes";
  if (!shared.empty() && role != Role::kRequirements && !is_listed(shared, "STARTD_SLOT"))
    return fmt::format("is never defined unless STARTD_SLOT_ATTRS lists {}", shared);
  if (io::to_upper(name).starts_with("MATCH_EXP_") && !match_attributes.empty() &&
      !std::ranges::contains(match_attributes, io::to_upper(name.substr(10)), io::to_upper))
    return fmt::format("is never defined; the attribute that a match creates is MATCH_EXP_{}",
                       match_attributes.front());
  if ((reference.name == "NumHolds"_name || reference.name == "NumHoldsByReason"_name) &&
      !release_.counts_holds())
    return fmt::format("is never defined in HTCondor {}", release_.name);
  if (is_defined(reference)) return "";
  if (const auto macro = config_.find(name); macro && !macro->is_default)
    return fmt::format("is a macro, not an attribute, so it is never defined; write $({})", name);
  for (const std::string& attribute_name : io::split(kAttributeNames, " "))
    if (attribute_name.size() > 7 && io::compute_edit_distance(name, attribute_name) <= 2)
      return fmt::format("is never defined; did you mean {}?", attribute_name);
  return "";
}

bool RuleChecker::check_names(const CheckedExpression& checked, Role role) {
  bool is_valid = true;
  for (const Expr reference : collect_references(checked.expr, definitions).attributes) {
    const std::string diagnostic = diagnose_reference(*reference, role);
    // Report slot1_X only, and not the same finding for every other slot.
    if (!diagnostic.empty() && (is_valid || strip_slot_prefix(reference->spelling).empty()))
      checked.add_finding(findings_, Severity::kWarning,
                          fmt::format("`{}` {}", reference->spelling, diagnostic));
    is_valid = is_valid && diagnostic.empty();
  }
  return is_valid;
}

void RuleChecker::check_liveness(const CheckedExpression& checked, Role role) {
  AttributeBindings missing;
  std::vector<std::string> names;
  for (const Expr reference : collect_references(checked.expr, definitions).attributes) {
    if (is_defined(*reference)) continue;
    missing.emplace_back(reference->name, Value::make_undefined());
    names.push_back(reference->spelling);
  }
  bool can_fire = false, can_fire_if_missing = false, is_undefined_if_missing = false;
  for (const int status : get_job_statuses(role)) {
    const AttributeBindings in_status = {{"JobStatus"_name, Value::from_integer(status)}};
    AttributeBindings missing_bindings = missing;
    missing_bindings.push_back(in_status[0]);
    can_fire = can_fire || can_be_true(checked.expr, in_status);
    can_fire_if_missing = can_fire_if_missing || can_be_true(checked.expr, missing_bindings);
    // A rule that tests for the attribute with =?= expects it to be missing.
    is_undefined_if_missing =
        is_undefined_if_missing ||
        compute_bounds(checked.expr, missing_bindings).may_be(classad::Bounds::kUndefined);
  }
  if (!can_fire && checked.expr->op != classad::Op::kLiteral)
    return checked.add_finding(findings_, Severity::kWarning,
                               "can never be true for a job that it applies to");
  bool is_guarded = false;
  classad::for_each_node(checked.expr, [&](const classad::Node& node) {
    const bool is_presence_test = node.op == classad::Op::kIs || node.op == classad::Op::kIsnt ||
                                  node.op == classad::Op::kDefault || node.name == "isUndefined"_name;
    is_guarded = is_guarded || (is_presence_test && !node.children.empty() &&
                                std::ranges::contains(missing, node.children[0]->name,
                                                      &AttributeBindings::value_type::first));
  });
  if (can_fire && !can_fire_if_missing && is_undefined_if_missing && !is_guarded)
    checked.add_finding(
        findings_, Severity::kWarning,
        fmt::format("is always undefined, and never fires, unless jobs define {}", fmt::join(names, " or ")));
}

void RuleChecker::check_start(const CheckedExpression& checked) {
  AttributeBindings empty_node;
  for (const auto& entry : definitions.get_entries())
    if (entry.second.is(Type::kExpression)) empty_node.push_back(entry);
  bool reads_usage = false;
  for (const Expr reference : collect_references(checked.expr, definitions).attributes) {
    const std::string shared = strip_slot_prefix(reference->spelling);
    if (shared.empty() || condor::is_slot_attribute(classad::hash_name(shared))) continue;
    empty_node.emplace_back(reference->name, Value::make_undefined());
    reads_usage = reads_usage || condor::is_job_attribute(classad::hash_name(shared));
  }
  if (checked.expr->op != classad::Op::kLiteral && !can_be_true(checked.expr, empty_node))
    return checked.add_finding(
        findings_, Severity::kWarning,
        "is never true on an empty node, which therefore never starts a job. An idle slot's "
        "job attributes are undefined; write (slot1_ImageSize ?: 0)");
  if (reads_usage)
    checked.add_finding(
        findings_, Severity::kNote,
        "admits jobs by present use, but new jobs use almost nothing, so an empty node still fills at once");
}

void RuleChecker::check(const CheckedExpression& checked, Role role) {
  check_units(checked, definitions, role == Role::kRequest, findings_);
  const bool are_names_valid = check_names(checked, role);
  const classad::References references = collect_references(checked.expr, definitions);
  if (role == Role::kStart) check_start(checked);
  if (are_names_valid && role >= Role::kHold && role != Role::kStart && role != Role::kRequirements)
    check_liveness(checked, role);

  const bool sees_periodic_holds =
      can_be_true(checked.expr, {{"HoldReasonCode"_name, Value::from_integer(26)}}) ||
      can_be_true(checked.expr, {{"HoldReasonCode"_name, Value::from_integer(3)}});
  // A test of whether NumHolds is defined is safe.
  int num_holds_use_count = 0;
  classad::for_each_node(checked.expr, [&](const classad::Node& node) {
    const bool tests_presence =
        node.name == "isUndefined"_name || node.op == classad::Op::kIs || node.op == classad::Op::kIsnt;
    num_holds_use_count +=
        node.name == "NumHolds"_name                                                            ? 1
        : tests_presence && !node.children.empty() && node.children[0]->name == "NumHolds"_name ? -1
                                                                                                : 0;
  });
  if (num_holds_use_count > 0 && (role == Role::kRequest || (role == Role::kRelease && sees_periodic_holds)))
    checked.add_finding(findings_, Severity::kWarning,
                        "counts NumHolds, which one periodic hold can raise by 2 to 4; count NumJobStarts or "
                        "NumShadowStarts");
  if (role == Role::kHold && references.has_attribute("MemoryUsage"_name) &&
      !references.has_attribute("JobStatus"_name))
    checked.add_finding(
        findings_, Severity::kNote,
        "has no `JobStatus == 2`, so it also holds idle jobs on an earlier attempt's rounded MemoryUsage");
  if (role != Role::kRequirements) return;
  classad::for_each_node(checked.expr, [&](const classad::Node& node) {
    if (node.op == classad::Op::kGreater && node.children[0]->name == "Memory"_name &&
        node.children[1]->value == Value::from_integer(0) &&
        release_.memory_clause == condor::MemoryClause::kRequest)
      checked.add_finding(
          findings_, Severity::kWarning,
          "`Memory > 0` has had no effect since HTCondor 7.8; it prevents neither eviction nor "
          "the clause that submit adds");
  });
}

void RuleChecker::check_retry(const CheckedExpression& release, const std::vector<Expr>& requests,
                              bool are_requests_known) {
  const auto can_release = [&](int code, int64_t starts) {
    AttributeBindings bindings = {{"JobStatus"_name, Value::from_integer(5)},
                                  {"HoldReasonCode"_name, Value::from_integer(code)}};
    for (const classad::Name counter :
         {"NumJobStarts"_name, "NumShadowStarts"_name, "JobRunCount"_name, "NumHolds"_name})
      bindings.emplace_back(counter, Value::from_integer(starts));
    return can_be_true(release.expr, bindings);
  };
  const classad::References references = collect_references(release.expr, definitions);
  const bool on_policy_holds = are_requests_known && references.has_attribute("HoldReasonCode"_name) &&
                               (can_release(21, 1) || can_release(26, 1));
  if (!can_release(34, 1) && !on_policy_holds) return;
  const auto is_variable = [&](Expr request) {
    return std::ranges::any_of(collect_references(request, definitions).attributes, [](Expr reference) {
      return condor::is_managed_by_htcondor(reference->name) || reference->name == "ImageSize"_name;
    });
  };
  if (std::ranges::any_of(requests, is_variable)) return;
  const bool is_unbounded = can_release(34, 1'000'000);
  // A site rule that reads RequestMemory or a custom attribute may target jobs that raise their own request.
  const bool is_selective = std::ranges::any_of(references.attributes, [&](Expr reference) {
    return !is_defined(*reference) || reference->name == "RequestMemory"_name;
  });
  if (!are_requests_known &&
      (is_selective || (!is_unbounded && !references.has_attribute("HoldReasonCode"_name))))
    return;
  release.add_finding(
      findings_, Severity::kWarning,
      fmt::format(
          "releases a job held for memory with the same request, which cannot grow, so it is held again{}",
          is_unbounded ? ", indefinitely" : ""));
}

void RuleChecker::check_against_hard_limit(const CheckedExpression& checked) {
  constexpr int64_t kSlotMib = 4096;
  const auto can_fire_up_to = [&](int64_t mib) {
    AttributeBindings bindings = {{"JobStatus"_name, Value::from_integer(2)},
                                  {"MemoryUsage"_name, Value::from_range(0, mib)}};
    for (const classad::Name name : {"ResidentSetSize"_name, "ResidentSetSize_RAW"_name})
      bindings.emplace_back(name, Value::from_range(0, mib * 1024));
    for (const classad::Name name : {"RequestMemory"_name, "Memory"_name, "MemoryProvisioned"_name})
      bindings.emplace_back(name, Value::from_integer(kSlotMib));
    return can_be_true(checked.expr, bindings);
  };
  const classad::References references = collect_references(checked.expr, definitions);
  const bool is_relative =
      references.has_attribute("RequestMemory"_name) || references.has_attribute("Memory"_name);
  if (is_relative && !can_fire_up_to(kSlotMib) && can_fire_up_to(100 * kSlotMib))
    checked.add_finding(
        findings_, Severity::kWarning,
        "almost never fires: under a hard limit the kernel first kills the job at its slot's Memory");
}

}  // namespace headroom::analysis
