#include "analysis/sizing/waste_model.h"

#include <algorithm>

namespace headroom::analysis {

WasteModel::WasteModel(const workload::Workload& workload, sim::Kib overhead, bool fails_at_end)
    : workload_(workload), overhead_(overhead), maxima_(workload.catalog->curves.size()) {
  for (size_t index = workload::kFlatCurve + 1; index < maxima_.size() && !fails_at_end; ++index) {
    const workload::Curve& curve = workload.catalog->curves[index];
    if (curve.get_length_ms() == 0) continue;
    const workload::RangeMaxArray& resident = curve.get_series(workload::Channel::kResident);
    for (size_t step = resident.find_first_above(0, 0); step < resident.size();
         step = resident.find_first_above(step, resident[step])) {
      maxima_[index].values.push_back(resident[step] / curve.get_peak().to_double());
      maxima_[index].times.push_back(curve.get_time_ms(step) / curve.get_length_ms());
    }
  }
}

double WasteModel::get_used_mib_hours(uint32_t job) const {
  const uint32_t index = workload_.jobs[job].curve;
  const workload::Curve& curve = workload_.catalog->curves[index];
  const double mean_fraction =
      maxima_[index].values.empty()
          ? 1
          : curve.get_total_area() / curve.get_length_ms() / curve.get_peak().to_double();
  return mean_fraction * get_peak_mib(job) * get_runtime_hours(job);
}

double WasteModel::get_attempt_hours(uint32_t job, double request_mib) const {
  const RunningMaximum& maximum = maxima_[workload_.jobs[job].curve];
  const auto exceeding = std::ranges::upper_bound(maximum.values, request_mib / get_peak_mib(job));
  return get_runtime_hours(job) *
         (exceeding == maximum.values.end() ? 1 : maximum.times[exceeding - maximum.values.begin()]);
}

WasteModel::Waste WasteModel::compute_waste(uint32_t job, const io::RetrySchedule& ladder) const {
  Waste waste{-get_used_mib_hours(job), 0};
  double request_mib = 1;
  for (size_t step = 0;; ++step, ++waste.retry_count) {
    request_mib = step < ladder.size() ? std::max(ladder[step], 1) : 2 * request_mib;
    waste.mib_hours += request_mib * get_attempt_hours(job, request_mib);
    if (request_mib >= get_peak_mib(job)) return waste;
  }
}

}  // namespace headroom::analysis
