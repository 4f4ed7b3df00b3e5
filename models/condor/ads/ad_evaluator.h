#pragma once

#include "models/condor/ads/interval_evaluator.h"
#include "models/condor/state/simulation_state.h"
#include "models/condor/state/time_interval.h"

namespace headroom::condor {

// Evaluates ClassAd expressions at the simulation's current time, and owns the strings that they produce.
class AdEvaluator {
 public:
  explicit AdEvaluator(const SimulationState& simulation_state)
      : state(simulation_state),
        common_job_attributes(state.pool.schedd.job_defaults.get_names()),
        interpreter(state.options.random) {
    for (const workload::Column& column : state.catalog.columns) common_job_attributes.add(column.name);
  }

  const SimulationState& state;
  classad::NameFilter common_job_attributes;  // The workload's columns and the site's defaults.
  classad::Evaluator interpreter;
  absl::flat_hash_map<decltype(JobRetryState::holds_by_reason), Expr> holds_by_reason_cache;

  TimeInterval get_current_instant() const { return TimeInterval::at(state.now()); }
  TimeInterval get_entire_future() const {
    return TimeInterval::over(state.now(), state.now() + kMaxLookahead);
  }

  // The value of time().
  classad::Value get_unix_time(const TimeInterval& interval) const {
    return interval.get_seconds_since(-std::chrono::seconds(state.unix_time_at_zero));
  }
  classad::Value get_unix_time() const {
    return classad::Value::from_integer(state.unix_time_at_zero + sim::to_whole_seconds(state.now()));
  }
  classad::Value to_timestamp(Time time) const {
    return time == sim::kNever ? classad::Value::make_absent() : get_unix_time(TimeInterval::at(time));
  }

  classad::Value make_string(std::string_view text) { return interpreter.get_arena().intern_string(text); }

  // A null expression evaluates to undefined.
  classad::Value evaluate(Expr expr, const classad::Ad& my, const classad::Ad& target = classad::kEmptyAd) {
    if (!expr || expr->op == classad::Op::kLiteral) return expr ? expr->value : classad::Value();
    return interpreter.evaluate(expr, {my, target, get_unix_time()});
  }

  // Evaluates the result of an attribute lookup, which may be absent, a value or an expression.
  classad::Value resolve(classad::Value attribute, const classad::Ad& my,
                         const classad::Ad& target = classad::kEmptyAd) {
    if (attribute.is(classad::Type::kExpression)) return evaluate(attribute.get_node(), my, target);
    return attribute.is(classad::Type::kAbsent) ? classad::Value() : attribute;
  }

  IntervalEvaluator bind_interval(const classad::Ad& my, const classad::Ad& target,
                                  const TimeInterval& interval) {
    return {interpreter,
            {my, target, get_unix_time(interval)},
            interval.is_exact,
            state.timers.is_every_tick() ? nullptr : &proof_cache_};
  }

  // For ads with unknown attributes. `unix_time` may be unknown too.
  IntervalEvaluator bind_partial(const classad::Ad& my, const classad::Ad& target, classad::Value unix_time) {
    return {interpreter, {my, target, unix_time}, false};
  }

 private:
  classad::FalseProofCache proof_cache_;
};

// An attribute that a classad::OverlayAd adds to, or overrides in, another ad.
using AttributeOverride = std::pair<classad::Name, classad::Value>;

}  // namespace headroom::condor
