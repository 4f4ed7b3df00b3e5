#include "io/trace/merge.h"

#include <algorithm>

#include "models/condor/config/central_config.h"

namespace headroom::io::trace {
namespace {

constexpr double kZoneStepS = 900;
constexpr double kMaxClockOffsetS = 40 * 3600;  // Any time zone, and a leap day in a log without years.
constexpr double kMaxSubmitLagS = 60;           // From QDate to the event in the log.

void fill_if_missing(double& value, double other) { value = value_or(value, other); }
void fill_if_missing(std::string_view& text, std::string_view other) { text = text.empty() ? other : text; }

void merge_request(MemoryRequest& target, MemoryRequest other) {
  const double last = std::fmax(target.last_mib, other.last_mib);
  const bool is_default = target.is_default || other.is_default;
  const int max_raise_count = std::max(target.last_raise_count, other.last_raise_count);
  if (has_value(other.mib) && (!has_value(target.mib) || other.raise_count < target.raise_count))
    std::swap(target, other);
  if (other.raise_count <= target.raise_count || !has_value(other.mib)) {
    fill_if_missing(target.stopped_slot_mib, other.stopped_slot_mib);
    fill_if_missing(target.stopped_request_mib, other.stopped_request_mib);
  }
  target.last_mib = last;
  target.last_raise_count = max_raise_count;
  target.is_default = is_default;
}

void merge_peak(JobRecord& target, const JobRecord& other) {
  if (!has_value(other.peak_mib)) return;
  const bool exact_is_stale =
      (target.is_peak_rounded ? other : target).status != RecordedJobStatus::kFinished;
  if (!has_value(target.peak_mib) || (target.is_peak_rounded && !other.is_peak_rounded && !exact_is_stale)) {
    target.peak_mib = other.peak_mib;
    target.is_peak_rounded = other.is_peak_rounded;
  } else if (target.is_peak_rounded == other.is_peak_rounded || exact_is_stale) {
    const double peak = select_peak_mib(target.peak_mib, other.peak_mib);
    if (peak != target.peak_mib) target.is_peak_rounded = other.is_peak_rounded;
    target.peak_mib = peak;
  }
}

}  // namespace

std::optional<double> match_duplicate(const JobRecord& earlier, const JobRecord& later) {
  const bool same_clock = earlier.clock == later.clock;
  if (same_clock && !earlier.schedd.empty() && !later.schedd.empty() && earlier.schedd != later.schedd)
    return std::nullopt;
  const double gap = later.submit_s - earlier.submit_s;
  if (!has_value(gap)) return later.from_htcondor ? std::optional(0.0) : std::nullopt;
  const bool has_local_clock = earlier.clock == ClockType::kLocal || later.clock == ClockType::kLocal;
  const double offset = has_local_clock ? std::round(gap / kZoneStepS) * kZoneStepS : 0;
  if (std::abs(offset) > kMaxClockOffsetS || std::abs(gap - offset) > kMaxSubmitLagS) return std::nullopt;
  return offset;
}

void shift_times(JobRecord& record, double seconds) {
  for (double* time : {&record.submit_s, &record.first_start_s, &record.end_s}) *time += seconds;
}

void merge_records(JobRecord& target, JobRecord other) {
  merge_request(target.request, other.request);
  merge_peak(target, other);
  for (const auto field : {&MemorySamples::resident_mib, &MemorySamples::image_mib, &MemorySamples::slot_mib,
                           &MemorySamples::interval_s, &MemorySamples::sustained_mib})
    target.samples.*field = std::fmax(target.samples.*field, other.samples.*field);
  if (target.status != RecordedJobStatus::kFinished || !has_value(target.runtime_s))
    target.runtime_s = other.status == RecordedJobStatus::kFinished
                           ? value_or(other.runtime_s, target.runtime_s)
                           : std::fmax(target.runtime_s, other.runtime_s);
  if (other.curve >= 0 && (target.curve < 0 || other.status > target.status)) target.curve = other.curve;
  if (!other.node.empty() && (target.node.empty() || other.status > target.status)) target.node = other.node;
  target.status = std::max(target.status, other.status);

  fill_if_missing(target.owner, other.owner);
  fill_if_missing(target.group, other.group);
  fill_if_missing(target.task, other.task);
  fill_if_missing(target.executable, other.executable);
  if (other.commands.size() > target.commands.size()) target.commands = other.commands;
  if (other.attributes.size() > target.attributes.size()) target.attributes = std::move(other.attributes);
  // The offset of a local clock is unknown unless both records have a submit time.
  if (target.clock == other.clock || has_value(target.submit_s + other.submit_s)) {
    fill_if_missing(target.submit_s, other.submit_s);
    target.first_start_s = std::fmin(target.first_start_s, other.first_start_s);
    target.end_s = std::fmax(target.end_s, other.end_s);
  }
  target.busy_s = std::fmax(target.busy_s, other.busy_s);
  target.release_delay_s = std::fmin(target.release_delay_s, other.release_delay_s);
  if (target.cpus == 0) target.cpus = other.cpus;
  for (const auto flag : {&JobRecord::has_hold_data, &JobRecord::held, &JobRecord::has_cgroup_kill,
                          &JobRecord::exceeded_slot, &JobRecord::has_slot_size, &JobRecord::has_release_rule})
    target.*flag = target.*flag || other.*flag;
}

double apply_schedd_rounding(double mib) {
  return mib > 0 && mib < 1e12
             ? sim::to_real_mib(condor::Rounding{.percent = 25}.round_up(sim::mib_to_kib(mib)))
             : mib;
}

double select_peak_mib(double a, double b) {
  const double low = std::fmin(a, b), high = std::fmax(a, b);
  if (!(low < high)) return high;
  const double rounded = apply_schedd_rounding(low);
  return high == rounded || high == std::ceil(rounded) ? low : high;
}

}  // namespace headroom::io::trace
