#include "analysis/optimize/search_space.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/experiment/key_category.h"
#include "analysis/metrics/submitted_ad.h"
#include "io/condor/memory_holds.h"
#include "io/text/quantities.h"
#include "sim/quantile.h"

namespace headroom::analysis {
namespace {

constexpr int kResolution = 128;
constexpr size_t kMaxKeyCount = 20, kMaxValueCount = 10'000;

// A disabled threshold sorts last.
std::optional<double> parse_quantity(const io::Override& value) {
  if (value.is_off()) return HUGE_VAL;
  if (const auto mib = io::parse_mib(value.scalar); mib && !value.scalar.ends_with('m')) return mib;
  if (const auto duration = io::parse_duration(value.scalar)) return sim::to_seconds(*duration);
  return std::nullopt;
}

io::SweepAxis parse_axis(std::string_view key, const std::string& values) {
  return io::read_axes(io::YamlNode::parse_text(fmt::format("{}: {}", key, values), {"the default search"}),
                       0)
      .front();
}

// Covers the peaks of the jobs without a request, from below the first quartile to above the maximum, in
// steps of about 8%. Slot sizes are multiples of 128 MiB.
std::vector<std::string> list_default_requests(const CompiledScenario& baseline,
                                               const workload::Workload& jobs) {
  using namespace classad::literals;
  std::vector<double> peaks;
  for (const workload::Job& job : jobs.jobs)
    if (SubmittedAd(*jobs.catalog, job).find("RequestMemory"_name).is(classad::Type::kAbsent))
      peaks.push_back(sim::to_real_mib({job.peak_kib}));
  if (peaks.empty()) return {};
  double overhead_mib = 0, max_node_mib = 0;
  for (const condor::NodeGroup& group : baseline.built.pool.groups) {
    overhead_mib = std::max(overhead_mib, sim::to_real_mib(group.hardware.job_overhead));
    max_node_mib = std::max(max_node_mib, sim::to_real_mib(group.hardware.machine.ram));
  }
  const auto round_up = [](double mib) { return 128 * std::max(1.0, std::ceil(mib / 128)); };
  const double max_mib =
      std::min(round_up(1.25 * (sim::compute_quantile(peaks, 1) + overhead_mib)), max_node_mib);
  std::vector<std::string> requests;
  for (double mib = round_up(0.7 * sim::compute_quantile(peaks, 0.25)); mib < max_mib;) {
    requests.push_back(fmt::format("{:.0f}MiB", mib));
    mib = std::max(mib + 128, round_up(mib * 1.08) - 128);
  }
  requests.push_back(fmt::format("{:.0f}MiB", std::floor(max_mib)));
  return requests;
}

}  // namespace

SearchSpace::SearchSpace(std::vector<io::SweepAxis> get_axes) : axes_(std::move(get_axes)) {
  for (io::SweepAxis& axis : axes_) {
    const bool is_ordered = std::ranges::all_of(
        axis.values, [](const io::Override& value) { return parse_quantity(value).has_value(); });
    if (is_ordered) std::ranges::stable_sort(axis.values, {}, parse_quantity);
    grid_.push_back({static_cast<int>(axis.values.size()), is_ordered});
  }
}

SearchSpace SearchSpace::from_scenario(CandidateEvaluator& evaluator) {
  const io::YamlNode& search = evaluator.get_baseline().scenario.search;
  std::vector<io::SweepAxis> axes = io::read_axes(search, kResolution);
  if (axes.size() > kMaxKeyCount)
    search.throw_error(
        fmt::format("has {} keys, which exceeds the maximum of {}", axes.size(), kMaxKeyCount));
  Candidate largest;
  for (const io::SweepAxis& axis : axes) {
    if (axis.values.size() > kMaxValueCount)
      axis.values.front().throw_error(
          fmt::format("has {} values, which exceeds the maximum of {} in a search; use a larger step",
                      axis.values.size(), kMaxValueCount));
    largest.push_back(axis.values.back());
  }
  for (size_t index = 0; index < axes.size(); ++index) {
    if (is_node_count_key(axes[index].key))
      continue;  // A pool without nodes is skipped by the search, and is not an input error.
    Candidate candidate = largest;
    for (const io::Override& value : axes[index].values) {
      candidate[index] = value;
      evaluator.resolve_candidate(candidate);
    }
  }
  evaluator.compile_candidate(largest);
  return SearchSpace(std::move(axes));
}

SearchSpace SearchSpace::make_default(const CompiledScenario& baseline, const workload::Workload& jobs,
                                      const Summary& summary) {
  std::vector<io::SweepAxis> axes;
  const std::vector<std::string> requests = list_default_requests(baseline, jobs);
  if (!requests.empty())
    axes.push_back(parse_axis(kDefaultRequestKey, fmt::format("[{}]", fmt::join(requests, ", "))));
  bool can_add_cgroup_limit = false, has_unlimited_group = false;
  for (const condor::NodeGroup& group : baseline.built.pool.groups) {
    can_add_cgroup_limit |= group.starter.cgroups != condor::Cgroups::kNone &&
                            group.starter.enforcement < condor::Enforcement::kHard;
    has_unlimited_group |= !io::MemoryHolds(baseline.built.pool.schedd, {&group, 1}).is_limit_enforced();
  }
  if (can_add_cgroup_limit) axes.push_back(parse_axis(kEnforcementKey, "[hard]"));
  if (has_unlimited_group || baseline.scenario.policy.hold_above)
    axes.push_back(parse_axis(kHoldKey, "[1.25, 2]"));
  // A retry matters only if the baseline or one of the keys above holds jobs.
  if (!axes.empty() || summary.holds > 0) axes.push_back(parse_axis(kRetryKey, "[{factor: 2}]"));
  axes.push_back(parse_axis(kOvercommitKey, "{from: 1, to: 2, step: 0.02}"));
  return SearchSpace(std::move(axes));
}

std::optional<size_t> SearchSpace::find_axis(std::string_view key) const {
  const auto found = std::ranges::find(axes_, key, &io::SweepAxis::key);
  return found == axes_.end() ? std::nullopt : std::optional<size_t>(found - axes_.begin());
}

double SearchSpace::get_point_count() const {
  double product = 1;
  for (const GridAxis& axis : grid_) product *= axis.size;
  return product;
}

Candidate SearchSpace::get_candidate(const GridPoint& grid_point) const {
  Candidate candidate;
  for (size_t axis = 0; axis < axes_.size(); ++axis)
    if (grid_point[axis] != kBaselineIndex) candidate.push_back(axes_[axis].values[grid_point[axis]]);
  return candidate;
}

}  // namespace headroom::analysis
