#include "models/condor/negotiator/index/rank_cache.h"

#include "models/condor/ads/negotiated_ad.h"

namespace headroom::condor {
namespace {

using namespace classad::literals;
using classad::Value;

// The contribution of RANK to `function`, or NaN if it is not a single number.
double get_rank_term(const classad::LinearForm& function, const classad::Bounds& rank) {
  if (function.slopes[2] == 0) return 0;
  return rank.constant.is_number() ? function.slopes[2] * rank.constant.get_number() : NAN;
}

}  // namespace

RankCache::RankCache(AdEvaluator& evaluator)
    : evaluator_(evaluator),
      policy_(evaluator.state.pool.negotiator),
      linear_ranks_(evaluator.state.slot_config_count) {
  for (const NodeGroup& group : evaluator.state.pool.groups)
    for (const SlotConfig& config : group.slots)
      has_startd_rank_ |= config.policy->rank->op != classad::Op::kLiteral;
}

SlotRanks RankCache::LinearRanks::evaluate_at(Resources size) const {
  const double cpus = size.cpus, memory = size.memory.to_double();
  return {pre_job.evaluate_at(cpus, memory),
          static_cast<float>(post_job.evaluate_at(cpus, memory)),
          clamp_slot_weight(weight.evaluate_at(cpus, memory)),
          is_linear,
          is_linear,
          is_linear};
}

const RankCache::LinearRanks& RankCache::get_linear_ranks(const Slot& slot, bool is_claimed) {
  LinearRanks& cached = linear_ranks_[slot.config_index][is_claimed ? 1 : 0];
  if (!cached.is_analyzed) cached = linearize_ranks(slot, is_claimed);
  return cached;
}

SlotRanks RankCache::get_ranks(const Slot& slot) {
  const LinearRanks& ranks = get_linear_ranks(slot, false);
  return ranks.is_linear ? ranks.evaluate_at(slot.free) : get_nonlinear_ranks(slot);
}

SlotRanks RankCache::get_ranks(const Claim& claim) {
  const LinearRanks& ranks = get_linear_ranks(*claim.slot, true);
  are_all_claim_ranks_known_ &= ranks.is_linear;
  return ranks.evaluate_at(claim.resources);
}

RankCache::LinearRanks RankCache::linearize_ranks(const Slot& slot, bool is_claimed) {
  const SlotAd partial(evaluator_, slot, SlotAd::Partial{.is_claimed = is_claimed});
  const NegotiatedAd negotiated(partial, nullptr, nullptr);
  const auto linearize = [&](Expr expr) {
    return classad::to_linear_form(expr, {"Cpus"_name, "Memory"_name, "Rank"_name},
                                   {negotiated, classad::kUnknownAd, Value::make_unknown()},
                                   evaluator_.interpreter);
  };
  const auto pre_job = linearize(policy_.pre_job_rank), post_job = linearize(policy_.post_job_rank),
             weight = is_claimed ? classad::LinearForm{} : linearize(slot.config->policy->weight);
  // A RANK that reads only the slot is evaluated for each slot, which makes the pre-job rank complete.
  if (!pre_job || !post_job || !weight || post_job->slopes[2] != 0 || weight->slopes[2] != 0 ||
      (!is_claimed && pre_job->slopes[2] != 0 && bound_ranks(slot, true).is_pre_job_known))
    return {.is_analyzed = true};
  return {true, true, *pre_job, *post_job, *weight};
}

MatchRanks RankCache::evaluate_match_ranks(const QueuedJob& job, const classad::Ad& slot,
                                           const TimeInterval& interval) {
  const JobAd ad(evaluator_, job, interval);
  const IntervalEvaluator slot_scope = evaluator_.bind_interval(slot, ad, interval);
  const classad::Bounds pre_job = slot_scope.get_bounds(policy_.pre_job_rank),
                        job_rank =
                            evaluator_.bind_interval(ad, slot, interval).get_bounds(ad.find("Rank"_name)),
                        post_job = slot_scope.get_bounds(policy_.post_job_rank);
  return {to_rank(pre_job.constant), job_rank.constant.is_number() ? to_rank(job_rank.constant) : 0,
          static_cast<float>(to_rank(post_job.constant)),
          pre_job.is_exact() && job_rank.is_exact() && post_job.is_exact()};
}

RankProperties RankCache::analyze_ranks(const QueuedJob& job, bool includes_claims) {
  const TimeInterval future = evaluator_.get_entire_future();
  const JobAd ad(evaluator_, job, future);
  const Value job_rank_expr = ad.find("Rank"_name);
  RankProperties result{.are_constant = !has_startd_rank_ && !job_rank_expr.is(classad::Type::kExpression)};
  if (result.are_constant) return result;
  result.max_claim_rank = -HUGE_VAL;
  for (const bool is_claimed : {false, true}) {
    if (is_claimed && !includes_claims) break;
    for (const std::span<const Node> nodes : evaluator_.state.nodes_by_group) {
      std::optional<double> previous_term;
      std::optional<Value> previous_job_rank;
      for (const Slot& slot : nodes[0].get_slots()) {
        const SlotAd partial(evaluator_, slot, SlotAd::Partial{.is_claimed = is_claimed});
        const classad::Bounds rank =
            evaluator_.bind_interval(partial, ad, future).get_bounds(slot.config->policy->rank);
        if (is_claimed) result.max_claim_rank = std::max(result.max_claim_rank, get_upper_bound(rank, 0));
        const double term = get_rank_term(get_linear_ranks(slot, is_claimed).pre_job, rank);
        // With a very large term, rounding would discard the other terms of the rank.
        result.is_slot_rank_uniform &= std::abs(term) < 0x1p50 && term == previous_term.value_or(term);
        previous_term = term;
        const Value job_rank = evaluator_.bind_interval(ad, NegotiatedAd(partial, nullptr, nullptr), future)
                                   .get_bounds(job_rank_expr)
                                   .constant;
        result.is_job_rank_uniform &=
            !job_rank.is(classad::Type::kAbsent) && job_rank == previous_job_rank.value_or(job_rank);
        previous_job_rank = job_rank;
      }
    }
  }
  return result;
}

SlotRanks RankCache::get_nonlinear_ranks(const Slot& slot) {
  constexpr size_t kMaxCacheSize = 1 << 18;
  if (ranks_by_free_size_.size() > kMaxCacheSize) ranks_by_free_size_.clear();
  const uint64_t size =
      static_cast<uint64_t>(slot.free.cpus) << 32 | static_cast<uint64_t>(slot.free.memory.count);
  const auto [entry, is_new] = ranks_by_free_size_.try_emplace({slot.config, size});
  if (is_new) entry->second = bound_ranks(slot, false);
  const SlotRanks& ranks = entry->second;
  return ranks.is_pre_job_known && ranks.is_post_job_known && ranks.is_weight_known ? ranks
                                                                                    : bound_ranks(slot, true);
}

SlotRanks RankCache::bound_ranks(const Slot& slot, bool is_node_known) {
  const SlotAd partial(evaluator_, slot,
                       SlotAd::Partial{.is_node_known = is_node_known, .is_free_size_known = true});
  const IntervalEvaluator scope =
      evaluator_.bind_partial(partial, classad::kUnknownAd, Value::make_unknown());
  const classad::Bounds pre_job = scope.get_bounds(policy_.pre_job_rank),
                        post_job = scope.get_bounds(policy_.post_job_rank);
  Value weight = scope.get_bounds(slot.config->policy->weight).constant;
  const bool is_weight_known = !weight.is(classad::Type::kAbsent);
  if (!is_weight_known) weight = evaluator_.evaluate(slot.config->policy->weight, SlotAd(evaluator_, slot));
  return {to_rank(pre_job.constant), static_cast<float>(to_rank(post_job.constant)),
          to_slot_weight(weight),    pre_job.is_exact(),
          post_job.is_exact(),       is_weight_known};
}

}  // namespace headroom::condor
