#include "io/trace/peak_evidence.h"

#include <algorithm>

#include "io/text/quantities.h"
#include "io/text/text.h"
#include "io/trace/merge.h"
#include "io/trace/trace_config.h"

namespace headroom::io::trace {
namespace {

constexpr double kCgroupPollIntervalS = 5, kProcessSnapshotIntervalS = 15;

// The slot or, if the ad has none, its smallest possible size.
double get_min_slot_mib(const JobRecord& job) {
  constexpr double kRequestQuantumMib = 128;
  return value_or(
      job.samples.slot_mib,
      kRequestQuantumMib * std::ceil(std::fmax(job.request.last_mib, job.request.mib) / kRequestQuantumMib));
}

// How the site measured and limited memory.
struct MemoryTracking {
  explicit MemoryTracking(const Trace& trace) {
    const Config config = read_config(trace, kPlaceholderMemory);
    const auto get_knob = [&](const char* name) { return config.find(name).value_or(condor::Knob{}).text; };
    const condor::Release& release = infer_release(trace);
    report_interval_s = parse_number(get_knob("STARTER_UPDATE_INTERVAL")).value_or(report_interval_s);
    image_interval_s = release.polls_cgroup ? kCgroupPollIntervalS : kProcessSnapshotIntervalS;
    if (release.limits == condor::LimitStyle::kNoCgroups || get_knob("BASE_CGROUP").empty()) return;

    double job_count = 0, equal_count = 0, above_slot_count = 0;
    for (const JobRecord& job : trace.jobs) {
      const MemorySamples& samples = job.samples;
      if (job.status != RecordedJobStatus::kFinished || job.held ||
          !has_value(samples.image_mib + samples.resident_mib))
        continue;
      ++job_count;
      equal_count += std::abs(samples.image_mib - samples.resident_mib) <= 0.25 ? 1 : 0;
      above_slot_count += samples.image_mib > get_min_slot_mib(job) ? 1 : 0;
    }
    const bool is_release_known =
        !trace.releases.empty() || (!trace.nodes.empty() && !trace.nodes.begin()->second.release.empty());
    const bool is_configured_hard = to_lower(get_knob("CGROUP_MEMORY_LIMIT_POLICY")) == "hard";
    // Without root, the daemons silently run without cgroups, and jobs outgrow their slots.
    const bool is_contradicted =
        is_configured_hard && std::ranges::any_of(trace.jobs, &JobRecord::exceeded_slot);
    has_hard_limits = is_release_known && is_configured_hard && !is_contradicted;
    // If only rules ever held jobs for memory, the nodes may have had no cgroup limit.
    const bool has_only_rule_holds = std::ranges::any_of(trace.jobs, &JobRecord::held) &&
                                     std::ranges::none_of(trace.jobs, &JobRecord::has_cgroup_kill);
    // A virtual size is never equal to the resident size, and often exceeds the slot.
    const bool is_polled = is_release_known && release.polls_cgroup && !is_contradicted &&
                           !has_only_rule_holds &&
                           above_slot_count <= (is_configured_hard ? 0.02 : 0.2) * job_count;
    is_image_resident = !release.counts_cache && (is_polled || equal_count > 0.1 * job_count);
  }

