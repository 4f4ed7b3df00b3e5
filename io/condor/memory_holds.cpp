#include "io/condor/memory_holds.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "models/classad/printer.h"
#include "models/classad/references.h"

namespace headroom::io {
namespace {

using namespace classad::literals;
using classad::Expr;
using classad::Op;

bool reads_memory_usage(Expr expr) {
  constexpr classad::Name kUsageAttributes[] = {"MemoryUsage"_name,         "ResidentSetSize"_name,
                                                "ResidentSetSize_RAW"_name, "ImageSize"_name,
                                                "ImageSize_RAW"_name,       "ProportionalSetSizeKb"_name};
  classad::References references;
  references.add_expression(expr);
  return std::ranges::any_of(kUsageAttributes,
                             [&](classad::Name name) { return references.has_attribute(name); });
}

bool is_never_true(Expr expr) { return !expr || (expr->op == Op::kLiteral && !expr->value.is_true()); }

// Whether `expr` can be true without any test of memory usage being true.
bool has_other_cause(Expr expr) {
  if (is_never_true(expr)) return false;
  if (expr->op == Op::kOr) return std::ranges::any_of(expr->children, has_other_cause);
  if (expr->op == Op::kAnd) return std::ranges::all_of(expr->children, has_other_cause);
  return !reads_memory_usage(expr);
}

}  // namespace

MemoryHolds::MemoryHolds(const condor::ScheddPolicy& schedd, std::span<const condor::NodeGroup> groups)
    : counts_holds_(schedd.release->counts_holds()) {
  for (const condor::PolicyRule& rule : schedd.rules)
    if (rule.action == condor::PolicyAction::kHold) classify_rule(rule.expr, rule.subcode, system_policy_);
  for (const condor::NodeGroup& group : groups) {
    has_cgroup_limit_ |= group.starter.enforcement >= condor::Enforcement::kHard;
    holds_oom_victims_ |= group.starter.cgroups != condor::Cgroups::kNone;
    const condor::SlotPolicy* previous = nullptr;
    for (const condor::SlotConfig& slot : group.slots) {
      const condor::SlotPolicy& policy = *slot.policy;
      if (std::exchange(previous, &policy) == &policy || is_never_true(policy.want_hold)) continue;
      // WANT_HOLD acts only when PREEMPT is true.
      if (!is_never_true(policy.preempt))
        classify_rule(reads_memory_usage(policy.want_hold) ? policy.want_hold : policy.preempt,
                      policy.hold_subcode, startd_policy_);
    }
  }
}

void MemoryHolds::classify_rule(Expr condition, Expr subcode, HoldCauses& causes) {
  if (condition->op == Op::kOr) {
    for (const Expr operand : condition->children) classify_rule(operand, subcode, causes);
    return;
  }
  causes.other |= has_other_cause(condition);
  if (!reads_memory_usage(condition)) return;
  std::string test = classad::to_source(condition), code = subcode ? classad::to_source(subcode) : "";
  for (std::string* text : {&test, &code})
    std::erase_if(*text, [](char character) { return character == '(' || character == ')'; });
  const bool has_subcode = code == "102" || (code.contains("102") && code.contains(test));
  (has_subcode ? causes.memory_with_subcode : causes.memory_without_subcode) = true;
}

bool MemoryHolds::is_limit_enforced() const {
  return has_cgroup_limit_ || startd_policy_.has_memory() || system_policy_.has_memory();
}

std::string MemoryHolds::format_test(HoldScope scope, std::string_view request_mib) const {
  const auto format_attribute = [&](std::string_view name) {
    return scope == HoldScope::kPresent ? std::string(name) : fmt::format("({0} ?: Last{0})", name);
  };
  const std::string code = format_attribute("HoldReasonCode"),
                    subcode = format_attribute("HoldReasonSubCode"), reason = format_attribute("HoldReason");
  // Before 24.0.12 and 24.12, the starter gives subcode 0 both for memory and for disk.
  std::string test = fmt::format(
      "({0} =?= 34 && ({1} =?= 102 || ({1} =!= 104 && regexp(\"request_disk|of space\", {2}) =!= true)))",
      code, subcode, reason);
  for (const auto& [value, causes] : {std::pair{21, startd_policy_}, {26, system_policy_}}) {
    std::string cause = subcode + " =?= 102";
    // The queue rounds MemoryUsage up, so it cannot tell a memory hold from the site's other holds.
    if (causes.memory_without_subcode && causes.other) {
      cause = fmt::format(
          R"(({} || (regexp("mem|rss|resident|imagesize", {}, "i") && ResidentSetSize_RAW > 1024 * ({})) =?= true))",
          cause, reason, request_mib);
    } else if (causes.memory_without_subcode) {
      cause = fmt::format("({} || (MemoryUsage > ({})) =?= true)", cause, request_mib);
    }
    test += fmt::format(" || ({} =?= {} && {})", code, value, cause);
  }
  return "(" + test + ")";
}

std::string MemoryHolds::format_hold_test(std::string_view request_mib) const {
  // A rule that holds an idle job for an earlier attempt's usage would hold it again after each release.
  return fmt::format("({} && LastJobStatus =!= 1)", format_test(HoldScope::kPresent, request_mib));
}

std::string MemoryHolds::format_hold_count(std::string_view first_request_mib) const {
  const std::string ended_attempts = "(NumShadowStarts ?: 0) - (JobStatus =?= 2)";
  const std::string latest_is_memory = format_test(HoldScope::kLatest, first_request_mib);
  if (!counts_holds_) return fmt::format("ifThenElse({}, {}, 0)", latest_is_memory, ended_attempts);
  // Subcode 104 is a full disk.
  const std::string kernel_kills =
      "(NumHoldsByReason.JobOutOfResources ?: 0) - ((HoldReasonSubCode ?: LastHoldReasonSubCode) =?= 104 && "
      "(HoldReasonCode ?: LastHoldReasonCode) =?= 34)";
  std::string policy_holds;
  for (const auto& [name, causes] :
       {std::pair{"StartdHeldJob", startd_policy_}, {"SystemPolicy", system_policy_}}) {
    if (!causes.has_memory()) continue;
    const std::string count = fmt::format("(NumHoldsByReason.{} ?: 0)", name);
    policy_holds +=
        " + " + (causes.other ? fmt::format("ifThenElse({}, {}, 0)", latest_is_memory, count) : count);
  }
  return policy_holds.empty() ? "(" + kernel_kills + ")"
                              : fmt::format("min({{{}, {}{}}})", ended_attempts, kernel_kills, policy_holds);
}

}  // namespace headroom::io
