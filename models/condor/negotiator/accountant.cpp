#include "models/condor/negotiator/accountant.h"

#include <absl/strings/match.h>

namespace headroom::condor {
namespace {

constexpr double kMinRealPriority = 0.5;
constexpr int kHalfLivesPerEpoch = 64, kStepsPerHalfLife = 8192;

}  // namespace

Accountant::Accountant(const NegotiatorPolicy& policy, const std::map<std::string, double>& priority_factors)
    : policy_(policy),
      priority_factors_(priority_factors),
      group_usage_(policy.groups.size()),
      subtree_usage_(group_usage_),
      group_quotas_(group_usage_) {}

Submitter& Accountant::get_submitter(const std::string& name, bool is_nice_user) {
  Submitter*& entry = submitters_by_name_[name];
  if (entry) return *entry;
  Submitter& submitter = *(entry = &submitters_.acquire());
  // Children follow their parents, so the last matching group is the deepest.
  for (uint32_t group = 1; group < policy_.groups.size(); ++group)
    if (absl::StartsWithIgnoreCase(name, policy_.groups[group].name + '.')) submitter.group_index = group;
  double& factor = submitter.account.get_mutable().priority_factor;
  factor = is_nice_user
               ? policy_.nice_factor
               : policy_.groups[submitter.group_index].priority_factor.value_or(policy_.default_factor);
  for (const std::string& key : {name.substr(name.rfind('.') + 1), name})
    if (const auto found = priority_factors_.find(key); found != priority_factors_.end() && !is_nice_user)
      factor = found->second;
  return submitter;
}

void Accountant::update_decay(Time now) {
  const Duration half_life = policy_.half_life, epoch_length = half_life * kHalfLivesPerEpoch,
                 step = std::max(half_life / kStepsPerHalfLife, sim::kClockResolution);
  const Time step_start = now / step * step;
  next_decay_step_ = step_start + step;
  decay_.epoch = step_start / epoch_length;
  decay_.factor = std::exp2(-sim::to_seconds(step_start % epoch_length) / sim::to_seconds(half_life));
  decay_.inverse_factor = 1 / decay_.factor;
}

double Accountant::PriorityDecay::get_real_priority(const Submitter& submitter) const {
  double offset = submitter.account->priority_offset;
  if (const int64_t elapsed_epochs = epoch - submitter.account->epoch; elapsed_epochs != 0) [[unlikely]]
    offset =
        std::ldexp(offset, -kHalfLivesPerEpoch * static_cast<int>(std::min<int64_t>(elapsed_epochs, 100)));
  return std::max(kMinRealPriority, submitter.account->usage + offset * factor);
}

void Accountant::add_usage(Submitter& submitter, double weight, Time now) {
  const PriorityDecay& decay = get_decay(now);
  const double priority = decay.get_real_priority(submitter);
  SubmitterAccount& account = submitter.account.get_mutable();
  account.usage += weight;
  HEADROOM_ASSERT(account.usage >= 0 && decay.epoch >= account.epoch);
  account.priority_offset = (priority - account.usage) * decay.inverse_factor;
  account.epoch = decay.epoch;
  group_usage_[submitter.group_index] += weight;
  for (size_t group = submitter.group_index; group != 0; group = policy_.groups[group].parent)
    subtree_usage_[group] += weight;
  total_usage_ += weight;
}

SubmitterStatistics Accountant::get_statistics(const Submitter& submitter, Time now) {
  const size_t group = submitter.group_index;
  return {get_effective_priority(submitter, now), submitter.account->usage, &policy_.groups[group].name,
          group_usage_[group], group_quotas_[group]};
}

void Accountant::check_invariants(const ClaimPool& claims) const {
  std::vector<double> usage(submitters_.size()), group_usage(group_usage_.size());
  for (uint32_t id = 0; id < claims.capacity(); ++id) {
    if (!claims[id].slot) continue;
    usage[claims[id].submitter->id] += claims[id].weight;
    group_usage[claims[id].submitter->group_index] += claims[id].weight;
  }
  for (uint32_t id = 0; id < usage.size(); ++id) HEADROOM_CHECK(submitters_[id].account->usage == usage[id]);
  HEADROOM_CHECK(group_usage == group_usage_);
}

}  // namespace headroom::condor
