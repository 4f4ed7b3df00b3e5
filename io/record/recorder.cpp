#include "io/record/recorder.h"

#include <fcntl.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <system_error>

namespace headroom::io::record {
namespace {

// Bounds the time that is lost from unchanged jobs when the recorder is killed.
constexpr int64_t kHeartbeatPollCount = 10;

// Blocks SIGINT and SIGTERM for its lifetime, so that they arrive only between polls.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, &previous_mask_);
  }
  StopSignals(const StopSignals&) = delete;
  ~StopSignals() { pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr); }

  // Returns whether a signal arrived within `timeout`.
  bool wait_for(std::chrono::milliseconds timeout) const {
    const timespec time{timeout.count() / 1000, timeout.count() % 1000 * 1'000'000};
    return sigtimedwait(&signals_, nullptr, &time) > 0;
  }

 private:
  sigset_t signals_{}, previous_mask_{};
};

}  // namespace

Recorder::Recorder(const std::filesystem::path& cgroup_root, const std::filesystem::path& output_directory,
                   std::string node, int64_t start_ms)
    : scanner_(cgroup_root),
      writer_(output_directory, std::move(node), start_ms),
      previous_time_ms_(start_ms) {}

void Recorder::poll(int64_t time_ms, bool is_last) {
  update_monitors(time_ms);
  for (auto& [inode, monitor] : monitors_) monitor.poll({poll_count_, time_ms, previous_time_ms_});
  const bool is_heartbeat_due = is_last || poll_count_ - last_write_index_ >= kHeartbeatPollCount;
  if (is_heartbeat_due && !monitors_.empty() && !writer_.has_pending_rows()) writer_.add_heartbeat(time_ms);
  if (writer_.has_pending_rows()) last_write_index_ = poll_count_;
  writer_.flush();
  previous_time_ms_ = time_ms;
  ++poll_count_;
}

void Recorder::update_monitors(int64_t time_ms) {
  std::map<ino_t, CgroupMonitor> previous_monitors = std::exchange(monitors_, {});
  for (const CgroupEntry& entry : scanner_.find_job_cgroups()) {
    if (monitors_.insert(previous_monitors.extract(entry.inode)).inserted) continue;
    FileDescriptor directory = open_directory(AT_FDCWD, entry.path.c_str());
    if (directory.is_valid()) {
      monitors_.try_emplace(entry.inode, entry, std::move(directory), writer_, counts_);
    } else if (errno != ENOENT && errno != ENODEV) {
      throw std::system_error(errno, std::generic_category(), "cannot open the cgroup " + entry.path);
    }
  }
  for (auto& [inode, monitor] : previous_monitors) monitor.end_job(time_ms);
}

void Recorder::poll_periodically(sim::Duration interval, sim::Duration duration) {
  using std::chrono::milliseconds;
  const StopSignals stop_signals;
  // The steady clock keeps the rows in order if the system's time is set.
  const int64_t start_ms = previous_time_ms_;
  const auto get_elapsed = [start = std::chrono::steady_clock::now()] {
    return std::chrono::floor<milliseconds>(std::chrono::steady_clock::now() - start);
  };
  for (bool is_last = false; !is_last;) {
    poll(start_ms + get_elapsed().count());
    const milliseconds elapsed = get_elapsed();
    const auto next_poll =
        std::chrono::ceil<milliseconds>(std::min((elapsed / interval + 1) * interval, duration));
    is_last =
        stop_signals.wait_for(std::max(next_poll - elapsed, milliseconds(0))) || get_elapsed() >= duration;
  }
  poll(start_ms + get_elapsed().count(), true);
}

}  // namespace headroom::io::record
