#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <queue>
#include <vector>

#include "sim/clock.h"

namespace headroom::sim {

// Events run in order of time, then phase, then subject. The order of scheduling has no effect, so a run that
// skips idle timers orders the remaining events exactly as one that does not.
struct Event {
  Time time;
  uint32_t phase;
  uint32_t subject;
};

// A timing wheel. Events are stored unsorted in buckets of about four minutes, so the cost of an event does
// not depend on their number, and those of the current bucket are known early enough to prefetch their
// subjects.
class EventQueue {
 public:
  Time now() const { return now_; }

  // Events cannot be cancelled: the subject stores its due time and ignores other events.
  void schedule(Event event) {
    extend_horizon(event.time);
    schedule_in_background(event);
  }

  // Schedules an event that runs only if it is within the horizon.
  void schedule_in_background(Event event);

  // Lets background events run up to `time`.
  void extend_horizon(Time time) { horizon_ = std::max(horizon_, time); }
  Time get_horizon() const { return horizon_; }

  // Advances the clock to the next event, unless that is later than `limit`.
  [[gnu::always_inline]] std::optional<Event> pop_next(Time limit) {
    if (next_index_ == sorted_keys_.size() && current_bucket_heap_.empty() && !advance_to_next_bucket())
      return std::nullopt;
    const bool is_from_heap =
        next_index_ == sorted_keys_.size() ||
        (!current_bucket_heap_.empty() && current_bucket_heap_.top() < sorted_keys_[next_index_]);
    const Event event = decode_event(is_from_heap ? current_bucket_heap_.top() : sorted_keys_[next_index_]);
    if (event.time > std::min(limit, horizon_)) return std::nullopt;
    if (is_from_heap) {
      current_bucket_heap_.pop();
    } else {
      ++next_index_;
    }
    last_order_ = std::max(event.time == now_ ? last_order_ : -1, get_order(event.phase, event.subject));
    now_ = event.time;
    return event;
  }

  // Returns each event once per stage, shortly before it runs, except those scheduled into the current
  // bucket. Stage 0 is the nearest.
  static constexpr size_t kPrefetchStageCount = 3, kEventsPerStage = 2;
  std::optional<Event> peek_for_prefetch(size_t stage) {
    size_t& cursor = prefetch_cursors_[stage];
    if (cursor >= std::min(next_index_ + (stage + 1) * kEventsPerStage, sorted_keys_.size()))
      return std::nullopt;
    return decode_event(sorted_keys_[cursor++]);
  }

  // Sets the clock to `time`, and treats all events at that time as already run.
  void stop_at(Time time) {
    now_ = time;
    last_order_ = INT64_MAX;
  }
  void start_at(Time time) { now_ = time; }

  // The earliest time at which an event of this phase and subject can still run in order.
  Time get_earliest_run_time(uint32_t phase, uint32_t subject) const {
    return get_order(phase, subject) <= last_order_ ? now_ + kClockResolution : now_;
  }

 private:
  using Key = int64_t;  // Milliseconds into the bucket, then phase and subject.
  template <class T>
  using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

  static constexpr int kOrderBits = 36, kBucketBits = 18;
  static constexpr int64_t kBucketCount = 1024;

  static Key get_order(uint32_t phase, uint32_t subject) { return Key{phase} << 32 | subject; }
  Event decode_event(Key key) const {
    return {Time{(current_bucket_ << kBucketBits) + (key >> kOrderBits)},
            static_cast<uint32_t>(key >> 32 & 15), static_cast<uint32_t>(key)};
  }
  void insert_in_wheel(int64_t bucket, Key key);
  int64_t find_next_occupied_bucket() const;
  [[gnu::noinline]] bool advance_to_next_bucket();

  Time now_{};
  Time horizon_{-1};
  Key last_order_ = -1;  // The largest get_order() of the events run at `now_`.

  int64_t current_bucket_ = -1;
  std::vector<Key> sorted_keys_;  // The events that the current bucket held when it became current.
  size_t next_index_ = 0;
  std::array<size_t, kPrefetchStageCount> prefetch_cursors_{};
  MinHeap<Key> current_bucket_heap_;

  std::vector<std::pair<int64_t, Key>> pending_;  // Inserted in batches, so that cache misses overlap.
  std::vector<std::vector<Key>> wheel_{kBucketCount};
  std::array<uint64_t, kBucketCount / 64> occupied_bits_{};
  std::vector<std::vector<Key>> spare_vectors_;
  MinHeap<std::pair<int64_t, Key>> overflow_heap_;  // Events beyond one revolution of the wheel.
};

}  // namespace headroom::sim
