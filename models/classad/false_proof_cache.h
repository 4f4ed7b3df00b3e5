#pragma once

#include <absl/container/node_hash_map.h>

#include "models/classad/bounds.h"

namespace headroom::classad {

// Caches proofs that an expression is never true. A proof applies to any ads with equal attribute values or
// narrower ranges, so a memory rule is bounded once per request size instead of once per job.
class FalseProofCache {
 public:
  // Returns false only if compute_bounds() has proven that `expr` cannot be true.
  bool may_be_true(Expr expr, const Context& context, Evaluator& evaluator);

 private:
  struct AttributeLookup {
    Name name;
    bool in_target;

    bool operator==(const AttributeLookup&) const = default;
  };
  struct ProofSet {
    std::vector<AttributeLookup> lookups;  // Union of the lookups of all proofs.
    std::vector<Expr> visited;
    bool reads_time = false;
    absl::flat_hash_map<uint64_t, std::vector<Value>> inputs_by_hash;  // The hash excludes ranges.
    int miss_budget = 1000;  // Caching stops at 0, for an expression with a low hit rate.
  };
  class RecordingAd;

  uint64_t read_inputs(const ProofSet& proofs, const Context& context);

  absl::node_hash_map<Expr, ProofSet> proofs_;
  std::vector<Value> inputs_;
};

}  // namespace headroom::classad
