#include "analysis/report/context/binned_time_series.h"

#include <algorithm>

namespace headroom::analysis::report {

void BinnedTimeSeries::double_bin_width() {
  ++shift_;
  for (size_t index = 0; index < kBinCount / 2; ++index) {
    const Bin a = bins_[2 * index], b = bins_[2 * index + 1];
    bins_[index] = {a.delta + b.delta, a.time_weighted_delta + b.time_weighted_delta,
                    a.event_count + b.event_count};
  }
  std::fill(bins_.begin() + kBinCount / 2, bins_.end(), Bin{});
}

void BinnedTimeSeries::add_event(sim::Duration time) {
  extend_to(time);
  ++get_bin(time).event_count;
}

std::vector<double> BinnedTimeSeries::compute_mean_levels(sim::Duration end) const {
  std::vector<double> means;
  double level = 0;
  for (sim::Duration from{}; from < end; from += get_bin_width()) {
    const Bin& bin = bins_[means.size()];
    const auto to = static_cast<double>(std::min(from + get_bin_width(), end).count());
    means.push_back(std::max(0.0, level + (bin.delta * to - bin.time_weighted_delta) / (to - from.count())));
    level += bin.delta;
  }
  return means;
}

std::vector<double> BinnedTimeSeries::get_event_counts(sim::Duration end) const {
  std::vector<double> counts;
  for (sim::Duration from{}; from <= end; from += get_bin_width())
    counts.push_back(bins_[counts.size()].event_count);
  return counts;
}

}  // namespace headroom::analysis::report
