#pragma once

#include <chrono>
#include <cstdint>

namespace headroom::sim {

using Duration = std::chrono::duration<int64_t, std::milli>;
using Time = Duration;  // Offset from time 0 of the workload.

constexpr Duration kClockResolution{1};
constexpr Time kNever{int64_t{1} << 60};

constexpr double to_seconds(Duration duration) { return static_cast<double>(duration.count()) / 1e3; }
constexpr double to_hours(Duration duration) { return static_cast<double>(duration.count()) / 3.6e6; }
constexpr int64_t to_whole_seconds(Duration duration) { return duration.count() / 1000; }

constexpr Duration from_milliseconds(double duration) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): durations are non-negative; llround is not inlined.
  return Duration{static_cast<int64_t>(duration + 0.5)};
}
constexpr Duration from_seconds(double duration) { return from_milliseconds(duration * 1e3); }

// The ticks of a periodic timer: first, first + period, ...
struct TickSchedule {
  Time first{};
  Duration period{1};

  constexpr Time find_at_or_after(Time time) const {
    return time <= first ? first : first + (time - first + period - kClockResolution) / period * period;
  }
  // Returns a time before `first` if `time` precedes the first tick.
  constexpr Time find_at_or_before(Time time) const {
    return time < first ? first - period : first + (time - first) / period * period;
  }
};

}  // namespace headroom::sim
