#include "models/condor/negotiator/index/preemptible_claims.h"

#include "models/classad/references.h"

namespace headroom::condor {
namespace {

// Maps a RANK to an integer that decreases as it increases.
int32_t to_rank_level(double rank) {
  const int32_t magnitude = to_priority_level(std::abs(rank));
  return rank < 0 ? magnitude : -magnitude;
}

ClaimGroup::Key make_group_key(const Claim& claim) {
  return {claim.submitter,
          claim.slot->config_index,
          claim.resources.cpus,
          static_cast<int32_t>(claim.resources.memory.count),
          std::isnan(claim.rank) ? HUGE_VAL : claim.rank + 0.0,
          claim.weight};
}

ClaimGroup::Member make_member(const Claim& claim) {
  return {-claim.cold.index_entry->run_time_origin, claim.slot->id, claim.id};
}

}  // namespace

PreemptibleClaims::PreemptibleClaims(const NegotiatorPolicy& policy, const ClaimPool& claims,
                                     RankCache& ranks)
    : claims_(claims),
      ranks_(ranks),
      preempts_by_rank_(policy.considers_preemption && ranks.has_startd_rank()),
      preempts_by_priority_(policy.considers_preemption && policy.preemption_requirements) {
  classad::References references;
  references.add_expression(policy.preemption_rank);
  sorts_by_run_time_ = references.has_attribute(classad::hash_name("TotalJobRunTime"));
}

ClaimGroup& PreemptibleClaims::get_group(const Claim& claim) {
  const ClaimGroup::Key key = make_group_key(claim);
  if (ClaimGroup* current = claim.cold.index_entry->group; current && current->key == key) return *current;
  ClaimGroup*& group = groups_by_key_[key];
  if (group) return *group;
  group = &groups_.acquire();
  group->key = key;
  group->node_group = claim.slot->node->group;
  group->ranks = ranks_.get_ranks(claim);
  if (preempts_by_rank_) {
    double& min_rank = min_rank_by_level_.try_emplace(to_rank_level(key.rank), key.rank).first->second;
    min_rank = std::min(min_rank, key.rank);
    rank_tree_.insert(group->get_sort_key(), {key.cpus, key.memory_mib, to_rank_level(key.rank)}, group);
  }
  if (preempts_by_priority_) priority_tree_.insert(group->get_sort_key(), kNotCandidate, group);
  return *group;
}

void PreemptibleClaims::defer_insert(Claim& claim, Time until) {
  erase(claim);
  claim.cold.index_entry.get_mutable().deferred_until = until;
  if (deferred_heap_.size() > 4 * size_t{claims_.capacity()}) {
    std::erase_if(deferred_heap_, [&](auto entry) {
      return claims_[entry.second].cold.index_entry->deferred_until != entry.first;
    });
    std::ranges::make_heap(deferred_heap_, std::greater());
  }
  deferred_heap_.emplace_back(until, claim.id);
  std::ranges::push_heap(deferred_heap_, std::greater());
}

void PreemptibleClaims::insert_deferred(Time now) {
  for (; !deferred_heap_.empty() && deferred_heap_[0].first <= now; deferred_heap_.pop_back()) {
    const auto [until, claim_id] = deferred_heap_[0];
    if (claims_[claim_id].cold.index_entry->deferred_until == until) insert(claims_[claim_id]);
    std::ranges::pop_heap(deferred_heap_, std::greater());
  }
}

void PreemptibleClaims::insert(Claim& claim) {
  HEADROOM_ASSERT(is_enabled() && claim.job);
  ClaimGroup& group = get_group(claim);
  ++group.claim_count;  // First, so that erase() keeps the group.
  erase(claim);
  PreemptionIndexEntry& entry = claim.cold.index_entry.get_mutable();
  entry.group = &group;
  entry.run_time_origin = sorts_by_run_time_ && claim.activity != Activity::kSuspended
                              ? claim.get_run_time_origin()
                              : sim::kNever;
  insert_member(claim);
}

void PreemptibleClaims::insert_member(const Claim& claim) {
  ClaimGroup& group = *claim.cold.index_entry->group;
  if (preempts_by_rank_) group.by_rank.insert(make_member(claim));
  if (preempts_by_priority_) group.by_priority.insert(make_member(claim));
}

void PreemptibleClaims::erase(Claim& claim) {
  PreemptionIndexEntry& entry = claim.cold.index_entry.get_mutable();
  entry.deferred_until = sim::kNever;
  ClaimGroup* group = std::exchange(entry.group, nullptr);
  if (!group) return;
  group->by_rank.erase(make_member(claim));
  group->by_priority.erase(make_member(claim));
  if (--group->claim_count > 0) return;
  if (preempts_by_rank_) rank_tree_.erase(group->get_sort_key());
  if (preempts_by_priority_) priority_tree_.erase(group->get_sort_key());
  groups_by_key_.erase(group->key);
  groups_.release(*group);
}

void PreemptibleClaims::apply_exclusions() {
  for (; applied_exclusion_count_ < exclusions_.size(); ++applied_exclusion_count_) {
    const auto [claim, includes_rank_preemption] = exclusions_[applied_exclusion_count_];
    ClaimGroup* group = claim->cold.index_entry->group;
    if (!group) continue;
    if (includes_rank_preemption) group->by_rank.erase(make_member(*claim));
    if (group->by_priority.erase(make_member(*claim)) == 0 || !group->by_priority.empty()) continue;
    priority_tree_.erase(group->get_sort_key());
    priority_tree_.insert(group->get_sort_key(), kNotCandidate, group);
  }
}

void PreemptibleClaims::clear_exclusions() {
  for (const Exclusion& exclusion : std::span(exclusions_).first(std::exchange(applied_exclusion_count_, 0)))
    if (exclusion.claim->cold.index_entry->group) insert_member(*exclusion.claim);
  exclusions_.clear();
}

// The level of `max_rank` itself is included only if some claim in it has had a lower RANK.
int32_t PreemptibleClaims::get_min_rank_level(double max_rank) const {
  const auto found = min_rank_by_level_.find(to_rank_level(max_rank));
  return to_rank_level(max_rank) + (found != min_rank_by_level_.end() && found->second < max_rank ? 0 : 1);
}

Mib PreemptibleClaims::get_max_memory(int32_t min_cpus, double max_rank, double priority) {
  apply_exclusions();
  return {std::max(rank_tree_.find_max_second_value({min_cpus, 0, get_min_rank_level(max_rank)}),
                   priority_tree_.find_max_second_value({min_cpus, 0, to_priority_level(priority) + 1}))};
}

void PreemptibleClaims::check_invariants() const {
  HEADROOM_CHECK(exclusions_.empty() && groups_by_key_.size() == groups_.size());
  std::vector<uint32_t> claim_counts(groups_.capacity());
  for (uint32_t id = 0; is_enabled() && id < claims_.capacity(); ++id) {
    const Claim& claim = claims_[id];
    const ClaimGroup* group = claim.cold.index_entry->group;
    HEADROOM_CHECK((claim.slot != nullptr) ==
                   (group || claim.cold.index_entry->deferred_until != sim::kNever));
    if (!group) continue;
    HEADROOM_CHECK(group->key == make_group_key(claim));
    HEADROOM_CHECK(group->by_rank.contains(make_member(claim)) == preempts_by_rank_);
    HEADROOM_CHECK(group->by_priority.contains(make_member(claim)) == preempts_by_priority_);
    ++claim_counts[group->id];
  }
  for (uint32_t id = 0; id < claim_counts.size(); ++id)
    HEADROOM_CHECK(groups_[id].claim_count == claim_counts[id]);
}

}  // namespace headroom::condor
