#include "io/import/generated_scenario.h"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>

#include "io/import/scenario_generator.h"
#include "io/import/site_pool.h"
#include "io/text/dates.h"
#include "io/text/text.h"
#include "io/trace/trace_files.h"
#include "sim/quantile.h"

namespace headroom::io::trace {
namespace {

constexpr size_t kCommentWidth = 100;
constexpr int64_t kMinKillsForReplications = 10;

constexpr std::string_view kNextSteps = R"(
# To compare policies, remove the marks from lines like these. The first variant is the baseline.
# variants:
#   today: {}
#   strict: {policy.enforcement: hard, policy.retry: {factor: 2, max: 16GiB}}
# sweep:
#   policy.default_request_memory: [1GiB, 2GiB, 3GiB]
#   workload.spikes.factor: [1, 1.25, 1.5]
)";

}  // namespace

double ScenarioGenerator::compute_quantile(std::vector<double> values, double fraction) {
  std::erase_if(values, [](double value) { return !has_value(value); });
  return values.empty() ? kUnknown : sim::compute_quantile(values, fraction, sim::QuantileMethod::kUpperRank);
}

std::string ScenarioGenerator::quote_yaml(const std::string& text) {
  YAML::Emitter emitter;
  emitter << YAML::DoubleQuoted << text;
  return emitter.c_str();
}

ScenarioGenerator::ScenarioGenerator(Trace& trace, const SiteConfig& config,
                                     const std::vector<ConfigFile>& files, const std::string& name,
                                     double default_mib)
    : trace_(trace), config_(config), files_(files) {
  write_comment(
      "",
      "Written by `headroom import`. Edit it freely: another import leaves an edited scenario alone. The "
      "backtest replays the copy in as-imported/, with this file's `replay` section.");
  if (has_value(trace.zero_unix_s)) write_comment("", "Time zero is " + format_date(trace.zero_unix_s) + ".");
  write_line("name: {}", quote_yaml(name));
  infer_default_request(default_mib);
  write_pool();
  write_workload();
  write_users();
  write_policy();
  write_replay();
  scenario.text += kNextSteps;
  const bool needs_replications = count_jobs([](const JobRecord& job) {
                                    return job.status == RecordedJobStatus::kKilled;
                                  }) >= kMinKillsForReplications;
  write_line(
      "\n# Replications show how much is chance, and how little is known of killed jobs.\nreplications: {}",
      needs_replications ? 10 : 1);
}

void ScenarioGenerator::write_comment(const std::string& indent, const std::string& sentence) {
  std::string row = indent + "#";
  for (const std::string& word : split(sentence, " \n\r")) {
    if (row.size() + word.size() >= kCommentWidth) write_line("{}", std::exchange(row, indent + "#"));
    row += " " + word;
  }
  write_line("{}", row);
}

void ScenarioGenerator::add_assumption(const std::string& sentence) {
  write_comment("  ", sentence);
  scenario.assumptions.push_back(sentence);
}

void ScenarioGenerator::write_pool() {
  write_line("\npool:");
  std::vector<NodeType> types = group_recorded_nodes(trace_, config_);
  if (types.empty()) {
    std::string basis;
    const NodeType& type = types.emplace_back(
        propose_pool(trace_, config_, value_or(default_mib_, kTypicalDefaultRequestMib), basis));
    add_assumption(
        fmt::format("No pool was given, so this one is only proposed: {} x {} cores and {} GiB, sized by "
                    "{}. For the real one, "
                    "import the output of `condor_status -long` too.",
                    type.count, type.cpus, type.memory_mib / 1024, basis));
  }
  const auto is_underadvertised = [](const auto& entry) {
    return entry.second.detected_mib > 1.25 * entry.second.advertised_mib;
  };
  if (const auto underadvertised_count = std::ranges::count_if(trace_.nodes, is_underadvertised);
      underadvertised_count > 0 && !config_.get_memory_factor() && !config_.is_set("RESERVED_MEMORY"))
    add_assumption(
        fmt::format("{} nodes advertise far less memory than they detect. Jobs are taken to have only what "
                    "is advertised.",
                    underadvertised_count));
  for (const NodeType& type : types) {
    std::string extra_keys;
    if (type.system_mib > 0) extra_keys += fmt::format(", system_memory: {}MiB", type.system_mib);
    if (type.swap_mib > 0) extra_keys += fmt::format(", swap: {}MiB", type.swap_mib);
    if (!type.release.empty()) extra_keys += fmt::format(", htcondor: \"{}\"", type.release);
    if (type.static_slots > 0) extra_keys += fmt::format(", slots: {}", type.static_slots);
    if (type.advertised_mib > type.memory_mib && !config_.get_memory_factor())
      extra_keys += fmt::format(
          ", replay: {{config: MEMORY = {:.0f}}}",
          static_cast<double>(type.advertised_mib) + config_.get_number("RESERVED_MEMORY").value_or(0));
    write_line("  - {{name: {}, count: {}, cpus: {}, memory: {}MiB, platform: {}{}}}", quote_yaml(type.name),
               type.count, type.cpus, type.memory_mib, type.platform, extra_keys);
    limits_by_default_ |= type.platform == "alma9";
  }
  report_size_conflicts(types);
  write_access_point_release(types);
}

// The job ads show the access point's release, which decides what generated rules may use.
void ScenarioGenerator::write_access_point_release(const std::vector<NodeType>& types) {
  if (trace_.releases.empty()) return;
  const condor::Release& release = infer_release(trace_);
  if (std::ranges::any_of(types, [&](const NodeType& type) { return &type.get_release() != &release; }))
    write_line("htcondor: \"{}\"", release.name);
}

void ScenarioGenerator::report_size_conflicts(const std::vector<NodeType>& types) {
  int64_t memory_conflicts = 0, cpu_conflicts = 0;
  const std::optional<double> cpus = config_.get_number("NUM_CPUS");
  for (const NodeType& type : types) {
    if (type.advertised_mib == 0) continue;
    const auto advertised = config_.compute_advertised_mib({type.memory_mib + type.system_mib});
    if (advertised && std::abs(*advertised - static_cast<double>(type.advertised_mib)) > 1)
      memory_conflicts += type.count;
    if (cpus && config_.has_fixed_cpus() && std::llround(*cpus) != type.cpus) cpu_conflicts += type.count;
  }
  if (memory_conflicts > 0)
    add_assumption(fmt::format(
        "condor_status contradicts the configuration's MEMORY on {} nodes. The replay follows {}.",
        memory_conflicts, config_.get_memory_factor() ? "the configuration" : "condor_status"));
  if (cpu_conflicts > 0)
    add_assumption(
        fmt::format("condor_status contradicts the configuration's NUM_CPUS on {} nodes. The replay follows "
                    "condor_status.",
                    cpu_conflicts));
}

GeneratedScenario generate_scenario(Trace& trace, const SiteConfig& config,
                                    const std::vector<ConfigFile>& files, const std::string& name,
                                    double default_request_mib) {
  return ScenarioGenerator(trace, config, files, name, default_request_mib).scenario;
}

}  // namespace headroom::io::trace
