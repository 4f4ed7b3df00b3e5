#pragma once

#include "models/condor/state/job.h"
#include "sim/containers/augmented_btree.h"
#include "sim/containers/object_pool.h"

namespace headroom::condor {

// An AugmentedBTree searches for large values, so requests are stored negated.
inline int32_t negate_memory(Mib memory) { return static_cast<int32_t>(-memory.count); }

// Idle jobs in queue order, searchable for the first whose memory request is within a limit.
//
// A backlog has few distinct requests, and a search can only return the first of several equal jobs. Equal
// jobs therefore form a linked list, and only its head is in the tree, which then fits the CPU cache.
class IdleJobQueue {
 public:
  struct Entry {
    uint64_t key;
    Mib memory;
    QueuedJob* job;
  };

  bool empty() const { return heads_.empty(); }
  Mib get_min_memory() const { return {-int64_t{heads_.get_maxima()[0]}}; }

  Entry find_first(Mib max_memory) const {
    const auto [key, values, job] = heads_.find_first(negate_memory(max_memory));
    return {key, Mib{-int64_t{values[0]}}, job};
  }

  void insert(QueuedJob& job);
  void erase(QueuedJob& job, const sim::ObjectPool<QueuedJob>& jobs);
  void release_storage();

 private:
  static constexpr size_t kListCount = 8;

  struct EqualRequestList {
    QueuedJob *head = nullptr, *tail = nullptr;
    uint32_t tail_workload_index = 0;
  };
  struct ListTable {
    std::array<uint64_t, kListCount> request_keys{};
    std::array<EqualRequestList, kListCount + 1> lists{};  // The last is an empty sentinel.
    size_t replacement_cursor = 0;
  };

  EqualRequestList& find_list(const QueuedJob& job);
  bool try_append(QueuedJob& job);
  void insert_head(uint64_t key, Mib memory, QueuedJob& job) {
    heads_.insert(key, {negate_memory(memory)}, &job);
  }
  void unlink_all(EqualRequestList& list, const sim::ObjectPool<QueuedJob>& jobs);

  sim::AugmentedBTree<uint64_t, QueuedJob, 1> heads_;
  std::unique_ptr<ListTable> table_;  // Allocated when the tree outgrows one node.
};

}  // namespace headroom::condor
