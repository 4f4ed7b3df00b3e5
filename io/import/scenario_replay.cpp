// The `replay` section of a generated scenario: what is inferred from the records, and never installed.
#include <absl/container/flat_hash_map.h>
#include <fmt/ranges.h>

#include "io/import/scenario_generator.h"
#include "io/scenario/policy_expansion.h"
#include "io/text/dates.h"
#include "io/text/text.h"
#include "io/trace/trace_files.h"

namespace headroom::io::trace {
namespace {

// Jobs that show whether a limit was enforced.
struct LimitEvidence {
  int64_t job_count = 0;
  double first_s = kUnknown, last_s = kUnknown;

  void add(const JobRecord& job) {
    const double time_s = value_or(job.first_start_s, job.submit_s);
    ++job_count;
    first_s = std::fmin(first_s, time_s);
    last_s = std::fmax(last_s, time_s);
  }
  std::string format_period(const Trace& trace) const {
    if (!has_value(first_s + trace.zero_unix_s)) return "";
    return fmt::format(" from {} to {}", format_date(trace.zero_unix_s + first_s),
                       format_date(trace.zero_unix_s + last_s));
  }
};

// A job may be given a static slot, or the slot of its owner's earlier job, which is larger than its request.
LimitEvidence find_jobs_over_slot(const Trace& trace) {
  constexpr double kQuantumMib = 128;
  double static_slot_mib = 0;
  for (const auto& [machine, node] : trace.nodes)
    if (node.has_static_slots && node.summed_slots > 0)
      static_slot_mib = std::fmax(static_slot_mib, node.summed_mib / node.summed_slots);
  absl::flat_hash_map<std::string_view, double> largest_request_mib;
  for (const JobRecord& job : trace.jobs) {
    double& largest = largest_request_mib[job.owner];
    largest = std::fmax(largest, job.request.mib);
  }
  const bool has_kills = std::ranges::any_of(trace.jobs, &JobRecord::has_cgroup_kill);
  LimitEvidence certain, possible;
  for (const JobRecord& job : trace.jobs) {
    if (job.has_cgroup_kill) continue;
    const auto exceeds = [&](double request_mib) {
      return !job.is_peak_rounded && !job.request.is_default &&
             job.peak_mib > std::max(std::ceil(request_mib / kQuantumMib) * kQuantumMib, static_slot_mib);
    };
    // A rule held it for its memory, where a limit would have killed at least one such job first.
    const bool is_held_above_limit = job.held && !has_kills && exceeds(job.request.mib) &&
                                     job.peak_mib > value_or(job.request.stopped_slot_mib, 0);
    const bool is_measured = job.exceeded_slot || is_held_above_limit;
    if (!is_measured && (job.has_slot_size || !exceeds(job.request.mib))) continue;
    possible.add(job);
    if (is_measured || !job.from_htcondor || exceeds(largest_request_mib[job.owner])) certain.add(job);
  }
  // Larger slots explain a few jobs, but not more than this fraction.
  constexpr double kMaxInheritedFraction = 0.2;
  const bool is_common = static_cast<double>(possible.job_count) >
                         kMaxInheritedFraction * static_cast<double>(trace.jobs.size());
  return is_common ? possible : certain;
}

}  // namespace

void ScenarioGenerator::write_replay() {
  const size_t start = scenario.text.size();
  write_line("\n# Assumptions for the replay alone. No generated configuration contains them.\nreplay:");
  const size_t body = scenario.text.size();
  ConfigWriter defaults;
  write_skipped_config();
  write_default_request(defaults);
  write_enforcement(defaults);
  if (!defaults.empty())
    write_line("  config: |\n    {}", fmt::join(split(defaults.get_text(), "\n"), "\n    "));
  if (scenario.text.size() == body) scenario.text.resize(start);
}

void ScenarioGenerator::write_skipped_config() {
  const Config& site = config_.get_config();
  std::vector<std::string> knobs, transforms;
  const auto skip_knob = [&](const char* name) {
    knobs.push_back(fmt::format("{}: {}", name, quote_yaml(site.get_unexpanded(name))));
  };
  if (!trace_.nodes.empty() && config_.is_set("NUM_CPUS")) skip_knob("NUM_CPUS");
  if (!trace_.nodes.empty() && config_.is_set("MEMORY") && !config_.get_memory_factor()) skip_knob("MEMORY");
  if (!knobs.empty()) {
    add_assumption(
        "Each node has the size that condor_status shows, not one that the configuration gives to all.");
    write_line("  skip_knobs: {{{}}}", fmt::join(knobs, ", "));
  }
  // The retry transform leaves alone a job that has been through it.
  if (const auto list = site.find("JOB_TRANSFORM_NAMES", "SCHEDD"); list && !trace_.releases.empty())
    for (const std::string& name : split(list->text, ", \t\n"))
      if (name != kRetryTransform) transforms.push_back(quote_yaml(name));
  if (transforms.empty()) return;
  add_assumption(
      "The jobs were recorded after the site's transforms, so those are skipped rather than applied twice.");
  write_line("  skip_transforms: [{}]", fmt::join(transforms, ", "));
}

void ScenarioGenerator::write_default_request(ConfigWriter& defaults) {
  const int64_t default_count = count_jobs([](const JobRecord& job) { return job.request.is_default; });
  if (default_count > 0)
    add_assumption(fmt::format(
        "{} jobs asked for what was the default. Their request is left empty, so that they follow a new one.",
        default_count));
  if (has_value(stated_default_mib_) || config_.is_set("JOB_DEFAULT_REQUESTMEMORY")) return;
  if (has_value(proposed_default_mib_)) {
    add_assumption(fmt::format(
        "Some jobs show no request. The default of {:.0f} MiB is only proposed: it covers 95% of them.",
        proposed_default_mib_));
    write_line("  default_request_memory: {:.0f}MiB", std::ceil(proposed_default_mib_));
  } else if (!trace_.old_default_request.empty()) {
    defaults.set_verbatim("JOB_DEFAULT_REQUESTMEMORY",
                          fmt::format("{}", fmt::join(split(trace_.old_default_request, " \r\n"), " ")));
  } else if (default_count > 0) {
    write_line("  default_request_memory: 128MiB");
  }
  if (files_.empty()) report_likely_default();
}

// A request that many jobs share is probably the site's default, but only the configuration can confirm it.
void ScenarioGenerator::report_likely_default() {
  std::map<double, int64_t> requests;
  for (const JobRecord& job : trace_.jobs)
    if (job.from_htcondor && has_value(get_request_mib(job))) ++requests[get_request_mib(job)];
  for (const auto& [mib, jobs] : requests)
    if (3 * jobs > std::ssize(trace_.jobs) && mib <= 4 * kTypicalDefaultRequestMib)
      add_assumption(
          fmt::format("{} jobs ask for exactly {:.0f} MiB, which is taken as their choice. If it was the "
                      "pool's default, import "
                      "again with --default-request {:.0f}, or a new default will not touch them.",
                      jobs, mib, mib));
}

void ScenarioGenerator::write_enforcement(ConfigWriter& defaults) {
  const LimitEvidence unlimited = find_jobs_over_slot(trace_);
  LimitEvidence killed;
  for (const JobRecord& job : trace_.jobs)
    if (job.has_cgroup_kill) killed.add(job);
  const std::string kills = fmt::format("{} jobs that started{} were killed at their limit", killed.job_count,
                                        killed.format_period(trace_));
  const std::string overruns =
      fmt::format("{} jobs that started{} grew past their slot without being killed by the kernel",
                  unlimited.job_count, unlimited.format_period(trace_));

  const Config& site = config_.get_config();
  const std::vector<std::string> assigned = site.get_assigned_names();
  if (std::ranges::contains(assigned, "CGROUP_MEMORY_LIMIT_POLICY") || config_.is_set("BASE_CGROUP")) {
    const std::string policy =
        to_lower(site.find("CGROUP_MEMORY_LIMIT_POLICY").value_or(condor::Knob{}).text);
    const bool has_cgroups = site.find("BASE_CGROUP").has_value();
    constexpr std::string_view kConflict =
        "The records contradict the configuration, which {}: {}. The replay follows the configuration; if it "
        "has changed, import only the jobs since.";
    if (has_cgroups && policy == "hard" && unlimited.job_count > 0)
      add_assumption(fmt::format(kConflict, "sets hard limits", overruns));
    if ((!has_cgroups || policy == "none") && killed.job_count > 0)
      add_assumption(fmt::format(kConflict, "sets no limit", kills));
    return;
  }
  if (killed.job_count > 0 &&
      (unlimited.job_count <= killed.job_count || unlimited.last_s < killed.first_s)) {
    add_assumption(kills + ", so limits are hard.");
    if (unlimited.job_count > 0) add_assumption("That does not explain why " + overruns + ".");
    write_line("  enforcement: hard");
  } else if (unlimited.job_count > 0) {
    add_assumption(overruns + ", so no limit is enforced.");
    write_line("  enforcement: none");
    if (!limits_by_default_ || files_.empty() || trace_.releases.empty()) return;
    add_assumption(
        "The configuration does not lift the release's hard limits, so the nodes must have run without "
        "cgroups. `recommend` proposes no cgroup limit while BASE_CGROUP is empty here.");
    defaults.set_knob("BASE_CGROUP", "");
  }
}

}  // namespace headroom::io::trace
