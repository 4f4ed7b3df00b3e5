#include "analysis/backtest/busy_time_curve.h"

#include <algorithm>
#include <cmath>

namespace headroom::analysis {
namespace {

constexpr size_t kBinCount = 4096;

}  // namespace

BusyTimeCurve::BusyTimeCurve(double horizon_s)
    : bin_width_s_(std::max(horizon_s, 1.0) / kBinCount), bins_(kBinCount) {}

void BusyTimeCurve::add_interval(double start_s, double end_s, double core_count) {
  add_step(start_s, core_count);
  add_step(end_s, -core_count);
  total_core_seconds_ += (end_s - start_s) * core_count;
}

void BusyTimeCurve::add_step(double time_s, double core_count_change) {
  const double position = std::max(time_s, 0.0) / bin_width_s_;
  if (position >= kBinCount) return;
  const auto index = static_cast<size_t>(position);
  bins_[index].core_count_change += core_count_change;
  bins_[index].core_seconds += core_count_change * (static_cast<double>(index + 1) - position) * bin_width_s_;
}

void BusyTimeCurve::accumulate() {
  double core_count = 0, core_seconds = 0;
  for (Bin& bin : bins_) {
    bin.core_seconds = core_seconds += std::max(core_count * bin_width_s_ + bin.core_seconds, 0.0);
    core_count += bin.core_count_change;
  }
}

double BusyTimeCurve::get_core_seconds(double time_s) const {
  const double position = time_s / bin_width_s_;
  if (position >= kBinCount) return bins_.back().core_seconds;
  const auto index = static_cast<size_t>(position);
  return std::lerp(index > 0 ? bins_[index - 1].core_seconds : 0, bins_[index].core_seconds,
                   position - std::floor(position));
}

double BusyTimeCurve::find_time_s(double core_seconds) const {
  const auto bin = std::ranges::lower_bound(bins_, core_seconds, {}, &Bin::core_seconds);
  return static_cast<double>(std::min<size_t>(bin - bins_.begin() + 1, kBinCount)) * bin_width_s_;
}

}  // namespace headroom::analysis
