#include "io/import/site_pool.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/file/limits.h"
#include "io/trace/trace_files.h"

namespace headroom::io::trace {
namespace {

constexpr double kTypicalNodeCpus = 64, kMinNodeCpus = 8, kMinMibPerCore = 2048;
constexpr double kProposedOccupancy = 0.8, kCpusForOneBatch = 256;

// Selects the modelled release that is closest to `version`.
void set_release(NodeType& type, const std::string& version, double os_version) {
  const condor::Release* release = condor::find_release_of_version(version);
  type.platform = (release ? !release->has_cgroup_v2() : os_version <= 7) ? "sl7" : "alma9";
  if (release && release->name != condor::find_platform(type.platform)->release) type.release = release->name;
}

NodeType get_node_type(const NodeRecord& node, const Trace& trace, const SiteConfig& config) {
  NodeType type;
  type.cpus = std::max<int64_t>(1, std::llround(value_or(node.cpus, node.summed_cpus)));
  const double advertised = value_or(node.advertised_mib, node.summed_mib);
  const double reserved = config.get_number("RESERVED_MEMORY").value_or(0);
  const std::optional<double> factor = config.get_memory_factor();
  const double detected = value_or(node.detected_mib, (advertised + reserved) / factor.value_or(1));
  // Jobs can use what is advertised, except where the node is overcommitted.
  const bool may_overcommit = factor || advertised > detected;
  const double memory = may_overcommit ? std::min(advertised, detected - reserved) : advertised;
  type.memory_mib = std::max<int64_t>(1, std::llround(memory));
  type.system_mib = std::max<int64_t>(0, std::llround(detected) - type.memory_mib);
  type.advertised_mib = std::llround(advertised);
  // Free swap plus RAM, so it varies from one moment to the next.
  if (const double swap_gib = std::round((node.virtual_mib - node.detected_mib) / 1024);
      swap_gib >= 1 && swap_gib < 1e6 && memory > node.detected_mib / 2)
    type.swap_mib = std::llround(swap_gib * 1024);
  if (node.has_static_slots && !node.partitionable && !config.has_slot_layout())
    type.static_slots =
        std::clamp<int64_t>(std::llround(value_or(node.slots, node.summed_slots)), 1, type.cpus);
  set_release(type, node.release.empty() ? find_most_common_version(trace) : std::string(node.release),
              node.os_version);
  return type;
}

std::string sanitize_host_name(std::string_view machine) {
  std::string name(machine.substr(0, std::min<size_t>(machine.find('.'), 60)));
  std::ranges::replace_if(
      name, [](char character) { return !absl::ascii_isalnum(character) && character != '-'; }, '_');
  return name.empty() || !absl::ascii_isalpha(name[0]) ? "host" + name : name;
}

// The peak sum of `amount` over concurrently running jobs, or kUnknown if start times are missing.
template <class Amount>
double compute_peak_concurrency(const Trace& trace, const Amount& amount) {
  std::vector<std::pair<double, double>> changes;
  for (const JobRecord& job : trace.jobs) {
    const double start = value_or(job.end_s - job.runtime_s, job.first_start_s);
    if (!has_value(start + job.runtime_s)) continue;
    changes.emplace_back(start, amount(job));
    changes.emplace_back(start + job.runtime_s, -amount(job));
  }
  if (changes.size() < trace.jobs.size()) return kUnknown;
  std::ranges::sort(changes);
  double now = 0, max_value = 0;
  for (const auto& [time, change] : changes) max_value = std::max(max_value, now += change);
  return max_value;
}

}  // namespace

std::vector<NodeType> group_recorded_nodes(Trace& trace, const SiteConfig& config) {
  std::map<NodeType, std::vector<std::string_view>> machines;
  for (const auto& [machine, node] : trace.nodes)
    machines[get_node_type(node, trace, config)].push_back(machine);
  std::vector<NodeType> types;
  std::set<std::string> names;
  for (const auto& [shape, members] : machines) {
    NodeType& type = types.emplace_back(shape);
    type.count = std::ssize(members);
    const std::string name = type.count == 1
                                 ? sanitize_host_name(members[0])
                                 : fmt::format("c{}m{}g", type.cpus, (type.memory_mib + 512) / 1024);
    type.name = name;
    for (int repeat = 2; !names.insert(type.name).second; ++repeat)
      type.name = fmt::format("{}-{}x", name, repeat);
    for (const std::string_view machine : members) trace.nodes.at(std::string(machine)).group = type.name;
  }
  std::ranges::sort(types, {}, [](const NodeType& type) { return std::pair(-type.count, type.name); });
  return types;
}

NodeType propose_pool(const Trace& trace, const SiteConfig& config, double default_request_mib,
                      std::string& basis) {
  const auto get_cpus = [](const JobRecord& job) { return static_cast<double>(std::max(job.cpus, 1)); };
  const auto get_mib = [&](const JobRecord& job) {
    return std::fmax(value_or(get_request_mib(job), default_request_mib), job.peak_mib);
  };
  double max_cpus = 1, largest_mib = 0, all_cpus = 0, core_s = 0, mib_s = 0, period_s = 0;
  for (const JobRecord& job : trace.jobs) {
    max_cpus = std::max(max_cpus, get_cpus(job));
    largest_mib = std::max(largest_mib, std::min(get_mib(job), limits::kMaxMemoryMib));
    all_cpus += get_cpus(job);
    core_s += get_cpus(job) * get_runtime_s(job);
    mib_s += std::min(get_mib(job), limits::kMaxMemoryMib) * get_runtime_s(job);
    period_s = std::max(period_s, job.submit_s);
  }
  double cpus = compute_peak_concurrency(trace, get_cpus), mib = compute_peak_concurrency(trace, get_mib);
  basis = "the most that really ran at once";
  if (!has_value(cpus)) {
    cpus = std::min(all_cpus, period_s > 0 ? core_s / period_s / kProposedOccupancy : kCpusForOneBatch);
    mib = core_s > 0 ? cpus * mib_s / core_s : 0;
    basis = period_s > 0 ? "keeping 80% of its cores busy" : "a guess, since all jobs arrive at once";
  }
  NodeType type{.name = "worker"};
  const double typical_cpus = std::max(std::ceil(max_cpus / 8) * 8,
                                       std::clamp(std::ceil(cpus / 8) * 8, kMinNodeCpus, kTypicalNodeCpus));
  const double node_cpus =
      std::min(std::ceil(config.get_number("NUM_CPUS").value_or(typical_cpus)), double{limits::kMaxCpuCount});
  type.cpus = std::llround(node_cpus);
  type.count = std::clamp<int64_t>(std::llround(std::ceil(cpus / node_cpus)), 1, 100'000);
  // Add 1/16 for slot rounding and memory fragmentation.
  const double node_mib = std::max({node_cpus * kMinMibPerCore, largest_mib,
                                    std::min(mib, 0x1p36) / static_cast<double>(type.count) * 17 / 16});
  type.memory_mib = std::llround(std::min(std::ceil(node_mib / 8192) * 8192, limits::kMaxMemoryMib));
  if (const auto fixed = config.get_number("MEMORY"); fixed && !config.get_memory_factor())
    type.memory_mib = std::llround(std::clamp(*fixed, 1.0, limits::kMaxMemoryMib));
  set_release(type, find_most_common_version(trace), kUnknown);
  return type;
}

}  // namespace headroom::io::trace
