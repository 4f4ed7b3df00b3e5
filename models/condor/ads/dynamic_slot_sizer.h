#pragma once

#include "models/condor/ads/slot_ad.h"

namespace headroom::condor {

// Computes the resources that a claim takes from a slot, applying MODIFY_REQUEST_EXPR_*. It caches each
// result that provably depends on the request alone.
class DynamicSlotSizer {
 public:
  explicit DynamicSlotSizer(AdEvaluator& evaluator)
      : evaluator_(evaluator), caches_(evaluator.state.slot_config_count) {}

  Resources compute_resources(const Slot& slot, const QueuedJob& job);

 private:
  enum Resource { kCpus, kMemory };

  int32_t modify_request(Expr expr, Resource resource, int64_t request, const Slot& slot,
                         const QueuedJob& job);
  [[gnu::noinline]] int32_t evaluate_and_cache(Expr expr, Resource resource, int64_t request,
                                               const Slot& slot, const QueuedJob& job);

  AdEvaluator& evaluator_;
  // By Slot::config_index, Resource and request. Zero means not yet evaluated.
  std::vector<std::array<std::vector<int32_t>, 2>> caches_;
};

}  // namespace headroom::condor
