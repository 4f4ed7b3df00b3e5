#include "sim/event_queue.h"

#include <boost/sort/pdqsort/pdqsort.hpp>

#include <bit>
#include <utility>

#include "sim/assert.h"
#include "sim/memory.h"

namespace headroom::sim {
namespace {

constexpr size_t kMaxPrefetchedKeys = 128;

}  // namespace

void EventQueue::schedule_in_background(Event event) {
  HEADROOM_ASSERT(event.phase < 16 && event.time >= now_);
  const int64_t bucket = std::max(event.time.count() >> kBucketBits, current_bucket_);
  const Key key =
      (event.time.count() - (bucket << kBucketBits)) << kOrderBits | get_order(event.phase, event.subject);
  if (bucket == current_bucket_) return current_bucket_heap_.push(key);
  if (bucket - current_bucket_ >= kBucketCount) return overflow_heap_.emplace(bucket, key);
  __builtin_prefetch(&wheel_[static_cast<size_t>(bucket) % kBucketCount]);
  pending_.emplace_back(bucket, key);
}

void EventQueue::insert_in_wheel(int64_t bucket, Key key) {
  const size_t index = static_cast<size_t>(bucket) % kBucketCount;
  std::vector<Key>& keys = wheel_[index];
  if (keys.empty()) {
    occupied_bits_[index / 64] |= uint64_t{1} << index % 64;
    if (!spare_vectors_.empty()) {
      keys.swap(spare_vectors_.back());
      spare_vectors_.pop_back();
    }
  }
  keys.push_back(key);
}

int64_t EventQueue::find_next_occupied_bucket() const {
  for (int64_t bucket = current_bucket_ + 1; bucket < current_bucket_ + kBucketCount;
       bucket = (bucket | 63) + 1)
    if (const uint64_t bits = occupied_bits_[bucket % kBucketCount / 64] >> bucket % 64; bits != 0)
      return bucket + std::countr_zero(bits);
  return INT64_MAX;
}

bool EventQueue::advance_to_next_bucket() {
  for (const auto& [bucket, key] : pending_) insert_in_wheel(bucket, key);
  pending_.clear();
  const int64_t wheel_bucket = find_next_occupied_bucket();
  if (wheel_bucket == INT64_MAX && overflow_heap_.empty()) return false;
  current_bucket_ =
      overflow_heap_.empty() ? wheel_bucket : std::min(wheel_bucket, overflow_heap_.top().first);
  sorted_keys_.clear();
  if (current_bucket_ == wheel_bucket) {
    const size_t index = static_cast<size_t>(current_bucket_) % kBucketCount;
    occupied_bits_[index / 64] &= ~(uint64_t{1} << index % 64);
    spare_vectors_.push_back(std::exchange(sorted_keys_, std::exchange(wheel_[index], {})));
  }
  for (; !overflow_heap_.empty() && overflow_heap_.top().first == current_bucket_; overflow_heap_.pop())
    sorted_keys_.push_back(overflow_heap_.top().second);
  boost::sort::pdqsort_branchless(sorted_keys_.begin(), sorted_keys_.end());
  const std::vector<Key>& next_keys = wheel_[static_cast<size_t>(current_bucket_ + 1) % kBucketCount];
  prefetch(next_keys.data(), std::clamp<size_t>(next_keys.size(), 1, kMaxPrefetchedKeys) * sizeof(Key));
  next_index_ = 0;
  prefetch_cursors_ = {};
  return true;
}

}  // namespace headroom::sim
