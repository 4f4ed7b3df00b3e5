#include "models/condor/startd/resource_limits.h"

#include "models/condor/ads/slot_ad.h"

namespace headroom::condor {

ResourceLimits compute_resource_limits(AdEvaluator& evaluator, const Claim& claim) {
  constexpr int kJobOomScoreAdj = 800;
  constexpr double kSoftLimitFraction = 0.9;
  // The expression is in MiB. Any value but a positive number means no limit.
  const auto evaluate_limit = [&](Expr expr) {
    const int64_t mib = expr ? evaluate_for_claim(evaluator, expr, claim).to_integer().value_or(0) : 0;
    return mib > 0 && mib < Kib::unlimited().count / 1024 ? sim::to_kib(Mib{mib}) : Kib::unlimited();
  };
  const NodeGroup& group = *claim.slot->node->group;
  const StarterPolicy& policy = group.starter;
  const LimitStyle style = group.hardware.release->limits;
  const Kib slot_memory = sim::to_kib(claim.resources.memory);
  const Kib virtual_memory =
      claim.slot->config->partitionable ? Kib::unlimited() : claim.slot->config->virtual_memory;
  ResourceLimits result;
  kernel::Limits& limits = result.cgroup;
  limits.oom_group = policy.cgroups == Cgroups::kV2;
  switch (policy.enforcement) {
    case Enforcement::kNone: break;
    case Enforcement::kSoft:
      limits.soft = slot_memory;
      limits.hard =
          style == LimitStyle::kByVirtualMemory ? virtual_memory : sim::to_kib(group.advertised.memory);
      break;
    case Enforcement::kHard:
      limits.hard = slot_memory;
      if (style == LimitStyle::kSoftAndHard) limits.soft = slot_memory.scale_by(kSoftLimitFraction);
      break;
    case Enforcement::kCustom:
      limits.hard = evaluate_limit(policy.hard_limit);
      if (style == LimitStyle::kSoftAndHard) limits.soft = evaluate_limit(policy.soft_limit);
      break;
  }
  if (style == LimitStyle::kByVirtualMemory && policy.enforcement != Enforcement::kNone)
    limits.memory_and_swap = virtual_memory;
  if (policy.disable_swap && limits.hard < Kib::unlimited()) {
    if (policy.cgroups == Cgroups::kV2) limits.swap = {};
    if (policy.cgroups == Cgroups::kV1) limits.memory_and_swap = limits.hard;
  }
  if (const Kib low = evaluate_limit(policy.low_limit); low < Kib::unlimited()) limits.low = low;
  if (group.hardware.memory_high > 0) limits.high = slot_memory.scale_by(group.hardware.memory_high);

  kernel::Process& process = result.process;
  process.data_limit = group.hardware.data_limit;
  process.address_space_limit =
      std::min(group.hardware.address_space_limit, evaluate_limit(policy.address_space_limit));
  process.count = claim.process_count;
  process.oom_score_adj = kJobOomScoreAdj;
  result.is_constant =
      !policy.hard_limit && !policy.soft_limit && !policy.low_limit && !policy.address_space_limit;
  return result;
}

}  // namespace headroom::condor
