#include "models/condor/negotiator/matchmaker.h"

#include <numeric>

#include "models/condor/negotiator/group_quotas.h"

namespace headroom::condor {
namespace {

// Shares are quotients, so a limit that should be zero can be slightly positive.
constexpr double kWeightEpsilon = 1e-9;

}  // namespace

Matchmaker::Matchmaker(const Daemon& base, Matcher& matcher, Schedd& schedd, Startd& startd,
                       Accountant& accountant, OfferIndexes& indexes, PreemptionFilter& filter)
    : Daemon(base),
      schedd_(schedd),
      startd_(startd),
      accountant_(accountant),
      indexes_(indexes),
      filter_(filter),
      match_finder_(base, matcher, startd.get_policy(), accountant, indexes, filter) {}

bool Matchmaker::run_cycle(uint64_t cycle, Time advertised_before) {
  if (can_skip_cycle(advertised_before)) return false;
  cycle_ = cycle;
  ++rejection_epoch_;
  matches_.clear();
  collect_submitters(advertised_before);
  if (indexes_.claims.is_enabled()) filter_.begin_cycle(all_submitters_);
  const double pool_weight = indexes_.slots.get_free_weight() + accountant_.get_total_usage();
  if (state_.pool.negotiator.groups.size() > 1) {
    serve_groups(pool_weight);
  } else {
    spin_submitters_.swap(all_submitters_);
    spin_pie(pool_weight, HUGE_VAL);
  }
  claim_leftovers();
  indexes_.claims.clear_exclusions();
  return !matches_.empty();
}

// Tests whether no job fits any slot, but only where that is much cheaper than computing all priorities.
bool Matchmaker::can_skip_cycle(Time advertised_before) {
  constexpr size_t kMinSubmitterCount = 500;
  if (schedd_.get_idle_jobs().get_submitters().size() < kMinSubmitterCount || indexes_.claims.is_enabled())
    return false;
  std::vector<Resources> min_requests;
  schedd_.get_idle_jobs().list_min_requests(advertised_before, min_requests);
  return std::ranges::all_of(min_requests, [&](Resources request) {
    return indexes_.slots.get_max_memory(request.cpus) < request.memory;
  });
}

void Matchmaker::collect_submitters(Time advertised_before) {
  const std::vector<Submitter*>& submitters = schedd_.get_idle_jobs().get_submitters();
  all_submitters_.resize(submitters.size());
  SubmitterEntry* next = all_submitters_.data();
  const Accountant::PriorityDecay decay = accountant_.get_decay(now());
  for (Submitter* submitter : submitters) {
    *next = {decay.get_effective_priority(*submitter), submitter, submitter->idle->min_memory};
    next += submitter->advertise_time < advertised_before ? 1 : 0;
  }
  all_submitters_.resize(next - all_submitters_.data());
}

void Matchmaker::serve_groups(double pool_weight) {
  const NegotiatorPolicy& policy = state_.pool.negotiator;
  const size_t group_count = policy.groups.size();
  const auto get_usage = [&](size_t group) { return accountant_.get_group_usage(group); };
  const std::vector<double> subtree_quotas = compute_subtree_quotas(policy, pool_weight);
  accountant_.set_group_quotas(compute_own_quotas(policy.groups, subtree_quotas));
  const std::vector<double>& quotas = accountant_.get_group_quotas();
  std::vector<double> demands(group_count);
  for (size_t group = 0; group < group_count; ++group) demands[group] = get_usage(group);
  for (const Submitter* submitter : schedd_.get_idle_jobs().get_submitters())
    demands[submitter->group_index] += static_cast<double>(submitter->idle->core_count);

  // Groups are served in order of the fraction of their quota in use, and submitters without a group last.
  const auto get_sort_key = [&](size_t group) {
    return group == 0 ? HUGE_VAL : quotas[group] > 0 ? get_usage(group) / quotas[group] : 1e38;
  };
  std::vector<size_t> order(group_count);
  submitters_by_group_.resize(group_count);
  for (std::vector<SubmitterEntry>& members : submitters_by_group_) members.clear();
  for (const SubmitterEntry& entry : all_submitters_)
    submitters_by_group_[entry.submitter->group_index].push_back(entry);
  for (int round = 0; round < policy.allocation_rounds; ++round) {
    const std::vector<double> allocations = allocate_quotas(policy.groups, quotas, demands);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, get_sort_key);
    bool has_surplus = false;
    for (const size_t group : order) {
      if (allocations[group] - get_usage(group) <= kWeightEpsilon) continue;
      spin_submitters_ = submitters_by_group_[group];
      const double capacity = std::min(std::max(allocations[group], quotas[group]) - get_usage(group),
                                       get_ancestor_capacity(group, subtree_quotas));
      const double pie = std::floor(get_usage(group) + capacity + kWeightEpsilon);
      spin_pie(pie, pie - get_usage(group));
      // An unused allocation is surplus in the next round.
      if (get_usage(group) + 1 <= allocations[group]) {
        demands[group] = get_usage(group);
        has_surplus = true;
      }
    }
    if (!has_surplus) break;
  }
  if (std::ranges::none_of(policy.groups, &AccountingGroup::regroups)) return;
  spin_submitters_ = submitters_by_group_[0];
  for (size_t group = 1; group < group_count; ++group)
    if (policy.groups[group].regroups) spin_submitters_.append_range(submitters_by_group_[group]);
  spin_pie(pool_weight, HUGE_VAL);
}

