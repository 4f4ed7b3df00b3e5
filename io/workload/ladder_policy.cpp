#include "io/workload/ladder_policy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "io/condor/config_writer.h"
#include "io/condor/memory_holds.h"
#include "io/text/quantities.h"

namespace headroom::io {
namespace {

// Number of starts beyond the schedule's length after which a job is released only to a larger slot.
constexpr int kMaxExtraStartCount = 20;

// retry_request_memory ignores periodic holds, and cgroup kills without subcode 102.
bool supports_retry_command(const condor::Pool& pool) {
  const auto reports_memory_kills = [](const condor::NodeGroup& group) {
    return group.starter.enforcement >= condor::Enforcement::kHard &&
           group.hardware.release->oom_subcode == 102;
  };
  return pool.schedd.release->has_retry_request_memory() &&
         std::ranges::all_of(pool.groups, reports_memory_kills) &&
         !MemoryHolds(pool.schedd, {}).is_limit_enforced();
}

// Adds the unit to a number, and leaves an expression as it is.
std::string format_step(const std::string& step) {
  const auto mib = parse_number(step);
  return mib ? format_memory(sim::Mib{static_cast<int64_t>(*mib)}) : step;
}

}  // namespace

RetrySchedulePolicy::RetrySchedulePolicy(const condor::Pool& pool, std::string_view schedule_attribute)
    : attribute(schedule_attribute), uses_retry_command(supports_retry_command(pool)) {
  const MemoryHolds holds(pool.schedd, pool.groups);
  const std::string first_request = attribute + "[0]", hold_count = holds.format_hold_count(first_request);
  // The count can be too high, so the last slot bounds the request too: after an eviction the first step
  // that covers that slot, and otherwise the first step that exceeds it.
  request_expression = fmt::format(
      "min({{{0}[min({{{1}, size({0}) - 1}})], quantize((MemoryProvisioned ?: max({0})) + "
      "ifThenElse(JobStatus =?= 1 && LastJobStatus =?= 2, 0, 1), {0})}})",
      attribute, hold_count);
  // Either the slot grows, or a counter does. The second case is a static slot that covers several steps.
  release_expression = fmt::format(
      "(({2} && (MemoryProvisioned >= max({0})) =!= true && ((RequestMemory > MemoryProvisioned) =?= true || "
      "({1} < size({0}) && NumShadowStarts < size({0}) + {3}))) =?= true)",
      attribute, hold_count, holds.format_hold_test(first_request), kMaxExtraStartCount);
}

SubmitCommands make_retry_commands(std::span<const std::string> steps, const RetrySchedulePolicy& policy) {
  if (steps.size() == 1) return {{"request_memory", format_step(steps[0]), {}}};
  // condor_submit ignores retry_request_memory when the request is an expression.
  if (policy.uses_retry_command && parse_number(steps[0])) {
    const auto retries = steps.subspan(1) | std::views::transform(format_step);
    return {{"request_memory", format_step(steps[0]), {}},
            {"retry_request_memory", fmt::format("{}", fmt::join(retries, ", ")), {}}};
  }
  return {{"MY." + policy.attribute, fmt::format("{{{}}}", fmt::join(steps, ", ")), {}},
          {"request_memory", policy.request_expression, {}},
          {"periodic_release", policy.release_expression, {}}};
}

}  // namespace headroom::io
