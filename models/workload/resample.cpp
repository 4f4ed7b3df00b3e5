#include "models/workload/resample.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "models/workload/random_substream.h"
#include "sim/assert.h"
#include "sim/quantile.h"

namespace headroom::workload {
namespace {

using sim::Duration;

constexpr Duration kDay = std::chrono::hours(24);
constexpr Duration kMaxBurstGap = std::chrono::seconds(60);
constexpr int64_t kBlockCount = 20;
constexpr double kMinEffectiveBlockCount = 5;

Duration get_submit_period(const std::vector<Job>& jobs) { return jobs.back().submit - jobs.front().submit; }

// Returns, for each job, the index of the first job of its burst: one owner's jobs with short interarrival
// times. The threshold scales with the owner's submission rate, so that a steady stream is not one burst.
std::vector<uint32_t> find_bursts(const std::vector<Job>& jobs) {
  std::vector<int64_t> counts(std::ranges::max(jobs, {}, &Job::owner).owner + 1);
  for (const Job& job : jobs) ++counts[job.owner];
  std::vector<Duration> max_gaps;
  max_gaps.reserve(counts.size());
  for (const int64_t count : counts)
    max_gaps.push_back(std::min(kMaxBurstGap, get_submit_period(jobs) / (10 * std::max<int64_t>(count, 1))));
  std::vector<uint32_t> bursts(jobs.size()), latest(counts.size(), UINT32_MAX);
  for (uint32_t i = 0; i < jobs.size(); ++i) {
    const uint32_t before = std::exchange(latest[jobs[i].owner], i);
    const bool continues_burst =
        before != UINT32_MAX && jobs[i].submit - jobs[before].submit <= max_gaps[jobs[i].owner];
    bursts[i] = continues_burst ? bursts[before] : i;
  }
  return bursts;
}

// Job indexes grouped by a key in [0, `key_count`), with a stable counting sort.
class IndexGroups {
 public:
  template <class Key>
  IndexGroups(size_t jobs, size_t key_count, const Key& key) : members_(jobs), ends_(key_count + 1) {
    for (size_t i = 0; i < jobs; ++i) ++ends_[key(i) + 1];
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    std::vector<uint32_t> next = ends_;
    for (uint32_t i = 0; i < jobs; ++i) members_[next[key(i)]++] = i;
  }

  std::span<const uint32_t> operator[](size_t key) const {
    return {members_.data() + ends_[key], ends_[key + 1] - ends_[key]};
  }