  bool has_hard_limits = false;
  bool is_image_resident = false;  // If false, ImageSize may be virtual size or include the page cache.
  double report_interval_s = workload::kSustainedIntervalS, image_interval_s = kUnknown;
};

void apply_samples(JobRecord& job, const MemoryTracking& tracking, Trace& trace) {
  // Only a curve that was read from the job's cgroup has a cache column, and its peak is exact.
  if (job.curve >= 0 && !trace.curves[job.curve].columns.cache.empty()) return;
  MemorySamples& samples = job.samples;
  const bool is_bounded = tracking.has_hard_limits && job.status == RecordedJobStatus::kFinished;
  // The schedd's rounding, also that of an earlier attempt's peak, can exceed the limit.
  if (is_bounded && job.peak_mib <= std::ceil(apply_schedd_rounding(samples.slot_mib)))
    job.peak_mib = std::min(job.peak_mib, samples.slot_mib);
  if (!has_value(samples.resident_mib)) return;

  samples.interval_s = tracking.report_interval_s;
  if (tracking.is_image_resident && has_value(samples.image_mib)) {
    samples.interval_s = std::min(samples.interval_s, tracking.image_interval_s);
    const double image_mib =
        is_bounded ? std::fmin(samples.image_mib, get_min_slot_mib(job)) : samples.image_mib;
    if (image_mib > job.peak_mib) {
      job.peak_mib = image_mib;
      ++trace.notes["take their peak from ImageSize_RAW, which is sampled more often than ResidentSetSize"];
    }
  } else if (samples.image_mib > 1.2 * job.peak_mib && samples.image_mib <= samples.slot_mib) {
    ++trace.larger_image_count;
  }
  if (tracking.report_interval_s <= workload::kSustainedIntervalS && !job.is_runtime_lower_bound() &&
      !job.held)
    samples.sustained_mib = samples.resident_mib;
}

// HTCondor gives the victim of a node's OOM killer the hold reason of a job over its own limit.
void reclassify_node_victims(Trace& trace) {
  // The first is the starter's own test. The second leaves room for the system's memory.
  constexpr double kOwnLimitFraction = 0.9, kFullNodeFraction = 0.8;
  const auto get_sampled_mib = [](const JobRecord& job) {
    return job.has_cgroup_kill ? std::fmax(job.samples.resident_mib, job.samples.image_mib) : job.peak_mib;
  };
  absl::flat_hash_map<std::string_view, std::vector<JobRecord*>> jobs_by_node;
  for (const auto& [name, node] : trace.nodes)
    if (node.advertised_mib > node.detected_mib) jobs_by_node.try_emplace(name);
  if (jobs_by_node.empty()) return;
  for (JobRecord& job : trace.jobs)
    if (const auto found = jobs_by_node.find(job.node);
        found != jobs_by_node.end() && has_value(job.end_s + job.runtime_s + get_sampled_mib(job)))
      found->second.push_back(&job);

  for (auto& [name, jobs] : jobs_by_node) {
    // At equal times, all starts precede the ends.
    std::vector<std::tuple<double, bool, JobRecord*>> events;
    for (JobRecord* job : jobs) {
      events.emplace_back(job->end_s - job->runtime_s, false, job);
      events.emplace_back(job->end_s, true, job);
    }
    std::ranges::stable_sort(
        events, {}, [](const auto& event) { return std::pair(std::get<0>(event), std::get<1>(event)); });
    const double full_mib = kFullNodeFraction * trace.nodes.at(std::string(name)).detected_mib;
    double used_mib = 0;
    for (const auto& [time_s, is_end, job] : events) {
      const double sampled_mib = get_sampled_mib(*job);
      if (is_end && used_mib >= full_mib && job->status == RecordedJobStatus::kKilled &&
          job->has_cgroup_kill && job->samples.interval_s <= kProcessSnapshotIntervalS &&
          sampled_mib < kOwnLimitFraction * job->samples.slot_mib) {
        job->peak_mib = sampled_mib;
        job->status = RecordedJobStatus::kRemoved;
        job->has_cgroup_kill = false;
        ++trace.notes
              ["were killed on a full node, below their own limit, and are replayed as far as they got"];
      }
      used_mib += is_end ? -sampled_mib : sampled_mib;
    }
  }
}

}  // namespace

void refine_peaks(Trace& trace) {
  if (std::ranges::none_of(trace.jobs, &JobRecord::from_htcondor)) return;
  const MemoryTracking tracking(trace);
  for (JobRecord& job : trace.jobs) apply_samples(job, tracking, trace);
  reclassify_node_victims(trace);
}

}  // namespace headroom::io::trace
