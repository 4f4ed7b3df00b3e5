#include "models/condor/config/releases.h"

#include <algorithm>
#include <charconv>
#include <ranges>

namespace headroom::condor {
namespace {

constexpr std::string_view kFromImage = "(ImageSize+1023)/1024";
constexpr std::string_view kFromUsage =
    "ifthenelse(MemoryUsage =!= UNDEFINED,MemoryUsage,(ImageSize+1023)/1024)";

using Clause = MemoryClause;
using Style = LimitStyle;
using Oom = OomResponse;

// Where behaviour changed within a series, the series name denotes one patch release.
// clang-format off
constexpr Release kReleases[] = {
  // name     version  clause                        limits                   after an OOM kill   subcode cache  polls  request     policy  no swap
  {"7.0",      70005, Clause::kImageSize,           Style::kNoCgroups,       Oom::kHoldIfOwnLimit,   0, false, false, kFromImage, "none", "false"},
  {"7.6",      70610, Clause::kImageSizeAndRequest, Style::kNoCgroups,       Oom::kHoldIfOwnLimit,   0, false, false, kFromImage, "none", "false"},
  {"8.8",      80817, Clause::kRequest,             Style::kByVirtualMemory, Oom::kHoldIfOwnLimit,   0, false, false, kFromUsage, "none", "false"},
  {"9.0",      90017, Clause::kRequest,             Style::kSoftAndHard,     Oom::kHoldIfOwnLimit,   0, false, false, kFromUsage, "none", "false"},
  {"10.0",    100009, Clause::kRequest,             Style::kSoftAndHard,     Oom::kHoldIfOwnLimit,   0, false, false, kFromUsage, "none", "false"},
  {"23.0",    230002, Clause::kRequest,             Style::kHardOnly,        Oom::kHoldIfNearSlot,   0, true,  false, kFromUsage, "hard", "false"},
  {"23.0.19", 230019, Clause::kRequest,             Style::kHardOnly,        Oom::kHoldByDefault,    0, false, true,  kFromUsage, "hard", "false"},
  {"24.0",    240012, Clause::kRequest,             Style::kHardOnly,        Oom::kHoldByDefault,  102, false, true,  kFromUsage, "hard", "false"},
  {"25.0",    250013, Clause::kRequest,             Style::kHardOnly,        Oom::kHoldByDefault,  102, false, true,  kFromUsage, "hard", "true"},
  {"25",      250702, Clause::kRequest,             Style::kHardOnly,        Oom::kHoldByDefault,  102, false, true,  "128",      "hard", "true"},
};

constexpr Platform kPlatforms[] = {
  {"sl7",   "9.0", kernel::kLinux310, Cgroups::kV1, "SL7",        "SL",        7},
  {"alma9", "25",  kernel::kLinux514, Cgroups::kV2, "AlmaLinux9", "AlmaLinux", 9},
};
// clang-format on

template <class Row>
const Row* find_row(std::span<const Row> rows, std::string_view name) {
  const auto found = std::ranges::find(rows, name, &Row::name);
  return found == rows.end() ? nullptr : &*found;
}

}  // namespace

std::span<const Release> get_releases() { return kReleases; }
std::span<const Platform> get_platforms() { return kPlatforms; }
const Release* find_release(std::string_view name) { return find_row(get_releases(), name); }

const Release* find_release_of_version(std::string_view version) {
  // The first version that each row models. A row has no feature that this version lacks.
  constexpr std::pair<int, std::string_view> kFirstVersions[] = {
      {250200, "25"},   {250000, "25.0"},    {240000, "24.0"}, {231019, "23.0.19"},
      {230100, "23.0"}, {230019, "23.0.19"}, {230000, "23.0"}, {100000, "10.0"},
      {90000, "9.0"},   {70700, "8.8"},      {70600, "7.6"},   {70000, "7.0"}};
  int number = 0, part_count = 0;
  for (const auto part : std::views::split(version, '.')) {
    int value = 0;
    const auto [end, error] = std::from_chars(part.begin(), part.end(), value);
    if (error != std::errc() || end != part.end() || value < 0 || value > 99 || ++part_count > 3)
      return nullptr;
    number = number * 100 + value;
  }
  for (; part_count < 3; ++part_count) number *= 100;
  for (const auto& [first_version, name] : kFirstVersions)
    if (number >= first_version) return find_release(name);
  return nullptr;
}

const Platform* find_platform(std::string_view name) { return find_row(get_platforms(), name); }

}  // namespace headroom::condor
