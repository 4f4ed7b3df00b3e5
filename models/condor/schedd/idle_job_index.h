#pragma once

#include <absl/container/node_hash_map.h>

#include <deque>

#include "models/condor/state/submitter.h"

namespace headroom::condor {

// All non-empty request queues with one CPU count, by their minimum memory request.
struct CpuCountGroup {
  struct Entry {
    Mib min_memory{};
    RequestQueue* queue = nullptr;
  };

  int32_t cpus = 0;
  std::vector<Entry> default_queues{};
  Entry cached_min{};  // Of `default_queues`. A null queue means that it must be recomputed.
  sim::AugmentedBTree<uint32_t, RequestQueue, 1> custom_queues{};  // By key_in_group; negated memory.
};

// Indexes the idle jobs by submitter and request, so that a search never visits a job that cannot fit.
class IdleJobIndex {
 public:
  // Includes the job's demand, so that the search for a slot can start while the job is being prefetched.
  struct Candidate {
    QueuedJob* job = nullptr;
    const RequestQueue* queue = nullptr;
    Mib memory{};

    Resources get_demand() const { return {queue->cpus, memory}; }
  };

  // Returns false, without inserting, if no slot can ever match the job. `make_autocluster()` is called for
  // the first job of each autocluster id and CPU count.
  template <class MakeAutoCluster>
  bool insert(QueuedJob& job, uint32_t autocluster_id, const MakeAutoCluster& make_autocluster) {
    RequestQueue& queue = get_queue(job, autocluster_id);
    if (!queue.autocluster) [[unlikely]] {
      const auto [entry, is_new] = autoclusters_.try_emplace({autocluster_id, queue.cpus});
      if (is_new) entry->second = make_autocluster();
      initialize_queue(queue, entry->second);
    }
    if (job.get_demand().memory > queue.autocluster->max_slot_memory) return false;
    return insert_in_queue(job, queue), true;
  }

  // Returns false if the job was not in the index.
  bool erase(QueuedJob& job, const sim::ObjectPool<QueuedJob>& jobs);

  bool empty() const { return submitters_.empty(); }

  // Those that have idle jobs, in no particular order.
  const std::vector<Submitter*>& get_submitters() const { return submitters_; }

  // The minimum CPU count of all multicore jobs so far.
  int32_t get_min_multicore_cpus() const { return min_multicore_cpus_; }

  // Sets `requests` to the minimum request for each CPU count, over the submitters whose advertise_time is
  // before `advertised_before`.
  void list_min_requests(Time advertised_before, std::vector<Resources>& requests);

  // The submitter's first job, in queue order, that requests at most `get_max_memory(queue)` and satisfies
  // `is_accepted`, which is called for one job of each queue. `max_size` bounds all queues.
  template <class GetMaxMemory, class IsAccepted>
  static Candidate find_first(const Submitter& submitter, Resources max_size,
                              const GetMaxMemory& get_max_memory, const IsAccepted& is_accepted) {
    Candidate best;
    uint64_t best_key = UINT64_MAX;
    const auto search_queue = [&](const RequestQueue& queue) {
      const Mib max_memory = get_max_memory(queue);
      if (max_memory < queue.get_min_memory()) return;
      const auto [key, memory, job] = queue.jobs.find_first(max_memory);
      if (key > best_key) return;
      sim::prefetch(job);
      if (!is_accepted(*job)) return;
      best_key = key;
      best = {job, &queue, memory};
    };
    for (const RequestQueue* queue : submitter.idle->default_queues) search_queue(*queue);
    submitter.idle->custom_queues.find(
        {-max_size.cpus, negate_memory(max_size.memory)}, [&](const RequestQueue& queue) {
          return queue.first_job_key > best_key || (search_queue(queue), false);
        });
    return best;
  }

  // Checks the submitters' totals and the queues' minima against the jobs that are in a queue.
  void check_invariants(const sim::ObjectPool<QueuedJob>& jobs) const;

 private:
  RequestQueue& get_queue(const QueuedJob& job, uint32_t autocluster_id);
  void initialize_queue(RequestQueue& queue, AutoCluster& autocluster);
  void insert_in_queue(QueuedJob& job, RequestQueue& queue);
  template <class Modify>
  static void modify_queue(RequestQueue& queue, const Modify& modify);
  static void reindex_default_queue(RequestQueue& queue, bool was_empty);

  std::deque<RequestQueue> queues_;
  absl::flat_hash_map<std::pair<uint64_t, int32_t>, RequestQueue*> queues_by_key_;
  absl::node_hash_map<std::pair<uint32_t, int32_t>, AutoCluster> autoclusters_;
  std::vector<std::unique_ptr<CpuCountGroup>> groups_;
  std::vector<Submitter*> submitters_;
  int32_t min_multicore_cpus_ = INT32_MAX;
};

}  // namespace headroom::condor
