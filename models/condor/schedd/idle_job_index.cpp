#include "models/condor/schedd/idle_job_index.h"

namespace headroom::condor {

RequestQueue& IdleJobIndex::get_queue(const QueuedJob& job, uint32_t autocluster_id) {
  const int32_t cpus = job.get_demand().cpus;
  RequestQueue*& recent = job.submitter->idle.get_mutable().recent_queues[cpus > 1 ? 1 : 0];
  if (recent && recent->cpus == cpus && recent->autocluster_id == autocluster_id) return *recent;
  RequestQueue*& queue = queues_by_key_[{uint64_t{job.submitter->id} << 32 | autocluster_id, cpus}];
  if (queue) return *(recent = queue);
  queue = &queues_.emplace_back();
  queue->cpus = cpus;
  queue->autocluster_id = autocluster_id;
  queue->submitter = job.submitter;
  queue->key_in_group = static_cast<uint32_t>(queues_.size());
  return *queue;
}

void IdleJobIndex::initialize_queue(RequestQueue& queue, AutoCluster& autocluster) {
  queue.autocluster = &autocluster;
  if (autocluster.max_slot_memory == Mib{}) return;
  const auto found = std::ranges::find(groups_, queue.cpus, &CpuCountGroup::cpus);
  queue.group =
      found != groups_.end() ? found->get() : groups_.emplace_back(std::make_unique<CpuCountGroup>()).get();
  queue.group->cpus = queue.cpus;
  if (queue.cpus > 1) min_multicore_cpus_ = std::min(min_multicore_cpus_, queue.cpus);
}

void IdleJobIndex::reindex_default_queue(RequestQueue& queue, bool was_empty) {
  auto& group_queues = queue.group->default_queues;
  auto& submitter_queues = queue.submitter->idle.get_mutable().default_queues;
  if (was_empty) {
    submitter_queues.push_back(&queue);
    queue.key_in_group = static_cast<uint32_t>(group_queues.size());
    group_queues.emplace_back().queue = &queue;
  }
  if (CpuCountGroup::Entry& cached = queue.group->cached_min; cached.queue) {
    if (queue.get_min_memory() <= cached.min_memory) cached = {queue.get_min_memory(), &queue};
    if (queue.get_min_memory() > cached.min_memory && cached.queue == &queue) cached = {};
  }
  if (!queue.jobs.empty()) return void(group_queues[queue.key_in_group].min_memory = queue.get_min_memory());
  group_queues.back().queue->key_in_group = queue.key_in_group;
  group_queues[queue.key_in_group] = group_queues.back();
  group_queues.pop_back();
  *std::ranges::find(submitter_queues, &queue) = submitter_queues.back();
  submitter_queues.pop_back();
}

// Calls `modify`, and updates the queue's entries in its submitter and its CpuCountGroup.
template <class Modify>
void IdleJobIndex::modify_queue(RequestQueue& queue, const Modify& modify) {
  const bool was_empty = queue.jobs.empty();
  modify();
  if (queue.is_default()) return reindex_default_queue(queue, was_empty);
  auto& submitter_queues = queue.submitter->idle.get_mutable().custom_queues;
  if (!was_empty) {
    submitter_queues.erase(queue.first_job_key);
    queue.group->custom_queues.erase(queue.key_in_group);
  }
  if (queue.jobs.empty()) return queue.jobs.release_storage();
  queue.first_job_key = queue.jobs.find_first(Mib{INT32_MAX}).key;
  submitter_queues.insert(queue.first_job_key, {-queue.cpus, negate_memory(queue.get_min_memory())}, &queue);
  queue.group->custom_queues.insert(queue.key_in_group, {negate_memory(queue.get_min_memory())}, &queue);
}

void IdleJobIndex::insert_in_queue(QueuedJob& job, RequestQueue& queue) {
  HEADROOM_ASSERT(job.status == JobStatus::kIdle && !job.queue && !job.claim);
  modify_queue(queue, [&] { queue.jobs.insert(job); });
  job.queue = &queue;
  SubmitterIdleJobs& idle = job.submitter->idle.get_mutable();
  if (idle.core_count == 0) {
    idle.submitter_index = static_cast<uint32_t>(submitters_.size());
    submitters_.push_back(job.submitter);
  }
  idle.min_memory.update_min(queue.cpus, job.get_demand().memory);
  idle.core_count += job.get_demand().cpus;
}

bool IdleJobIndex::erase(QueuedJob& job, const sim::ObjectPool<QueuedJob>& jobs) {
  RequestQueue* queue = std::exchange(job.queue, nullptr);
  if (!queue) return false;
  modify_queue(*queue, [&] { queue->jobs.erase(job, jobs); });
  SubmitterIdleJobs& idle = job.submitter->idle.get_mutable();
  idle.core_count -= job.get_demand().cpus;
  MemoryByCpuCount min_memory;
  if (const auto& custom = idle.custom_queues; !custom.empty())
    min_memory.update_min(-custom.get_maxima()[0], Mib{-custom.get_maxima()[1]});
  for (const RequestQueue* other : idle.default_queues)
    min_memory.update_min(other->cpus, other->get_min_memory());
  idle.min_memory = min_memory;
  if (idle.core_count == 0) {
    submitters_.back()->idle.get_mutable().submitter_index = idle.submitter_index;
    submitters_[idle.submitter_index] = submitters_.back();
    submitters_.pop_back();
  }
  return true;
}

void IdleJobIndex::list_min_requests(Time advertised_before, std::vector<Resources>& requests) {
  constexpr Mib kNone{int64_t{INT32_MAX} + 1};
  const auto is_advertised = [&](const RequestQueue& queue) {
    return queue.submitter->advertise_time < advertised_before;
  };
  requests.clear();
  for (const auto& group : groups_) {
    CpuCountGroup::Entry& cached = group->cached_min;
    if (!cached.queue && !group->default_queues.empty())
      cached = std::ranges::min(group->default_queues, {}, &CpuCountGroup::Entry::min_memory);
    Mib minimum = cached.queue && is_advertised(*cached.queue) ? cached.min_memory : kNone;
    if (minimum == kNone)
      for (const auto& [memory, queue] : group->default_queues)
        if (memory < minimum && is_advertised(*queue)) minimum = memory;
    const auto& custom = group->custom_queues;
    if (const RequestQueue* queue = custom.find(custom.get_maxima(), is_advertised))
      minimum = std::min(minimum, queue->get_min_memory());
    while (const RequestQueue* queue = custom.find({negate_memory(minimum - Mib{1})}, is_advertised))
      minimum = queue->get_min_memory();
    if (minimum < kNone) requests.push_back({group->cpus, minimum});
  }
}

void IdleJobIndex::check_invariants(const sim::ObjectPool<QueuedJob>& jobs) const {
  std::vector<int64_t> core_counts(submitters_.size());
  absl::flat_hash_map<const RequestQueue*, Mib> minima;
  for (uint32_t id = 0; id < jobs.capacity(); ++id) {
    const QueuedJob& job = jobs[id];
    if (!job.queue) continue;
    const uint32_t index = job.submitter->idle->submitter_index;
    HEADROOM_CHECK(index < submitters_.size() && submitters_[index] == job.submitter);
    HEADROOM_CHECK(job.submitter->idle->min_memory.get_min() <= job.get_demand().memory);
    core_counts[index] += job.get_demand().cpus;
    Mib& minimum = minima.try_emplace(job.queue, Mib::unlimited()).first->second;
    minimum = std::min(minimum, job.get_demand().memory);
  }
  for (const Submitter* submitter : submitters_)
    HEADROOM_CHECK(submitter->idle->core_count == core_counts[submitter->idle->submitter_index]);
  for (const RequestQueue& queue : queues_)
    HEADROOM_CHECK(minima.contains(&queue) ? queue.get_min_memory() == minima[&queue] : queue.jobs.empty());
}

}  // namespace headroom::condor
