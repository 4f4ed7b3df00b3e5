#include "models/condor/ads/dynamic_slot_sizer.h"

namespace headroom::condor {

int32_t DynamicSlotSizer::evaluate_and_cache(Expr expr, Resource resource, int64_t request, const Slot& slot,
                                             const QueuedJob& job) {
  using namespace classad::literals;
  using classad::Value;
  constexpr int64_t kMaxCachedRequest = 1 << 17;
  constexpr int32_t kNotCacheable = -1;
  const auto to_amount = [&](Value modified) {
    return static_cast<int32_t>(std::clamp<int64_t>(modified.to_integer().value_or(request), 1, INT32_MAX));
  };
  std::vector<int32_t>& cache = caches_[slot.config_index][resource];
  if (request <= kMaxCachedRequest && request >= std::ssize(cache)) cache.resize(request + 1);
  if (request <= kMaxCachedRequest && cache[request] == 0) {
    const AttributeOverride known[] = {
        {resource == kCpus ? "RequestCpus"_name : "RequestMemory"_name, Value::from_integer(request)}};
    const classad::OverlayAd any_job(classad::kUnknownAd, known);
    const classad::Bounds result =
        evaluator_.bind_partial(any_job, classad::kUnknownAd, Value::make_unknown()).get_bounds(expr);
    cache[request] = result.is_exact() ? to_amount(result.constant) : kNotCacheable;
  }
  return to_amount(evaluator_.evaluate(expr, JobAd(evaluator_, job), SlotAd(evaluator_, slot)));
}

int32_t DynamicSlotSizer::modify_request(Expr expr, Resource resource, int64_t request, const Slot& slot,
                                         const QueuedJob& job) {
  if (!expr) return static_cast<int32_t>(request);
  const std::vector<int32_t>& cache = caches_[slot.config_index][resource];
  if (request < std::ssize(cache) && cache[request] > 0) return cache[request];
  return evaluate_and_cache(expr, resource, request, slot, job);
}

Resources DynamicSlotSizer::compute_resources(const Slot& slot, const QueuedJob& job) {
  if (!slot.config->partitionable) return slot.free;
  const SlotPolicy& policy = *slot.config->policy;
  const Resources modified{
      modify_request(policy.modify_cpus, kCpus, job.request.cpus, slot, job),
      Mib{modify_request(policy.modify_memory, kMemory, job.request.memory.count, slot, job)}};
  return slot.free.can_fit(modified) && modified.cpus > 0 && modified.memory > Mib{} ? modified
                                                                                     : job.get_demand();
}

}  // namespace headroom::condor