// Children's quotas may add up to more than their parent's, which limits them unless it accepts surplus.
double Matchmaker::get_ancestor_capacity(size_t group, std::span<const double> subtree_quotas) const {
  const std::vector<AccountingGroup>& groups = state_.pool.negotiator.groups;
  double capacity = HUGE_VAL;
  for (size_t ancestor = groups[group].parent; ancestor != 0; ancestor = groups[ancestor].parent)
    if (!groups[ancestor].accepts_surplus)
      capacity = std::min(capacity, subtree_quotas[ancestor] - accountant_.get_subtree_usage(ancestor));
  return capacity;
}

// Divides the weight `pie` among `spin_submitters_`. At most `capacity` of it is newly matched.
void Matchmaker::spin_pie(double pie, double capacity) {
  for (bool has_progress = true; has_progress && !spin_submitters_.empty();) {
    double inverse_priority_sum = 0;
    for (const SubmitterEntry& entry : spin_submitters_) inverse_priority_sum += 1 / entry.priority;
    const size_t previous_match_count = matches_.size();
    limited_submitters_.clear();
    submitter_queue_.reset(spin_submitters_, get_max_offer());
    while (const SubmitterEntry* entry = submitter_queue_.pop_next(get_max_offer())) {
      Submitter& submitter = *entry->submitter;
      const double share = pie / (entry->priority * inverse_priority_sum);
      const double remaining =
          std::min(capacity, share - submitter.account->usage - submitter.matched_free_weight);
      SubmitterLimit limit{remaining > kWeightEpsilon ? remaining + kWeightEpsilon : 0};
      if (negotiate_with(submitter, limit)) limited_submitters_.push_back(*entry);
      capacity -= limit.used;
    }
    has_progress =
        limited_submitters_.size() < spin_submitters_.size() || matches_.size() > previous_match_count;
    spin_submitters_.swap(limited_submitters_);
  }
}

// A separate bound for multicore jobs costs a tree search, which is worthwhile only with many submitters.
MemoryByCpuCount Matchmaker::get_max_offer() {
  constexpr size_t kMinSubmitterCount = 100;
  const Mib any = indexes_.get_max_memory();
  const Mib multicore = spin_submitters_.size() < kMinSubmitterCount || indexes_.claims.is_enabled()
                            ? any
                            : indexes_.slots.get_max_memory(schedd_.get_idle_jobs().get_min_multicore_cpus());
  return {static_cast<int32_t>(any.count), static_cast<int32_t>(multicore.count)};
}

Mib Matchmaker::get_max_request(const RequestQueue& queue) {
  const Mib offered = match_finder_.get_max_memory(queue);
  return queue.autocluster->rejection_epoch == rejection_epoch_
             ? std::min(offered, queue.autocluster->rejected_above)
             : offered;
}

// Returns true if the submitter was stopped by `limit`, and not by a lack of matches.
bool Matchmaker::negotiate_with(Submitter& submitter, SubmitterLimit& limit) {
  if (indexes_.claims.preempts_by_priority()) ++rejection_epoch_;
  while (submitter.idle->min_memory.get_min() <= indexes_.get_max_memory()) {
    const IdleJobIndex::Candidate candidate = IdleJobIndex::find_first(
        submitter, {indexes_.get_max_cpus(), indexes_.get_max_memory()},
        [&](const RequestQueue& queue) { return get_max_request(queue); },
        [](const QueuedJob&) { return true; });
    QueuedJob* job = candidate.job;
    if (!job) break;
    if (limit.limit <= 0 && !indexes_.claims.is_enabled()) return true;
    const Offer offer = match_finder_.find_best_offer(candidate, limit, cycle_);
    __builtin_prefetch(&state_.catalog.curves[job->usage.curve]);
    if (!offer.slot) {
      if (offer.has_hit_limit) return true;
      job->queue->autocluster->rejection_epoch = rejection_epoch_;
      job->queue->autocluster->rejected_above = job->get_demand().memory - Mib{1};
      continue;
    }
    const double weight = offer.claim ? offer.claim->weight : offer.slot->index_entry->weight;
    const double previous_usage = submitter.account->usage;
    matches_.emplace_back(offer.claim ? nullptr : offer.slot, &submitter);
    if (offer.claim) {
      indexes_.claims.exclude_for_cycle(*offer.claim);
      startd_.preempt_claim(*offer.claim, *job,
                            offer.kind == Offer::Kind::kByRank ? "RANK" : "PREEMPTION_REQUIREMENTS");
    } else {
      offer.slot->last_matched_cycle = cycle_;
      indexes_.slots.withdraw_slot(*offer.slot);
      startd_.create_claim(*offer.slot, *job);
    }
    limit.used += weight;
    submitter.matched_free_weight += weight - (submitter.account->usage - previous_usage);
  }
  return false;
}

// The schedd claims the leftovers of each matched partitionable slot, regardless of fair share.
void Matchmaker::claim_leftovers() {
  for (const auto& [slot, submitter] : matches_) submitter->matched_free_weight = 0;
  for (bool has_progress = state_.pool.schedd.claims_leftovers; std::exchange(has_progress, false);) {
    for (auto& [slot, submitter] : matches_) {
      if (!slot) continue;
      QueuedJob* job = submitter->idle->min_memory.get_min() > slot->free.memory
                           ? nullptr
                           : schedd_.find_next_job(*submitter, SlotAd(evaluator_, *slot), slot->free);
      if (job) startd_.create_claim(*slot, *job);
      if (!job) slot = nullptr;
      has_progress = has_progress || job;
    }
  }
}

}  // namespace headroom::condor
