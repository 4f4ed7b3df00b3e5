#include "models/workload/curve_templates.h"

#include <absl/container/flat_hash_map.h>

#include <cmath>

#include "models/workload/random_substream.h"

namespace headroom::workload {
namespace {

// Template resolution, high enough that rounding errors after scaling are negligible.
constexpr double kTemplatePeakKib = 1 << 20, kTemplateLengthMs = 1 << 24;
constexpr size_t kMinWorkloadCurveCount = 5, kMinGroupCurveCount = 3, kMinStepCount = 4;
constexpr int kGridSize = 24, kTemplateRampStepCount = 6;
constexpr size_t kTargetSpikeCurveCount = 1000, kMaxSpikeVariantCount = 64;

// The longest run of each program in scenarios/demo/curves.csv, in percent of its peak.
std::vector<std::vector<double>> get_measured_profiles() {
  return {{10, 37, 50, 78, 84, 88, 94, 100, 5},                                      // compiler
          {29, 63, 67, 67, 72, 72, 88, 100},                                         // linker
          {21, 38, 51, 62, 73, 81, 91, 100},                                         // xz
          {97, 97, 98, 98, 98, 98, 98, 99, 99, 99, 99, 99, 99, 100, 100, 100, 100},  // zstd
          {2, 85, 90, 90, 95, 100, 100, 100},                                        // sort
          {18, 84, 84, 84, 100},                                                     // sqlite
          {14, 63, 90, 100},                                                         // jvm
          {25, 25, 25, 25, 68, 25, 25, 25, 28, 100},                                 // numpy
          {23, 48, 61, 75, 84, 100},                                                 // node
          {22, 79, 82, 89, 100}};                                                    // perl
}

void add_step(Curve::Columns& columns, double time, double height) {
  columns.times.push_back(sim::from_milliseconds(time * kTemplateLengthMs));
  columns.resident.push_back(static_cast<uint32_t>(height * kTemplatePeakKib));
}

// Returns `base` with usage at `factor` times its peak between the fractions `from` and `to` of its length.
Curve make_spiked_curve(const Curve& base, double factor, double from, double to) {
  // The flat curve has a peak of 1 KiB and a length of 1 ms, so it must be scaled up.
  const double scale =
      base.get_peak().to_double() < 1024 ? kTemplatePeakKib / base.get_peak().to_double() : 1;
  const double length_ms = std::max(base.get_length_ms(), kTemplateLengthMs),
               time_scale = length_ms / base.get_length_ms();
  const auto has_own_series = [&](Channel channel, Channel fallback) {
    return &base.get_series(channel) != &base.get_series(fallback);
  };
  Curve::Columns columns;
  const auto add_point = [&](double time_ms, size_t step) {
    const auto get_kib = [&](Channel channel) { return base.get_series(channel)[step] * scale; };
    const bool is_in_spike = time_ms >= from * length_ms && time_ms < to * length_ms;
    const double extra =
        is_in_spike ? base.get_peak().to_double() * scale * factor - get_kib(Channel::kResident) : 0;
    const auto clamp_kib = [](double amount) {
      return static_cast<uint32_t>(std::min(amount, kMaxUsage.to_double()));
    };
    columns.times.push_back(sim::from_milliseconds(time_ms));
    columns.resident.push_back(clamp_kib(get_kib(Channel::kResident) + extra));
    if (has_own_series(Channel::kCharged, Channel::kResident))
      columns.cache.push_back(clamp_kib(get_kib(Channel::kCharged) - get_kib(Channel::kResident)));
    if (has_own_series(Channel::kVirtual, Channel::kCharged))
      columns.virtual_size.push_back(clamp_kib(get_kib(Channel::kVirtual) + extra));
    if (base.has_working_set())
      columns.working_set.push_back(clamp_kib(get_kib(Channel::kWorkingSet) + extra));
  };
  for (size_t step = 0; step < base.get_step_count(); ++step) {
    const double time_ms = base.get_time_ms(step) * time_scale;
    for (const double edge : {from * length_ms, to * length_ms})
      if (step > 0 && edge > base.get_time_ms(step - 1) * time_scale && edge < time_ms)
        add_point(edge, step - 1);
    add_point(time_ms, step);
  }
  return Curve(std::move(columns));
}

// Returns a curve with equally long steps at `heights`.
Curve make_step_curve(std::span<const double> heights) {
  const double peak = *std::ranges::max_element(heights);
  Curve::Columns columns;
  for (size_t i = 0; i <= heights.size(); ++i)
    add_step(columns, static_cast<double>(i) / static_cast<double>(heights.size()),
             heights[std::min(i, heights.size() - 1)] / peak);
  return Curve(std::move(columns));
}

// Whether `curve` has the columns that `headroom record` measures: resident usage and cache.
bool is_cgroup_curve(const Curve& curve) {
  const RangeMaxArray* charged = &curve.get_series(Channel::kCharged);
  return charged != &curve.get_series(Channel::kResident) &&
         charged == &curve.get_series(Channel::kVirtual) && !curve.has_working_set();
}

// A few samples say little about a shape, but a cgroup's curve has few steps only if it is flat.
bool is_usable_template(const Curve& curve) {
  return (curve.get_step_count() >= kMinStepCount || is_cgroup_curve(curve)) && curve.get_length_ms() > 0 &&
         curve.get_peak().count > 0;
}

Curve make_resident_curve(const Curve& curve) {
  Curve::Columns columns;
  for (size_t step = 0; step < curve.get_step_count(); ++step) {
    columns.times.push_back(sim::from_milliseconds(curve.get_time_ms(step)));
    columns.resident.push_back(curve.get_series(Channel::kResident)[step]);
  }
  return Curve(std::move(columns));
}

}  // namespace

CurveTemplates::CurveTemplates(const std::vector<Job>& jobs, Catalog& catalog) {
  const auto workload_curve_count = static_cast<uint32_t>(catalog.curves.size());
  for (uint32_t i = 0; i < workload_curve_count; ++i) {
    if (!is_usable_template(catalog.curves[i])) continue;
    // One program's cache, scaled to the peak of another, could exceed any node's memory.
    const bool drops_cache = is_cgroup_curve(catalog.curves[i]);
    curves_.push_back(drops_cache ? static_cast<uint32_t>(catalog.curves.size()) : i);
    if (drops_cache) catalog.curves.push_back(make_resident_curve(catalog.curves[i]));
  }
  if (!curves_.empty()) group_similar_jobs(jobs, catalog);
  if (curves_.size() >= kMinWorkloadCurveCount) return;
  for (const std::vector<double>& heights : get_measured_profiles()) {
    curves_.push_back(static_cast<uint32_t>(catalog.curves.size()));
    catalog.curves.push_back(make_step_curve(heights));
  }
}

void CurveTemplates::group_similar_jobs(const std::vector<Job>& jobs, const Catalog& catalog) {
  const auto tasks = std::ranges::find(catalog.columns, classad::hash_name(kTaskAttribute), &Column::name);
  absl::flat_hash_map<std::pair<uint32_t, classad::Value>, uint32_t> group_by_key;
  group_by_row_.resize(catalog.get_row_count());
  for (const Job& job : jobs) {
    const classad::Value task =
        tasks == catalog.columns.end() ? classad::Value::make_absent() : tasks->cells[job.row];
    const auto [entry, is_new] = group_by_key.try_emplace({job.owner, task}, curves_by_group_.size());
    if (is_new) curves_by_group_.emplace_back();
    group_by_row_[job.row] = entry->second;
    // The curve of a killed or unfinished job shows only the start of its program.
    const bool is_censored =
        job.row < catalog.censoring.size() && catalog.censoring[job.row] != Censoring::kNone;
    if (!is_censored && is_usable_template(catalog.curves[job.curve]))
      curves_by_group_[entry->second].push_back(job.curve);
  }
}

uint32_t CurveTemplates::assign_curve(const Job& job, const sim::RandomStreams& random) const {
  const bool has_similar_jobs =
      !group_by_row_.empty() && curves_by_group_[group_by_row_[job.row]].size() >= kMinGroupCurveCount;
  const std::vector<uint32_t>& curves = has_similar_jobs ? curves_by_group_[group_by_row_[job.row]] : curves_;
  return curves[draw_index(random, RandomSubstream::kCurveTemplate, curves.size(), job.row)];
}

// Creates one curve per (time, height) grid cell: a ramp to the cell's lower edge, a step across the cell at
// its time, and a ramp to the peak.
KilledJobCurves::KilledJobCurves(Catalog& catalog)
    : first_index_(static_cast<uint32_t>(catalog.curves.size())) {
  if (!std::ranges::contains(catalog.censoring, Censoring::kKilled)) return;
  for (int column = 0; column < kGridSize; ++column) {
    for (int row = 0; row < kGridSize; ++row) {
      const double time = (column + 0.5) / kGridSize, low = 0.99 * row / kGridSize,
                   high = (row + 1.0) / kGridSize;
      Curve::Columns columns;
      for (int step = 0; step < kTemplateRampStepCount; ++step)
        add_step(columns, time * step / kTemplateRampStepCount, low * (step + 1) / kTemplateRampStepCount);
      for (int step = 0; step < kTemplateRampStepCount; ++step)
        add_step(columns, time + (1 - time) * step / kTemplateRampStepCount,
                 high + (1 - high) * step / (kTemplateRampStepCount - 1));
      add_step(columns, 1, 1);
      catalog.curves.emplace_back(std::move(columns));
    }
  }
}

uint32_t KilledJobCurves::find_curve_through(double time, double height) const {
  const auto to_grid_index = [](double fraction) {
    return std::min(static_cast<uint32_t>(fraction * kGridSize), uint32_t{kGridSize - 1});
  };
  return first_index_ + to_grid_index(time) * kGridSize + to_grid_index(height);
}

void add_spikes(std::vector<Job>& jobs, const SpikeOptions& spikes, Catalog& catalog,
                const sim::RandomStreams& random) {
  // Jobs with the same curve and similar runtimes share a spiked curve; the spike's length is accurate to 9%.
  absl::flat_hash_map<std::tuple<uint32_t, int, int>, uint32_t> curve_by_key;
  // With few base curves, each needs several spike positions.
  const size_t variant_count =
      std::clamp<size_t>(kTargetSpikeCurveCount / catalog.curves.size(), 1, kMaxSpikeVariantCount);
  for (Job& job : jobs) {
    const uint64_t entity_id = job.row + (uint64_t{job.copy} << 32);
    const Curve& base = catalog.curves[job.curve];
    if (job.runtime.count() == 0 || base.get_length_ms() == 0 || base.get_peak().count == 0) continue;
    if (draw_uniform(random, RandomSubstream::kHasSpike, entity_id) >= spikes.job_fraction) continue;
    const double length_fraction =
        std::clamp(sim::to_seconds(spikes.length) / sim::to_seconds(job.runtime), 4 / kTemplateLengthMs, 0.5);
    const auto quarter_octaves = static_cast<int>(std::lround(4 * std::log2(length_fraction)));
    const auto variant =
        static_cast<int>(draw_index(random, RandomSubstream::kSpikeVariant, variant_count, entity_id));
    const auto [entry, is_new] =
        curve_by_key.try_emplace({job.curve, quarter_octaves, variant}, catalog.curves.size());
    if (is_new) {
      const double length = std::exp2(quarter_octaves / 4.0),
                   from = draw_uniform(random, RandomSubstream::kSpikePosition, entity_id) * (1 - length);
      catalog.curves.push_back(make_spiked_curve(base, spikes.factor, from, from + length));
    }
    job.curve = entry->second;
    job.peak_kib =
        static_cast<uint32_t>(std::min(std::ceil(job.peak_kib * spikes.factor), kMaxUsage.to_double()));
  }
}

}  // namespace headroom::workload
