#include "io/trace/readers/hold_reason.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <charconv>

#include "io/text/text.h"

namespace headroom::io::trace {
namespace {

constexpr double kJobPolicy = 3, kStartdPolicy = 21, kSystemPolicy = 26, kOutOfResources = 34;
constexpr double kCpuSubcode = 101, kMemorySubcode = 102, kRuntimeSubcode = 103, kDiskSubcode = 104;

constexpr const char* kNoBreakSpace = "\u00a0";

// Parses the MiB after `phrase` in `reason`, as in `limit of 3072 megabytes`.
double parse_mib_after(const std::string& reason, std::string_view phrase) {
  const size_t position = reason.find(phrase);
  if (position == std::string::npos) return kUnknown;
  const std::string_view rest = trim(std::string_view(reason).substr(position + phrase.size()));
  double count = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), count);
  const std::string_view unit = trim(rest.substr(end - rest.data()));
  if (error != std::errc() || !(count > 0 && count < 1e12)) return kUnknown;
  for (const auto& [word, mib] :
       {std::pair("mb", 1.0), {"mib", 1.0}, {"mega", 1.0}, {"gb", 1024.0}, {"gib", 1024.0}})
    if (unit.starts_with(word)) return count * mib;
  return kUnknown;
}

}  // namespace

HoldReason parse_hold_reason(double code, double subcode, std::string_view reason) {
  const bool by_policy = code == kJobPolicy || code == kStartdPolicy || code == kSystemPolicy;
  if (!by_policy && code != kOutOfResources && (code > 0 || reason.empty())) return {};
  const std::string text = absl::StrReplaceAll(to_lower(reason), {{kNoBreakSpace, " "}});
  const auto contains_any = [&](std::initializer_list<const char*> words) {
    return std::ranges::any_of(words, [&](const char* word) { return text.contains(word); });
  };
  const bool mentions_memory = contains_any({"memory", "residentset", "imagesize", " rss", " ram "});
  if (subcode == kRuntimeSubcode || subcode == kDiskSubcode || (subcode == kCpuSubcode && !mentions_memory) ||
      (contains_any({"disk", "scratch"}) && !mentions_memory))
    return {};

  HoldReason result;
  result.is_cgroup_kill = code == kOutOfResources || contains_any({"gone over", "out-of-memory event"});
  result.request_mib = parse_mib_after(text, "requested");
  result.is_memory_related = result.is_cgroup_kill || mentions_memory || has_value(result.request_mib) ||
                             subcode == kMemorySubcode || subcode == kOutOfResources;
  result.is_unexplained = !result.is_memory_related && by_policy && text.empty();
  result.is_memory_related |= result.is_unexplained;
  result.limit_mib = parse_mib_after(text, "limit of");
  result.used_mib = parse_mib_after(text, "peak usage:");
  // A true peak far below the limit means that the node ran out, not the job.
  if (result.is_cgroup_kill)
    result.min_peak_mib = result.used_mib < 0.9 * result.limit_mib ? result.used_mib : result.limit_mib + 1;
  return result;
}

}  // namespace headroom::io::trace