 private:
  std::vector<uint32_t> members_, ends_;
};

std::vector<Job> sort_and_number_copies(std::vector<Job> jobs) {
  if (!std::ranges::is_sorted(jobs, {}, &Job::submit)) std::ranges::stable_sort(jobs, {}, &Job::submit);
  std::vector<uint32_t> repeats(std::ranges::max(jobs, {}, &Job::row).row + 1);
  for (Job& job : jobs) job.copy = repeats[job.row]++;
  return jobs;
}

std::vector<Job> redraw_within_bursts(const std::vector<Job>& jobs, const std::vector<uint32_t>& bursts,
                                      const sim::RandomStreams& random) {
  const IndexGroups members(jobs.size(), jobs.size(), [&](size_t i) { return bursts[i]; });
  std::vector<Job> drawn;
  drawn.reserve(jobs.size());
  for (size_t i = 0; i < jobs.size(); ++i) {
    const auto burst = members[bursts[i]];
    drawn.push_back(jobs[burst[draw_index(random, RandomSubstream::kJobOfBurst, burst.size(), i)]]);
    drawn.back().submit = jobs[i].submit;
  }
  return drawn;
}

}  // namespace

std::vector<Job> resample_jobs(const std::vector<Job>& jobs, const sim::RandomStreams& random) {
  if (jobs.empty()) return {};
  HEADROOM_ASSERT(std::ranges::is_sorted(jobs, {}, &Job::submit));
  const std::vector<uint32_t> bursts = find_bursts(jobs);
  // Blocks of whole days preserve the daily cycle. Jobs after the last complete block are not resampled.
  const Duration period = get_submit_period(jobs) + get_submit_period(jobs) / std::ssize(jobs);
  const Duration length = period >= 10 * kDay ? kDay * std::max<int64_t>(1, period / kDay / kBlockCount)
                                              : period / kBlockCount + sim::kClockResolution;
  const auto block_count = static_cast<size_t>(period >= 10 * kDay ? period / length : kBlockCount);
  const IndexGroups blocks(jobs.size(), block_count + 1, [&](size_t i) {
    return static_cast<size_t>((jobs[bursts[i]].submit - jobs[0].submit) / length);
  });

  double sum = 0, sum_of_squares = 0;
  for (size_t block = 0; block < block_count; ++block) {
    sum += static_cast<double>(blocks[block].size());
    sum_of_squares += std::pow(static_cast<double>(blocks[block].size()), 2);
  }
  if (sum * sum < kMinEffectiveBlockCount * sum_of_squares)
    return sort_and_number_copies(redraw_within_bursts(jobs, bursts, random));

  std::vector<Job> drawn;
  drawn.reserve(jobs.size() + jobs.size() / 8);
  for (size_t position = 0; position <= block_count; ++position) {
    const size_t block = position < block_count
                             ? draw_index(random, RandomSubstream::kBlock, block_count, position)
                             : block_count;
    const auto before = std::ssize(drawn);
    for (const uint32_t i : blocks[block]) {
      drawn.push_back(jobs[i]);
      drawn.back().submit += length * (static_cast<int64_t>(position) - static_cast<int64_t>(block));
    }
    // Only bursts that extend beyond the previous block are out of order.
    const auto boundary = drawn.begin() + before;
    if (boundary == drawn.end()) continue;
    std::ranges::inplace_merge(
        std::ranges::upper_bound(drawn.begin(), boundary, boundary->submit, {}, &Job::submit), boundary,
        drawn.end(), {}, &Job::submit);
  }
  return drawn.empty() ? jobs : sort_and_number_copies(std::move(drawn));
}

std::vector<Job> scale_load(const std::vector<Job>& jobs, double load, const sim::RandomStreams& random) {
  if (jobs.empty()) return {};
  HEADROOM_ASSERT(std::ranges::is_sorted(jobs, {}, &Job::submit));
  const std::vector<uint32_t> bursts = find_bursts(jobs);
  const IndexGroups members(jobs.size(), jobs.size(), [&](size_t i) { return bursts[i]; });

  // Select entire bursts, but split those large enough to bias the job mix.
  const size_t max_chunk_size = std::max<size_t>(1, jobs.size() / 500);
  std::vector<std::pair<double, std::span<const uint32_t>>> chunks;
  for (size_t burst = 0; burst < jobs.size(); ++burst)
    for (auto rest = members[burst]; !rest.empty(); rest = rest.subspan(chunks.back().second.size()))
      chunks.emplace_back(draw_uniform(random, RandomSubstream::kExtraBurst, rest[0]),
                          rest.first(std::min(max_chunk_size, rest.size())));
  std::ranges::sort(chunks, {}, [](const auto& chunk) { return std::pair(chunk.first, chunk.second[0]); });

  const auto total = std::max<size_t>(1, std::llround(load * static_cast<double>(jobs.size())));
  std::vector<uint32_t> copies(jobs.size(), static_cast<uint32_t>(total / jobs.size()));
  size_t remaining_count = total % jobs.size();
  for (const auto& [draw, chunk] : chunks)
    for (const uint32_t i : chunk.first(std::min(remaining_count, chunk.size())))
      ++copies[i], --remaining_count;

  // Shift each additional copy of a burst by a random offset, to model additional independent users.
  const Duration max_shift = get_submit_period(jobs) / (2 * kBlockCount);
  std::vector<Job> scaled;
  scaled.reserve(total);
  for (size_t i = 0; i < jobs.size(); ++i) {
    const auto burst = members[bursts[i]];
    const Duration back = std::min(max_shift, jobs[burst.front()].submit - jobs.front().submit);
    const Duration forward = std::min(max_shift, jobs.back().submit - jobs[burst.back()].submit);
    for (uint32_t copy = 0; copy < copies[i]; ++copy) {
      scaled.push_back(jobs[i]);
      if (copy > 0)
        scaled.back().submit += Duration(draw_index(random, RandomSubstream::kExtraTime,
                                                    (back + forward).count(), bursts[i], copy)) -
                                back;
    }
  }
  return sort_and_number_copies(std::move(scaled));
}

sim::Duration estimate_warm_up(const Workload& workload) {
  const std::vector<Job>& jobs = workload.jobs;
  const std::vector<RecordedOutcome>& recorded = workload.catalog->recorded;
  if (jobs.empty()) return {};
  std::vector<double> turnaround_times;
  turnaround_times.reserve(jobs.size());
  for (const Job& job : jobs) {
    const float wait_s = job.row < recorded.size() ? recorded[job.row].wait_s : 0;
    turnaround_times.push_back(
        static_cast<double>((job.runtime + sim::from_seconds(wait_s > 0 ? wait_s : 0)).count()));
  }
  const Duration percentile_95 =
      sim::from_milliseconds(sim::compute_quantile(turnaround_times, 0.95, sim::QuantileMethod::kUpperRank));
  return percentile_95 <= get_submit_period(jobs) / 4 &&
                 count_warm_up_jobs(jobs, percentile_95) <= jobs.size() / 4
             ? percentile_95
             : Duration{};
}

size_t count_warm_up_jobs(const std::vector<Job>& jobs, sim::Duration warm_up) {
  return jobs.empty()
             ? 0
             : std::ranges::lower_bound(jobs, jobs[0].submit + warm_up, {}, &Job::submit) - jobs.begin();
}

}  // namespace headroom::workload
