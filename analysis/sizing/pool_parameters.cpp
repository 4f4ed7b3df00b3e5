#include "analysis/sizing/pool_parameters.h"

#include <algorithm>

#include "models/classad/evaluator.h"

namespace headroom::analysis {
namespace {

using namespace classad::literals;

// The slot size for a request of 1 MiB, if that comes from rounding and not from a minimum.
int detect_quantum_mib(const condor::SlotConfig& slot) {
  classad::Evaluator evaluator;
  const auto round_request = [&](int64_t mib) {
    classad::Attributes job;
    job.set("RequestMemory"_name, classad::Value::from_integer(mib));
    return slot.policy->modify_memory
               ? evaluator.evaluate(slot.policy->modify_memory, {job}).to_integer().value_or(mib)
               : mib;
  };
  const int64_t quantum = std::clamp<int64_t>(round_request(1), 1, 1 << 20);
  return round_request(quantum + 1) == 2 * quantum ? static_cast<int>(quantum) : 1;
}

}  // namespace

SizingParameters derive_parameters(const condor::Pool& pool) {
  SizingParameters parameters{.max_request_mib = 1};
  for (const condor::NodeGroup& group : pool.groups) {
    for (const condor::SlotConfig& slot : group.slots) {
      parameters.max_request_mib = std::max(
          parameters.max_request_mib, static_cast<int>(std::min<int64_t>(slot.size.memory.count, 1 << 30)));
      if (slot.partitionable)
        parameters.quantum_mib = std::max(parameters.quantum_mib, detect_quantum_mib(slot));
    }
  }
  // SYSTEM_MAX_RELEASES stops releases once NumHolds reaches it, which permits that many attempts.
  if (pool.schedd.max_releases >= 0)
    parameters.max_step_count = std::clamp(pool.schedd.max_releases, 1, parameters.max_step_count);
  return parameters;
}

}  // namespace headroom::analysis
