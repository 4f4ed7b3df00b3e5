#include "models/workload/stress.h"

#include <absl/container/flat_hash_map.h>

#include "models/workload/random_substream.h"

namespace headroom::workload {
namespace {

constexpr int kLevelCount = 256, kLeakCurveStepCount = 128;
constexpr uint32_t kKibPerLevel = 1 << 14;
constexpr double kSurgeCurveLengthMs = 1 << 24;
constexpr sim::Duration kLeakDuration = std::chrono::hours(2);

uint32_t scale_peak(uint32_t peak_kib, double factor) {
  return static_cast<uint32_t>(std::min(std::ceil(peak_kib * factor), kMaxUsage.to_double()));
}

// Returns a curve at `level` / kLevelCount of its peak, and at its peak for the last `surge_fraction`.
Curve make_surge_curve(int level, double surge_fraction) {
  return Curve({{sim::Duration{0}, sim::from_milliseconds((1 - surge_fraction) * kSurgeCurveLengthMs),
                 sim::from_milliseconds(kSurgeCurveLengthMs)},
                {level * kKibPerLevel, kLevelCount * kKibPerLevel, kLevelCount * kKibPerLevel}});
}

Curve make_leak_curve() {
  Curve::Columns columns;
  for (int step = 0; step <= kLeakCurveStepCount; ++step) {
    columns.times.push_back(kLeakDuration * step / kLeakCurveStepCount);
    columns.resident.push_back(std::min(step + 1, kLeakCurveStepCount) * kKibPerLevel);
  }
  return Curve(std::move(columns));
}

}  // namespace

void assign_unfavourable_curves(std::vector<Job>& jobs, Catalog& catalog) {
  absl::flat_hash_map<std::pair<int, int>, uint32_t> curve_by_key;
  for (Job& job : jobs) {
    if (job.curve != kFlatCurve || job.row >= catalog.recorded.size() || job.peak_kib == 0) continue;
    const RecordedOutcome& recorded = catalog.recorded[job.row];
    const double runtime_s = std::max(sim::to_seconds(job.runtime), 1.0);
    // After the last sample, usage may have grown at its mean rate for one more interval.
    if (recorded.sample_interval_s > 0) {
      const uint32_t grown_kib =
          scale_peak(job.peak_kib, 1 + std::min(1.0, recorded.sample_interval_s / runtime_s));
      const int64_t limit_kib = job.request_mib > 0 ? int64_t{job.request_mib} * 1024 : 0;
      // A job that stayed within its request is not pushed over it.
      job.peak_kib = static_cast<uint32_t>(limit_kib >= job.peak_kib ? std::min<int64_t>(grown_kib, limit_kib)
                                                                     : grown_kib);
    }
    if (!(recorded.sustained_mib > 0) || runtime_s <= kSustainedIntervalS) continue;
    // Both are rounded up. The surge comes last, where a kill loses the most work.
    const auto level = static_cast<int>(
        std::ceil(kLevelCount * std::min(1.0, recorded.sustained_mib * 1024.0 / job.peak_kib)));
    const auto quarter_octaves = static_cast<int>(std::ceil(4 * std::log2(kSustainedIntervalS / runtime_s)));
    if (level == kLevelCount || quarter_octaves == 0) continue;
    const auto [entry, is_new] = curve_by_key.try_emplace({level, quarter_octaves}, catalog.curves.size());
    if (is_new) catalog.curves.push_back(make_surge_curve(level, std::exp2(quarter_octaves / 4.0)));
    job.curve = entry->second;
  }
}

void apply_drift(std::vector<Job>& jobs, const DriftOptions& drift, Catalog& catalog,
                 const sim::RandomStreams& random) {
  const auto leak_curve = static_cast<uint32_t>(catalog.curves.size());
  catalog.curves.push_back(make_leak_curve());
  for (Job& job : jobs) {
    job.peak_kib = scale_peak(job.peak_kib, drift.memory_factor);
    if (draw_uniform(random, RandomSubstream::kLeak, job.row + (uint64_t{job.copy} << 32)) >=
        drift.leak_fraction)
      continue;
    job.curve = leak_curve;
    job.runtime = kLeakDuration;
    job.peak_kib = drift.leak_peak_kib;
  }
}

}  // namespace headroom::workload
