#include "models/workload/curve.h"

#include <algorithm>
#include <utility>

#include "sim/assert.h"

namespace headroom::workload {

Curve::Curve(Columns columns) {
  HEADROOM_ASSERT(!columns.times.empty() && std::ranges::is_sorted(columns.times));
  const size_t step_count = columns.times.size();
  const std::vector<uint32_t>& resident = columns.resident;
  for (size_t i = 0; i < step_count; ++i) {
    times_.push_back(static_cast<double>((columns.times[i] - columns.times[0]).count()));
    if (i > 0) total_area_ += resident[i - 1] * (times_[i] - times_[i - 1]);
    areas_.push_back(total_area_);
  }
  length_ms_ = times_.back();
  if (length_ms_ > 0) steps_per_ms_ = static_cast<double>(step_count - 1) / length_ms_;
  step_count_ = static_cast<uint32_t>(step_count);
  const auto is_uneven = [&](double earlier, double later) { return later - earlier != times_[1]; };
  if (length_ms_ > 0 && std::ranges::adjacent_find(times_, is_uneven) == times_.end())
    period_ms_ = std::exchange(times_, {})[1];
  resident_ = RangeMaxArray(resident);

  if (!columns.cache.empty()) {
    std::vector<uint32_t> charged(step_count);
    for (size_t i = 0; i < step_count; ++i)
      charged[i] = static_cast<uint32_t>(std::min(kMaxUsage.count, int64_t{resident[i]} + columns.cache[i]));
    add_channel(Channel::kCharged, std::move(charged));
  }
  series_indexes_[static_cast<size_t>(Channel::kVirtual)] =
      series_indexes_[static_cast<size_t>(Channel::kCharged)];
  if (!columns.virtual_size.empty()) {
    std::vector<uint32_t> data(step_count);
    for (size_t i = 0; i < step_count; ++i) {
      uint32_t& size = columns.virtual_size[i];
      size = std::max(size, resident[i]);
      // Cached files are assumed to be mapped, and file mappings are not part of the data segment.
      data[i] = std::max(resident[i], size - std::min(size, columns.cache.empty() ? 0 : columns.cache[i]));
    }
    add_channel(Channel::kData, std::move(data));
    add_channel(Channel::kVirtual, std::move(columns.virtual_size));
  }
  if (!columns.working_set.empty()) add_channel(Channel::kWorkingSet, std::move(columns.working_set));
}

Curve Curve::make_flat() { return Curve({{sim::Duration{0}, sim::Duration{1}}, {1, 1}}); }

void Curve::add_channel(Channel channel, std::vector<uint32_t> values) {
  only_resident_ = false;
  other_series_.emplace_back(std::move(values));
  series_indexes_[static_cast<size_t>(channel)] = static_cast<uint8_t>(other_series_.size());
}

size_t Curve::search_step(double position_ms) const {
  if (period_ms_ > 0)
    return std::min<size_t>(static_cast<int64_t>(position_ms) / static_cast<int64_t>(period_ms_),
                            step_count_ - 1);
  return std::ranges::upper_bound(times_, position_ms) - times_.begin() - 1;
}

}  // namespace headroom::workload
