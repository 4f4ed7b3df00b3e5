#include "models/condor/state/sampler.h"

namespace headroom::condor {
namespace {

constexpr int kMinTicksForPeakSearch = 16;

}  // namespace

void Sampler::start(const JobProcess& process, const StarterPolicy& policy, Kib resident_limit) {
  step_ = 0;
  non_resident_ = resident_at_exit_ = image_peak_ = {};
  reported_.reset();

  process_ = &process;
  policy_ = &policy;

  sampled_through_ = process.get_start_time() - sim::kClockResolution;
  next_report_ = get_report_ticks().first;
  max_image_size_ = policy.image_counts_swap ? Kib::unlimited() : resident_limit;
}

// A cgroup is read at the time of the report. Without one, a report carries the last process snapshot, whose
// timer starts just before the process.
Time Sampler::get_reading_time(Time report) const {
  if (policy_->cgroups != Cgroups::kNone || report < get_snapshot_ticks().first) return report;
  return get_snapshot_ticks().find_at_or_before(report) - sim::kClockResolution;
}

// Returns the maximum over the ticks' range if a tick samples it, which frequent ticks usually do.
std::optional<Kib> Sampler::find_sampled_peak(Channel channel, sim::TickSchedule ticks, Time through) const {
  const size_t first = process_->get_step_at(ticks.first, step_),
               last = process_->get_step_at(ticks.find_at_or_before(through), first);
  const workload::RangeMaxArray& series = process_->get_curve().get_series(channel);
  const uint32_t maximum = series.get_max(first, last);
  const size_t peak_step = maximum == 0 ? first : series.find_first_above(first, maximum - 1);
  if (ticks.find_at_or_after(process_->get_step_time(peak_step)) >= process_->get_step_time(peak_step + 1))
    return std::nullopt;
  return process_->get_usage(channel, peak_step);
}

// Covers the ticks not yet sampled. It alternately skips to the next step that exceeds `max_reading` and to
// the next tick, which is fast whether steps or ticks are more numerous.
Kib Sampler::find_max_reading(Kib MemoryUsageSample::* metric, Time through, Kib max_reading) const {
  const bool is_image = metric == &MemoryUsageSample::image,
             uses_snapshots = !is_image && policy_->cgroups == Cgroups::kNone;
  const Channel channel = is_image ? get_image_channel(*policy_) : get_resident_channel(*policy_);
  const sim::TickSchedule ticks = is_image ? get_snapshot_ticks() : get_report_ticks();
  // A full node rarely swaps a job before its peak, so ImageSize omits only what the job's own limit swaps
  // out, except where ImageSize is the cgroup's total charge.
  const Kib non_resident = is_image && !policy_->counts_cache ? Kib{} : non_resident_;
  const Time first_tick = ticks.find_at_or_after(sampled_through_ + sim::kClockResolution);
  if (!uses_snapshots && first_tick + kMinTicksForPeakSearch * ticks.period <= through)
    if (const auto peak = find_sampled_peak(channel, {first_tick, ticks.period}, through))
      return std::max(max_reading, *peak - non_resident);
  size_t step = uses_snapshots ? 0 : step_;
  for (Time tick = first_tick; tick <= through;) {
    step = process_->get_step_at(uses_snapshots ? get_reading_time(tick) : tick, step);
    max_reading = std::max(max_reading, process_->get_usage(channel, step) - non_resident);
    if (tick + ticks.period > through) break;
    const Time next_rise = process_->get_step_time(
        process_->find_step_near_limit(channel, step + 1, max_reading + non_resident));
    if (next_rise > through) break;
    tick = ticks.find_at_or_after(std::max(next_rise, tick + ticks.period));
  }
  return max_reading;
}

void Sampler::take_snapshots(Time through) {
  image_peak_ = std::min(max_image_size_, find_max_reading(&MemoryUsageSample::image, through, image_peak_));
}

void Sampler::take_reports(Time through) {
  const Time last = get_report_ticks().find_at_or_before(through);
  if (last <= sampled_through_ || last < get_report_ticks().first) return;
  take_snapshots(last);
  const Kib resident =
      find_max_reading(&MemoryUsageSample::resident, last, reported_.value_or(MemoryUsageSample{}).resident);
  reported_ = {resident, std::max(image_peak_, resident)};
  sampled_through_ = last;
  next_report_ = last + policy_->report_interval;
}

void Sampler::sample_through(Time through) {
  if (through > sampled_through_) take_samples(through);
  if (process_->get_exit_time() != sim::kNever) take_final_report();
}

void Sampler::take_samples(Time through) {
  take_reports(through);
  take_snapshots(through);
  sampled_through_ = through;
  step_ = process_->get_step_at(through, step_);
}

void Sampler::set_non_resident(Kib non_resident, Time since) {
  if (since > next_report_ || policy_->counts_cache) sample_through(since - sim::kClockResolution);
  non_resident_ = non_resident;
}

// A cgroup is empty after the exit. Without one, the report carries the last process snapshot.
void Sampler::take_final_report() {
  Kib resident = std::max(reported_.value_or(MemoryUsageSample{}).resident, resident_at_exit_);
  if (policy_->cgroups == Cgroups::kNone && process_->get_exit_time() >= get_snapshot_ticks().first)
    resident = std::max(
        resident, process_->get_usage(Channel::kResident,
                                      process_->get_step_at(get_reading_time(process_->get_exit_time()))) -
                      non_resident_);
  reported_ = {resident, std::max(image_peak_, resident)};
}

std::optional<Sampler::Range> Sampler::get_range(Kib MemoryUsageSample::* metric,
                                                 const TimeInterval& interval) const {
  const bool has_report = reported_.has_value();
  const Kib low = reported_.value_or(MemoryUsageSample{}).*metric;
  const bool is_image = metric == &MemoryUsageSample::image;
  const Channel channel = is_image ? get_image_channel(*policy_) : get_resident_channel(*policy_);
  if (!interval.is_exact && interval.to >= std::min(process_->get_end_time(), process_->get_exit_time()))
    return Range{low, process_->get_peak(channel), !has_report};

  const Time last_report = get_report_ticks().find_at_or_before(interval.to);
  if (interval.is_exact || interval.to <= sampled_through_ || last_report < get_report_ticks().first)
    return has_report ? std::optional(Range{low, low, false}) : std::nullopt;
  Kib high = low;
  if (last_report > sampled_through_) {
    Time first =
        get_reading_time(get_report_ticks().find_at_or_after(sampled_through_ + sim::kClockResolution));
    if (is_image) first = std::min(first, sampled_through_);
    high = std::max(
        {high, is_image ? image_peak_ : Kib{}, process_->get_max_usage_between(channel, first, last_report)});
  }
  return Range{low, high, !has_report && interval.from <= get_report_ticks().first};
}

}  // namespace headroom::condor
