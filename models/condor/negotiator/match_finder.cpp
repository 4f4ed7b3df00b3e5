#include "models/condor/negotiator/match_finder.h"

namespace headroom::condor {

MatchFinder::MatchFinder(const Daemon& base, Matcher& matcher, StartdPolicy& startd_policy,
                         Accountant& accountant, OfferIndexes& indexes, PreemptionFilter& filter)
    : Daemon(base),
      matcher_(matcher),
      startd_policy_(startd_policy),
      accountant_(accountant),
      indexes_(indexes),
      filter_(filter),
      group_bests_(state_.pool.groups.size()) {}

Mib MatchFinder::get_max_memory(const RequestQueue& queue) {
  const Mib unclaimed = queue.get_min_memory() > indexes_.slots.get_max_memory()
                            ? Mib{}
                            : indexes_.slots.get_max_memory(queue.cpus);
  if (!indexes_.claims.is_enabled()) return unclaimed;
  const double priority = accountant_.get_effective_priority(*queue.submitter, now());
  return std::max(unclaimed, indexes_.claims.get_max_memory(
                                 queue.cpus, queue.autocluster->ranks.max_claim_rank, priority));
}

Offer MatchFinder::find_best_offer(const IdleJobIndex::Candidate& candidate, const SubmitterLimit& limit,
                                   uint64_t cycle) {
  Offer best;
  AutoCluster& autocluster = *candidate.queue->autocluster;
  if (MatchList* list = match_lists_.find_list(*candidate.job, autocluster, cycle)) {
    search_list(*list, *candidate.job, limit, best);
  } else {
    MatchListCache::record_search_cost(autocluster, search_index(candidate, limit, best));
  }
  if (indexes_.claims.preempts_by_rank()) search_claims(Offer::Kind::kByRank, *candidate.job, limit, best);
  if (indexes_.claims.preempts_by_priority())
    search_claims(Offer::Kind::kByPriority, *candidate.job, limit, best);
  return best;
}

void MatchFinder::reset_group_bests() {
  std::ranges::fill(group_bests_, GroupBestMatch{});
  unfinished_group_count_ = group_bests_.size();
}

// Returns true if every node group is final, which ends the search.
bool MatchFinder::finalize_group(GroupBestMatch& group_best) {
  if (std::exchange(group_best.state, GroupBestMatch::State::kFinal) != GroupBestMatch::State::kFinal)
    --unfinished_group_count_;
  return unfinished_group_count_ == 0;
}

void MatchFinder::search_list(MatchList& list, const QueuedJob& job, const SubmitterLimit& limit,
                              Offer& best) {
  Slot* found =
      list.find_best(job, [&](const Slot& slot) { return limit.permits(slot.index_entry->weight); });
  if (found) return update_best({found}, job, SlotAd(evaluator_, *found), best);
  best.has_hit_limit = list.find_best(job, [](const Slot&) { return true; }) != nullptr;
}

// Returns the cost of the search, in the units of MatchListCache.
uint64_t MatchFinder::search_index(const IdleJobIndex::Candidate& candidate, const SubmitterLimit& limit,
                                   Offer& best) {
  using enum GroupBestMatch::State;
  const QueuedJob& job = *candidate.job;
  const RankProperties& ranks = candidate.queue->autocluster->ranks;
  const SlotIndex& index = indexes_.slots;
  uint64_t cost = 0;
  const auto is_acceptable = [&](Slot& slot) {
    const bool is_permitted = limit.permits(slot.index_entry->weight);
    if (!is_permitted && best.has_hit_limit) return false;
    if (!matcher_.is_match(job, slot)) return (cost += MatchListCache::kRejectionCost), false;
    best.has_hit_limit |= !is_permitted;
    return is_permitted;
  };
  const bool is_sorted =
      index.is_sorted_by_pre_job_rank() && ranks.is_slot_rank_uniform && !state_.timers.is_every_tick();
  const bool are_ties_sorted = is_sorted && index.is_sorted_by_post_job_rank();
  if (are_ties_sorted && ranks.are_constant && !indexes_.claims.is_enabled()) {
    best.slot = index.find(candidate.get_demand(), is_acceptable);
    return cost;
  }
  reset_group_bests();
  index.find(candidate.get_demand(), [&](Slot& slot) {
    GroupBestMatch& group_best = get_group_best(slot.node->group);
    const double pre_job_rank = slot.index_entry->pre_job_rank;
    // The job's Rank only breaks ties of the pre-job rank.
    if (is_sorted && !indexes_.ranks.has_startd_rank() && best.slot && pre_job_rank < best.ranks.pre_job)
      return true;
    if (is_sorted && group_best.state != kNone &&
        (group_best.state == kFinal || pre_job_rank < group_best.pre_job_rank))
      return (cost += MatchListCache::kRejectionCost), finalize_group(group_best);
    if (!is_acceptable(slot)) return false;
    cost += MatchListCache::kRankingCost;
    update_best({&slot}, job, SlotAd(evaluator_, slot), best);
    group_best = {kFound, pre_job_rank};
    return are_ties_sorted &&
           (ranks.are_constant || (ranks.is_job_rank_uniform && finalize_group(group_best)));
  });
  return cost;
}

void MatchFinder::search_claims(Offer::Kind kind, const QueuedJob& job, const SubmitterLimit& limit,
                                Offer& best) {
  using enum GroupBestMatch::State;
  PreemptibleClaims& claims = indexes_.claims;
  const RankProperties& ranks = job.queue->autocluster->ranks;
  const bool is_sorted = indexes_.ranks.are_all_claim_ranks_known() && ranks.is_slot_rank_uniform &&
                         !state_.timers.is_every_tick();
  const ClaimSearch search{kind, job, best, is_sorted, is_sorted && ranks.is_job_rank_uniform};
  const bool is_by_rank = kind == Offer::Kind::kByRank;
  const auto visit_group = [&](const ClaimGroup& group) {
    GroupBestMatch& group_best = get_group_best(group.node_group);
    if (group_best.state == kFinal || (!is_by_rank && group.key.remote_owner == job.submitter)) return false;
    if (group.key.rank > ranks.max_claim_rank) return false;
    const bool is_permitted = is_by_rank || limit.permits(group.key.weight);
    if (!is_permitted && (best.has_hit_limit || best.slot))
      return !limit.permits(claims.get_min_candidate_weight());
    if (is_sorted && group_best.state == kFound) {
      if (group.ranks.pre_job < group_best.pre_job_rank) return finalize_group(group_best);
      if (search.are_ties_sorted &&
          std::pair(group.ranks.post_job, filter_.get_max_preemption_rank(*group.key.remote_owner)) <
              group_best.score)
        return false;
    }
    return !search_claim_group(search, group, is_permitted) && finalize_group(group_best);
  };
  reset_group_bests();
  is_by_rank ? claims.find_by_rank(job.get_demand(), ranks.max_claim_rank, visit_group)
             : claims.find_by_priority(
                   job.get_demand(), accountant_.get_effective_priority(*job.submitter, now()), visit_group);
}

// Returns false if no later claim of the node group can be better than the best offer.
bool MatchFinder::search_claim_group(const ClaimSearch& search, const ClaimGroup& group, bool is_permitted) {
  using enum GroupBestMatch::State;
  const auto& [kind, job, best, is_sorted, are_ties_sorted] = search;
  const NegotiatorPolicy& policy = state_.pool.negotiator;
  const JobAd ad(evaluator_, job);
  const SubmitterStatistics remote_owner = accountant_.get_statistics(*group.key.remote_owner, now()),
                            submitter = accountant_.get_statistics(*job.submitter, now());
  GroupBestMatch& group_best = get_group_best(group.node_group);
  const ClaimGroup::Members& members = kind == Offer::Kind::kByRank ? group.by_rank : group.by_priority;
  for (auto next = members.begin(); next != members.end();) {
    const ClaimGroup::Member member = *next++;
    const std::pair ids(member.slot_id, member.claim_id);
    if (are_ties_sorted && group_best.state == kFound) {
      const std::pair max_score(group.ranks.post_job,
                                filter_.get_max_preemption_rank(member, remote_owner, submitter, ad));
      if (max_score < group_best.score) break;
      if (max_score == group_best.score && ids > group_best.ids) {
        next = members.upper_bound(member.get_last_with_same_run_time());
        continue;
      }
    }
    Claim& claim = state_.claims[member.claim_id];
    if (claim.is_ending() || claim.slot->node->draining) {
      indexes_.claims.exclude_for_cycle(claim);
      continue;
    }
    const SlotAd slot(evaluator_, claim);
    const NegotiatedAd negotiated(slot, &remote_owner, &submitter);
    if (best.slot && to_rank(evaluator_.evaluate(policy.pre_job_rank, negotiated, ad)) < best.ranks.pre_job) {
      if (is_sorted) return false;
      continue;
    }
    if (!can_preempt(kind, job, claim, slot, negotiated)) continue;
    best.has_hit_limit |= !is_permitted;
    if (!is_permitted) break;
    const std::pair score(group.ranks.post_job,
                          to_rank(evaluator_.evaluate(policy.preemption_rank, negotiated, ad)));
    update_best({.slot = claim.slot, .claim = &claim, .kind = kind, .preemption_rank = score.second}, job,
                negotiated, best);
    if (group_best.state == kNone || std::tie(score, group_best.ids) > std::tie(group_best.score, ids))
      group_best = {kFound, group.ranks.pre_job, score, ids};
  }
  return true;
}

bool MatchFinder::can_preempt(Offer::Kind kind, const QueuedJob& job, Claim& claim, const SlotAd& slot,
                              const classad::Ad& negotiated) {
  const NegotiatorPolicy& policy = state_.pool.negotiator;
  const bool is_by_priority = kind == Offer::Kind::kByPriority;
  const double rank = slot.evaluate_rank(job);
  if (is_by_priority ? rank != claim.rank : !(rank > claim.rank)) return false;
  if (is_by_priority &&
      !evaluator_.evaluate(policy.preemption_requirements, negotiated, JobAd(evaluator_, job)).is_true())
    return filter_.exclude_if_safe(claim), false;
  if (!policy.considers_early_preemption &&
      startd_policy_.get_remaining_retirement_s(claim, TimeInterval::at(now())) > 0)
    return indexes_.claims.exclude_for_cycle(claim), false;
  return matcher_.is_match(job, slot);
}

void MatchFinder::update_best(Offer offer, const QueuedJob& job, const classad::Ad& slot, Offer& best) {
  offer.ranks = indexes_.ranks.evaluate_match_ranks(job, slot, TimeInterval::at(now()));
  offer.has_hit_limit = best.has_hit_limit;
  if (!best.slot || offer.get_sort_key() > best.get_sort_key()) best = offer;
}

}  // namespace headroom::condor
