#include "models/condor/state/idle_job_queue.h"

#include <map>

#include "tests/support/catch.h"
#include "tests/support/test_rng.h"

namespace headroom::test {

using condor::QueuedJob;
using sim::Mib;

TEST_CASE("IdleJobQueue returns the same job as a linear scan in queue order") {
  // With 3 distinct requests every job can join a list. With 40 there are more requests than lists.
  for (const int request_count : {1, 3, 40}) {
    TestRng rng(request_count);
    sim::ObjectPool<QueuedJob> jobs;
    condor::IdleJobQueue queue;
    std::map<uint64_t, QueuedJob*> reference;
    std::vector<uint32_t> erased_indexes;
    uint32_t submitted_count = 0;
    int mismatch_count = 0;
    size_t max_size = 0;
    const auto erase_job = [&](QueuedJob& job) {
      queue.erase(job, jobs);
      reference.erase(job.get_queue_key());
      erased_indexes.push_back(job.workload_index);
      jobs.release(job);
      if (reference.empty()) queue.release_storage();
    };
    const auto scan_reference = [&](Mib max_memory) {
      return std::ranges::find_if(reference,
                                  [&](auto entry) { return entry.second->request.memory <= max_memory; });
    };
    // The queue grows and empties three times.
    for (int iteration = 0; iteration < 9000; ++iteration) {
      if (rng.draw_below(10) < (iteration % 3000 < 1200 ? 8 : 2)) {
        QueuedJob& job = jobs.acquire();
        // A retried job keeps its workload index.
        const bool is_retry = !erased_indexes.empty() && rng.draw_one_in(10);
        job.workload_index = is_retry ? erased_indexes.back() : submitted_count++;
        if (is_retry) erased_indexes.pop_back();
        job.priority = rng.draw_one_in(8) ? rng.draw_between(-1, 1) : 0;
        job.request = {1, Mib{int64_t{100} * rng.draw_between(1, request_count)}};
        queue.insert(job);
        reference[job.get_queue_key()] = &job;
      } else if (!reference.empty() && rng.draw_one_in(50)) {
        erase_job(*std::next(reference.begin(), rng.draw_below(static_cast<int>(reference.size())))->second);
      } else {
        const Mib max_memory{int64_t{100} * rng.draw_between(1, 2 * request_count)};
        const auto expected = scan_reference(max_memory);
        const bool has_match = !queue.empty() && queue.get_min_memory() <= max_memory;
        if (has_match != (expected != reference.end())) ++mismatch_count;
        if (!has_match || expected == reference.end()) continue;
        const auto [key, memory, job] = queue.find_first(max_memory);
        if (job != expected->second || key != expected->first || memory != job->request.memory)
          ++mismatch_count;
        erase_job(*expected->second);
      }
      max_size = std::max(max_size, reference.size());
    }
    CHECK(mismatch_count == 0);
    CHECK(max_size > 500);
  }
}

}  // namespace headroom::test
