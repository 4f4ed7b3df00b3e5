#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <string>

#include "models/classad/ad.h"
#include "models/classad/expression.h"
#include "sim/random.h"

namespace headroom::classad {

class Regex;

// The evaluation context. `now` is an integer, or a range when computing bounds.
struct Context {
  const Ad& my = kEmptyAd;
  const Ad& target = kEmptyAd;
  Value now = Value::from_integer(0);

  const Ad& get_ad(bool in_target) const { return in_target ? target : my; }
};

// Evaluates with the semantics of HTCondor's daemons. Not thread-safe, since it owns the strings and lists
// that evaluation creates; expressions and ads may be shared between threads.
class Evaluator {
 public:
  // Limits on reference resolution. Exceeding one, as a cycle does, makes the result an error value.
  static constexpr int kMaxDepth = 4000;
  static constexpr int kMaxReferences = 200'000;

  explicit Evaluator(sim::RandomStreams random = {});
  ~Evaluator();

  Value evaluate(Expr expr, const Context& context, bool in_target = false);
  bool evaluates_to_true(Expr expr, const Context& context) { return evaluate(expr, context).is_true(); }

  // Evaluates `found`, the result of an attribute lookup in `context.my`.
  Value resolve_value(Value found, const Context& context) {
    if (found.is(Type::kExpression)) return evaluate(found.get_node(), context);
    return found.is(Type::kAbsent) ? Value::make_undefined() : found;
  }
  Value evaluate_attribute(Name name, const Context& context) {
    return resolve_value(context.my.find(name), context);
  }

  // Returns null if `source` has a syntax error. Results are cached by `source`.
  Expr compile(const std::string& source);
  Arena& get_arena() { return arena_; }

 private:
  friend class Call;

  Value visit_node(const Node& node, bool in_target);
  Value follow_reference(Expr expr, bool in_target);
  Value look_up_attribute(const Node& node, bool in_target);
  Value select_member(Value base, Name name);
  Value apply_subscript(Value base, Value index);
  Value call_function(const Node& node, bool in_target);

  sim::RandomStreams random_;
  Arena arena_;
  absl::flat_hash_map<std::string, Expr> compiled_;
  absl::flat_hash_map<std::string, std::unique_ptr<Regex>> regexes_;
  const Context* context_ = nullptr;
  int depth_ = 0;
  int reference_count_ = 0;
  uint64_t draw_count_ = 0;
};

}  // namespace headroom::classad
