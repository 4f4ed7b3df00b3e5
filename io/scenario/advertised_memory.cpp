#include "io/scenario/advertised_memory.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "io/condor/group_macro.h"

namespace headroom::io {
namespace {

// The kernel keeps some RAM for itself, so a node may detect only this fraction of its nominal size.
constexpr double kMinDetectedFraction = 0.9;

// A larger pool gets an override only for a group that its detected memory does not identify.
constexpr size_t kMaxOptionalOverrides = 4;

// HTCondor takes 0 for the detected memory.
std::string format_value(const GroupMemory& group) {
  if (!group.configured) return "($(MEMORY:0))";
  return fmt::format("min({{{0}, $(DETECTED_MEMORY) * {0} / {1}}})", group.configured->count,
                     group.detected.count);
}

// Whether the expression for `larger` also evaluates to the configured memory of `group`.
bool is_covered_by(const GroupMemory& group, const GroupMemory& larger) {
  if (!group.configured || !larger.configured) return group.configured == larger.configured;
  return group.detected.to_double() >= kMinDetectedFraction * larger.detected.to_double() &&
         group.detected.count * larger.configured->count / larger.detected.count == group.configured->count;
}

}  // namespace

ConfigWriter format_memory_setting(std::vector<GroupMemory> groups) {
  // Among groups with equal detected memory, the smallest configured value sorts first and sets the default.
  std::ranges::stable_sort(groups, {}, [](const GroupMemory& group) {
    return std::pair(-group.detected.count, group.configured.value_or(sim::Mib{}).count);
  });
  std::vector<std::string> branches, ambiguous_groups;
  const GroupMemory* current = &groups.front();
  sim::Mib smallest = current->detected;
  for (const GroupMemory& group : groups) {
    if (!is_covered_by(group, *current) && group.detected == smallest) {
      ambiguous_groups.push_back(group.group);
    } else if (!is_covered_by(group, *current)) {
      const int64_t threshold = std::max((smallest.count + group.detected.count) / 2 + 1,
                                         static_cast<int64_t>(kMinDetectedFraction * smallest.to_double()));
      branches.push_back(fmt::format("$(DETECTED_MEMORY) >= {} ? {} :\n", threshold, format_value(*current)));
      current = &group;
    }
    smallest = group.detected;
  }
  std::string value = fmt::format("{}{}", fmt::join(branches, ""), format_value(*current));

  ConfigWriter writer;
  const bool has_optional_overrides = !branches.empty() && groups.size() <= kMaxOptionalOverrides;
  if (has_optional_overrides)
    writer.add_comment(
        "A node's detected memory selects its figure. To select one by name, set that group's macro to true "
        "in an earlier file.");
  for (const GroupMemory& group : groups) {
    const bool is_ambiguous = std::ranges::contains(ambiguous_groups, group.group);
    if (is_ambiguous) writer.add_comment(format_group_instruction(group.group));
    if (is_ambiguous || has_optional_overrides)
      value =
          fmt::format("$({}:false) ? {} :\n{}", format_group_macro(group.group), format_value(group), value);
  }
  writer.set_knob("MEMORY", value);
  return writer;
}

}  // namespace headroom::io
