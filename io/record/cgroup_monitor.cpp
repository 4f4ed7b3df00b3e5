#include "io/record/cgroup_monitor.h"

#include <algorithm>

namespace headroom::io::record {
namespace {

// Smaller changes, relative to the last row, are not stored.
constexpr double kUsageTolerance = 0.005, kCacheTolerance = 0.05;
constexpr int64_t kMaxBackoffExponent = 6;

bool has_changed(const MemorySample& written, const MemorySample& sample) {
  const int64_t usage_change_kib = std::abs(sample.anon_kib - written.anon_kib) +
                                   std::abs(sample.shmem_kib - written.shmem_kib) +
                                   std::abs(sample.swap_kib - written.swap_kib);
  const auto usage_kib = static_cast<double>(written.get_usage_kib());
  return static_cast<double>(usage_change_kib) > kUsageTolerance * usage_kib ||
         static_cast<double>(std::abs(sample.cache_kib - written.cache_kib)) >
             std::max(kUsageTolerance * usage_kib, kCacheTolerance * static_cast<double>(written.cache_kib));
}

}  // namespace

CgroupMonitor::CgroupMonitor(const CgroupEntry& entry, FileDescriptor directory, RecordingWriter& writer,
                             RecordedJobCounts& counts)
    : name_(entry.path.substr(entry.path.rfind('/') + 1)),
      inode_(entry.inode),
      directory_(std::move(directory)),
      writer_(writer),
      counts_(counts) {}

void CgroupMonitor::poll(const PollTime& time) {
  predates_recorder_ |= time.index == 0;
  const std::optional<MemorySample> sample = read_memory_sample(directory_.get());
  if (!sample) return;
  // The peak so far of an older cgroup has an unknown time and an unknown amount of cache.
  const bool is_attaching = predates_recorder_ && !has_sample_;
  has_sample_ = true;
  // Every process has anonymous memory, whereas cache and shared memory can outlive a job.
  const bool has_processes = sample->anon_kib + sample->swap_kib > 0;
  std::optional<JobIdentity> identity = has_processes ? find_new_identity(time.index) : std::nullopt;
  if (identity && !identity_.global_id.empty()) end_job(time.time_ms);
  if (identity) {
    identity_ = std::move(*identity);
    ++counts_.identified;
  }

  const std::optional<int64_t> spike_kib = is_attaching ? std::nullopt : infer_spike_kib(previous_, *sample);
  const MemorySample spike{.anon_kib = spike_kib.value_or(0), .cache_kib = sample->cache_kib};
  const int64_t spike_time_ms = (time.previous_time_ms + time.time_ms) / 2;
  const bool is_starting = has_processes && !is_running_;
  if (is_starting) {
    is_running_ = true;
    ++counts_.total;
    writer_.add_identified_sample(is_attaching ? Event::kAttach : Event::kStart,
                                  spike_kib ? spike_time_ms : time.time_ms, inode_,
                                  spike_kib ? spike : *sample, name_, identity_);
    written_ = spike_kib ? spike : *sample;
  } else if (is_running_ && spike_kib) {
    writer_.add_sample(Event::kSpike, spike_time_ms, inode_, spike);
    written_ = spike;
  }

  if (!has_processes) {
    end_job(time.time_ms);
  } else if (identity && !is_starting) {
    writer_.add_identified_sample(Event::kIdentify, time.time_ms, inode_, *sample, name_, identity_);
    written_ = *sample;
  } else if (has_changed(written_, *sample)) {
    writer_.add_sample(Event::kSample, time.time_ms, inode_, *sample);
    written_ = *sample;
  }
  previous_ = *sample;
}

void CgroupMonitor::end_job(int64_t time_ms) {
  if (!std::exchange(is_running_, false)) return;
  writer_.add_sample(Event::kEnd, time_ms, inode_, previous_);
  identity_ = {};
  next_lookup_index_ = failed_lookup_count_ = 0;
}

// Returns the job's identity if it differs from `identity_`.
std::optional<JobIdentity> CgroupMonitor::find_new_identity(int64_t poll_index) {
  if (poll_index < next_lookup_index_ ||
      (identity_.process_id != 0 && is_process_alive(identity_.process_id)))
    return std::nullopt;
  std::optional<JobIdentity> identity = find_job_identity(directory_.get());
  if (!identity) {
    next_lookup_index_ = poll_index + (int64_t{1} << std::min(failed_lookup_count_++, kMaxBackoffExponent));
    return std::nullopt;
  }
  failed_lookup_count_ = 0;
  identity_.process_id = identity->process_id;
  return identity->global_id == identity_.global_id ? std::nullopt : identity;
}

}  // namespace headroom::io::record
