#include "models/condor/state/idle_job_queue.h"

namespace headroom::condor {
namespace {

constexpr uint32_t kNotInList = UINT32_MAX;

// Never zero, which marks an unused list.
uint64_t get_request_key(const QueuedJob& job) {
  return uint64_t{static_cast<uint32_t>(job.priority)} << 32 |
         static_cast<uint64_t>(job.get_demand().memory.count);
}

}  // namespace

IdleJobQueue::EqualRequestList& IdleJobQueue::find_list(const QueuedJob& job) {
  const uint64_t key = get_request_key(job);
  size_t found = kListCount;
  // Branchless, because a branch here would usually be mispredicted.
#pragma GCC unroll 8
  for (size_t index = 0; index < kListCount; ++index)
    found -= (kListCount - index) & -size_t{table_->request_keys[index] == key};
  return table_->lists[found];
}

// Returns false if the job must be inserted in the tree, possibly as the head of a new list.
bool IdleJobQueue::try_append(QueuedJob& job) {
  EqualRequestList* list = &find_list(job);
  if (list->head) {
    if (job.workload_index < list->tail_workload_index) return false;
    list->tail->next_in_list.get_mutable() = job.next_in_list.get_mutable() = {job.id, job.workload_index};
    *list = {list->head, &job, job.workload_index};
    return true;
  }
  if (list == &table_->lists.back()) {
    const size_t index = table_->replacement_cursor++ % kListCount;
    list = &table_->lists[index];
    if (list->head != list->tail) return false;
    table_->request_keys[index] = get_request_key(job);
  }
  *list = {&job, &job, job.workload_index};
  return false;
}

void IdleJobQueue::insert(QueuedJob& job) {
  job.next_in_list.get_mutable().id = kNotInList;
  if (!table_ && heads_.has_internal_nodes()) table_ = std::make_unique<ListTable>();
  if (!table_ || !try_append(job)) insert_head(job.get_queue_key(), job.get_demand().memory, job);
}

void IdleJobQueue::erase(QueuedJob& job, const sim::ObjectPool<QueuedJob>& jobs) {
  EqualRequestList* list = table_ ? &find_list(job) : nullptr;
  if (list && list->head != &job && job.next_in_list->id != kNotInList) unlink_all(*list, jobs);
  const QueuedJob* successor = heads_.erase(job.get_queue_key());
  if (list && list->head == &job) {
    if (list->tail == &job) {
      *list = {};
    } else {
      successor = list->head = &jobs[job.next_in_list->id];
      insert_head(job.get_queue_key() - job.workload_index + job.next_in_list->workload_index,
                  job.get_demand().memory, *list->head);
    }
  }
  // The successor is likely to be matched next.
  if (successor) sim::prefetch(successor);
}

// The list is singly linked, so erasing from its middle moves all its jobs to the tree. Each job moves at
// most once.
void IdleJobQueue::unlink_all(EqualRequestList& list, const sim::ObjectPool<QueuedJob>& jobs) {
  for (QueuedJob* job = list.head; job != list.tail;) {
    job = &jobs[std::exchange(job->next_in_list.get_mutable().id, kNotInList)];
    insert_head(job->get_queue_key(), job->get_demand().memory, *job);
  }
  if (list.tail) list.tail->next_in_list.get_mutable().id = kNotInList;
  list = {};
}

void IdleJobQueue::release_storage() {
  HEADROOM_ASSERT(empty());
  heads_.clear();
  table_.reset();
}

}  // namespace headroom::condor
