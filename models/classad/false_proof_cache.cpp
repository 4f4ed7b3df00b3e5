#include "models/classad/false_proof_cache.h"

#include "models/classad/references.h"

namespace headroom::classad {
namespace {

constexpr size_t kMaxProofCount = 1 << 15;
constexpr int kMaxMissBudget = 100'000, kMissBudgetPerHit = 4;

bool contains_value(Value outer, Value inner) {
  if (!outer.is(Type::kRange) || !inner.is(Type::kRange)) return outer == inner && !outer.is(Type::kBounded);
  return outer.get_integer() <= inner.get_integer() && inner.get_range_high() <= outer.get_range_high() &&
         (outer.may_be_absent() || !inner.may_be_absent());
}

}  // namespace

// Forwards lookups to `ad` and records them. A new lookup invalidates the cached proofs.
class FalseProofCache::RecordingAd final : public Ad {
 public:
  RecordingAd(const Ad& ad, bool is_target, ProofSet& proofs)
      : ad_(ad), is_target_(is_target), proofs_(proofs) {}

  Value find(Name name) const override {
    const Value found = ad_.find(name);
    if (const AttributeLookup lookup{name, is_target_}; !std::ranges::contains(proofs_.lookups, lookup)) {
      proofs_.lookups.push_back(lookup);
      proofs_.inputs_by_hash.clear();
    }
    if (found.is(Type::kExpression)) record_expression(found.get_node());
    return found;
  }

  void record_expression(Expr expr) const {
    constexpr size_t kMaxVisitedCount = 64;
    if (proofs_.reads_time || std::ranges::contains(proofs_.visited, expr)) return;
    proofs_.visited.push_back(expr);
    References references;
    references.add_expression(expr);
    proofs_.reads_time = references.reads_time || proofs_.visited.size() > kMaxVisitedCount;
    if (proofs_.reads_time) proofs_.inputs_by_hash.clear();
  }

 private:
  const Ad& ad_;
  bool is_target_;
  ProofSet& proofs_;
};

uint64_t FalseProofCache::read_inputs(const ProofSet& proofs, const Context& context) {
  inputs_.clear();
  for (const auto [name, in_target] : proofs.lookups) inputs_.push_back(context.get_ad(in_target).find(name));
  if (proofs.reads_time) inputs_.push_back(context.now);
  uint64_t hash = 0;
  // Hash only integers, since addresses differ between runs.
  for (const Value input : inputs_)
    hash = (hash + (input.is(Type::kInteger) ? input.get_integer() : 0) +
            static_cast<uint64_t>(input.get_type())) *
           0x9E3779B97F4A7C15;
  return hash;
}

bool FalseProofCache::may_be_true(Expr expr, const Context& context, Evaluator& evaluator) {
  ProofSet& proofs = proofs_[expr];
  if (proofs.miss_budget == 0) return compute_bounds(expr, context, evaluator).may_be_true();
  uint64_t hash = read_inputs(proofs, context);
  if (const auto cached = proofs.inputs_by_hash.find(hash);
      cached != proofs.inputs_by_hash.end() && std::ranges::equal(cached->second, inputs_, contains_value)) {
    proofs.miss_budget = std::min(proofs.miss_budget + kMissBudgetPerHit, kMaxMissBudget);
    return false;
  }
  --proofs.miss_budget;
  const RecordingAd my(context.my, false, proofs), target(context.target, true, proofs);
  my.record_expression(expr);
  if (compute_bounds(expr, {my, target, context.now}, evaluator).may_be_true()) return true;
  if (proofs.inputs_by_hash.size() == kMaxProofCount) proofs.inputs_by_hash.clear();
  if (proofs.inputs_by_hash.empty()) hash = read_inputs(proofs, context);
  // A proof for a short interval, created during bisection, must not evict one for an entire run.
  std::vector<Value>& cached = proofs.inputs_by_hash[hash];
  const auto supersedes = [](Value now, Value previous) {
    return !now.is(Type::kRange) || !previous.is(Type::kRange) ||
           (now.may_be_absent() >= previous.may_be_absent() &&
            now.get_range_high() >= previous.get_range_high());
  };
  if (cached.empty() || std::ranges::equal(inputs_, cached, supersedes)) cached = inputs_;
  return false;
}

}  // namespace headroom::classad
