#pragma once

#include <optional>

#include "models/condor/config/node_group.h"
#include "models/condor/state/job_process.h"
#include "models/condor/state/time_interval.h"

namespace headroom::condor {

// The peak values in a starter's report.
struct MemoryUsageSample {
  Kib resident{};
  Kib image{};
};

inline Channel get_resident_channel(const StarterPolicy& policy) {
  return policy.counts_cache ? Channel::kCharged : Channel::kResident;
}
inline Channel get_image_channel(const StarterPolicy& policy) {
  return policy.cgroups == Cgroups::kNone ? Channel::kVirtual : get_resident_channel(policy);
}

// Computes the starter's reports on a running process. Samples are taken lazily, so call sample_through()
// before the process changes speed.
class Sampler {
 public:
  // The possible values of one metric during an interval.
  struct Range {
    Kib low, high;
    bool may_be_missing;
  };

  void start(const JobProcess& process, const StarterPolicy& policy, Kib resident_limit);

  // Takes all samples up to `through`, and the starter's final report if the process has exited.
  void sample_through(Time through);
  void set_resident_at_exit(Kib resident) { resident_at_exit_ = resident; }

  // Sets the swapped or reclaimed memory, which readings from `since` on exclude.
  void set_non_resident(Kib non_resident, Time since);
  Kib get_non_resident() const { return non_resident_; }

  sim::TickSchedule get_report_ticks() const {
    return {process_->get_start_time() + policy_->first_report, policy_->report_interval};
  }
  const std::optional<MemoryUsageSample>& get_last_report() const { return reported_; }

  // Returns nullopt if no report can arrive by the end of `interval`.
  std::optional<Range> get_range(Kib MemoryUsageSample::* metric, const TimeInterval& interval) const;

 private:
  sim::TickSchedule get_snapshot_ticks() const {
    return {process_->get_start_time() + policy_->snapshot_interval, policy_->snapshot_interval};
  }

  void take_samples(Time through);
  void take_final_report();
  void take_reports(Time through);
  Time get_reading_time(Time report) const;
  void take_snapshots(Time through);
  std::optional<Kib> find_sampled_peak(Channel channel, sim::TickSchedule ticks, Time through) const;
  Kib find_max_reading(Kib MemoryUsageSample::* metric, Time through, Kib max_reading) const;

  const JobProcess* process_ = nullptr;
  const StarterPolicy* policy_ = nullptr;

  Time sampled_through_{};
  Time next_report_{};
  size_t step_ = 0;  // Starts at or before `sampled_through_`.
  Kib non_resident_{}, resident_at_exit_{};
  Kib max_image_size_{};
  Kib image_peak_{};  // Over all snapshots, including those not yet reported.
  std::optional<MemoryUsageSample> reported_;
};

}  // namespace headroom::condor
