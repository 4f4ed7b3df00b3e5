#pragma once

#include "io/file/line_reader.h"
#include "io/text/dates.h"
#include "io/trace/readers/hold_reason.h"
#include "io/trace/readers/raw_ad.h"
#include "io/trace/trace.h"

namespace headroom::io::trace {

// One entry of a job event log, from text, JSON or XML.
struct Event {
  // clang-format off
  enum Type {
    kSubmit = 0, kExecute = 1, kEvicted = 4, kTerminated = 5, kSize = 6, kShadowException = 7, kAborted = 9,
    kSuspended = 10, kResumed = 11, kHeld = 12, kReleased = 13, kReconnectFailed = 24, kInformation = 28,
    kTransfer = 40,
  };
  // clang-format on

  int type = -1;
  int64_t cluster = -1, proc = -1;
  double time_s = kUnknown;
  std::string text;  // The submit host, the reason, or the owner.
  double code = kUnknown, subcode = kUnknown, signal = kUnknown;
  double resident_mib = kUnknown, usage_mib = kUnknown;
  double request_mib = kUnknown, slot_mib = kUnknown, cpus = kUnknown;
  double busy_s = kUnknown;
  bool starts_input = false;
  bool requeued = false;  // Logged as an eviction, though the program exited.
};

// Tracks the state of each job across its events, which may span several files.
class EventLogReader {
 public:
  explicit EventLogReader(Trace& trace) : trace_(trace), timestamp_parser_(trace.latest_unix_s) {}

  void read_text(LineReader& lines);
  void add_ad(const RawAd& ad);

  // Adds the jobs that have no terminal event.
  void close_open_jobs();

 private:
  struct JobState {
    JobRecord record;
    double now_s = kUnknown;
    double input_start_s = kUnknown, start_s = kUnknown;  // Of the current attempt.
    double suspended_at_s = kUnknown, suspended_s = 0, last_attempt_s = kUnknown;
    double completed_run_s = kUnknown;  // Of the last attempt that exited by itself.
    double held_at_s = kUnknown, slot_mib = kUnknown, sampled_mib = kUnknown;
    int stop_count = 0;
    bool stopped = false;                            // The last attempt was stopped for memory.
    std::vector<std::pair<double, double>> samples;  // Seconds into an attempt, and MiB.
  };

  void add_event(const Event& event);
  void apply_event(JobState& job, const Event& event);
  void close_job(JobState& job);
  static void start_attempt(JobState& job, const Event& event);
  static void end_attempt(JobState& job);
  static void on_exit(JobState& job, const Event& event);
  static void add_sample(JobState& job, double mib);
  static void read_resources(JobState& job, const Event& event);
  static void on_memory_stop(JobState& job, const HoldReason& cause);

  Trace& trace_;
  LogTimestampParser timestamp_parser_;
  std::map<std::pair<int64_t, int64_t>, JobState> open_jobs_;
};

}  // namespace headroom::io::trace
