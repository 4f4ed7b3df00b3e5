#include "models/condor/schedd/job_policy.h"

#include "models/classad/printer.h"

namespace headroom::condor {
namespace {

using namespace classad::literals;
using classad::Type;
using classad::Value;

struct JobRule {
  PolicyAction action;
  std::string_view attribute, command;
  classad::Name name = classad::hash_name(attribute);
};

constexpr JobRule kJobRules[] = {{PolicyAction::kVacate, "PeriodicVacate", "periodic_vacate"},
                                 {PolicyAction::kHold, "PeriodicHold", "periodic_hold"},
                                 {PolicyAction::kRelease, "PeriodicRelease", "periodic_release"},
                                 {PolicyAction::kRemove, "PeriodicRemove", "periodic_remove"}};

bool is_possible_in(PolicyAction action, JobStatus status) {
  if (action == PolicyAction::kVacate) return status == JobStatus::kRunning;
  return action == PolicyAction::kRemove ||
         (action == PolicyAction::kRelease) == (status == JobStatus::kHeld);
}

Value to_value(Expr expr) { return expr ? Value::from_expression(expr) : Value::make_undefined(); }

std::optional<FiredRule> check_duration_limits(const QueuedJob& job, const JobAd& ad,
                                               const IntervalEvaluator& scope, Time time) {
  const auto is_exceeded = [&](Value limit, Time since) {
    return sim::to_seconds(time - since) > get_lower_bound(scope.get_bounds(limit), HUGE_VAL);
  };
  if (const Value limit = ad.find_declared("AllowedJobDuration"_name);
      is_exceeded(limit, job.history->last_match))
    return FiredRule{PolicyAction::kHold, "allowed_job_duration", "job duration", hold_code::kJobDuration,
                     limit};
  if (const Value limit = ad.find_declared("AllowedExecuteDuration"_name);
      job.claim->is_launched && is_exceeded(limit, job.history->last_start))
    return FiredRule{PolicyAction::kHold, "allowed_execute_duration", "execute duration",
                     hold_code::kExecuteDuration, limit};
  return std::nullopt;
}

}  // namespace

JobPolicy::JobPolicy(const Daemon& base) : Daemon(base) {
  for (const JobStatus status : {JobStatus::kIdle, JobStatus::kRunning, JobStatus::kHeld}) {
    const AttributeOverride known[] = {{"JobStatus"_name, Value::from_integer(static_cast<int>(status))}};
    const classad::OverlayAd any_job(classad::kUnknownAd, known);
    const IntervalEvaluator scope =
        evaluator_.bind_partial(any_job, classad::kEmptyAd, Value::make_unknown());
    for (const PolicyRule& rule : state_.pool.schedd.rules)
      if (is_possible_in(rule.action, status) && scope.may_be_true(rule.expr))
        system_rules_[static_cast<size_t>(status)].push_back(&rule);
  }
}

bool JobPolicy::has_own_rules(const JobAd& ad) {
  static constexpr classad::Name kAttributes[] = {
      "PeriodicVacate"_name, "PeriodicHold"_name, "PeriodicRelease"_name,    "PeriodicRemove"_name,
      "OnExitHold"_name,     "OnExitRemove"_name, "AllowedJobDuration"_name, "AllowedExecuteDuration"_name};
  return ad.declares_any(kAttributes);
}

bool JobPolicy::is_applicable(PolicyAction action, const QueuedJob& job) const {
  const ScheddPolicy& schedd = state_.pool.schedd;
  if (action == PolicyAction::kVacate && !schedd.release->has_periodic_vacate()) return false;
  if (action != PolicyAction::kRelease) return is_possible_in(action, job.status);
  return job.status == JobStatus::kHeld &&
         (schedd.max_releases < 0 || job.get_retry_state().num_holds < schedd.max_releases) &&
         (job.get_retry_state().hold.code != hold_code::kUserRequest ||
          schedd.release->releases_user_holds());
}

Time JobPolicy::get_duration_check_time(const QueuedJob& job) const {
  if (!job.has_own_policy || !job.claim->is_launched || !state_.pool.schedd.release->has_duration_limits())
    return sim::kNever;
  const std::optional<int64_t> limit_s =
      JobAd(evaluator_, job).find_declared("AllowedJobDuration"_name).to_integer();
  return limit_s && *limit_s >= 0 && *limit_s < sim::to_whole_seconds(kMaxLookahead)
             ? job.history->last_start + std::chrono::seconds(*limit_s + 1)
             : sim::kNever;
}

std::optional<FiredRule> JobPolicy::check_periodic_rules(const QueuedJob& job, const TimeInterval& interval) {
  const JobAd ad(evaluator_, job, interval);
  const IntervalEvaluator scope = evaluator_.bind_interval(ad, classad::kEmptyAd, interval);
  if (job.has_own_policy && job.status == JobStatus::kRunning &&
      state_.pool.schedd.release->has_duration_limits())
    if (auto fired = check_duration_limits(job, ad, scope, interval.to)) return fired;
  for (const auto& [action, attribute, command, name] : kJobRules) {
    if (!is_applicable(action, job)) continue;
    if (const Value expr = job.has_own_policy ? ad.find_declared(name) : Value::make_absent();
        !expr.is(Type::kAbsent)) {
      const classad::Bounds result = scope.get_bounds(expr);
      if (result.may_be_true())
        return FiredRule{action,
                         command,
                         attribute,
                         hold_code::kJobPolicy,
                         expr,
                         ad.find_declared("PeriodicHoldReason"_name),
                         ad.find_declared("PeriodicHoldSubCode"_name)};
      if (expr.is(Type::kExpression) && result.may_be(~classad::Bounds::kNumber) &&
          state_.pool.schedd.release->holds_on_undefined_policy()) {
        if (job.status == JobStatus::kRunning)
          return FiredRule{PolicyAction::kHold, command, attribute, hold_code::kJobPolicyUndefined, expr};
        // The schedd takes no action on an undefined result, but evaluates no further rule.
        if (!result.may_be(classad::Bounds::kNumber)) return std::nullopt;
      }
    }
    for (const PolicyRule* rule : get_system_rules(job.status))
      if (rule->action == action && scope.may_be_true(rule->expr))
        return FiredRule{action,
                         rule->knob,
                         rule->knob,
                         hold_code::kSystemPolicy,
                         Value::from_expression(rule->expr),
                         to_value(rule->reason),
                         to_value(rule->subcode)};
  }
  return std::nullopt;
}

std::optional<FiredRule> JobPolicy::check_exit_rules(const QueuedJob& job) {
  if (!has_rules(job)) return std::nullopt;
  const bool is_proven_false =
      job.claim->is_policy_false_until_exit && job.history->exit_status == ExitStatus::kSuccess;
  // Bounding the rules first avoids computing the samples of most jobs.
  if (state_.timers.is_every_tick() ||
      (!is_proven_false && check_periodic_rules(job, TimeInterval::over(now(), now()))))
    if (auto fired = check_periodic_rules(job, TimeInterval::at(now()))) return fired;
  if (!job.has_own_policy) return std::nullopt;
  const JobAd ad(evaluator_, job);
  if (const Value expr = ad.find_declared("OnExitHold"_name); evaluator_.resolve(expr, ad).is_true())
    return FiredRule{PolicyAction::kHold,
                     "on_exit_hold",
                     "OnExitHold",
                     hold_code::kJobPolicy,
                     expr,
                     ad.find_declared("OnExitHoldReason"_name),
                     ad.find_declared("OnExitHoldSubCode"_name),
                     false};
  const Value expr = ad.find_declared("OnExitRemove"_name), result = evaluator_.resolve(expr, ad);
  if (result.is_number() && !result.is_true())
    return FiredRule{PolicyAction::kVacate, "on_exit_remove", "OnExitRemove", 0, expr, {}, {}, false};
  return std::nullopt;
}

// The text must equal HTCondor's, because release rules match it with regexp().
Value JobPolicy::get_default_reason(const FiredRule& rule) {
  const auto [entry, is_new] = default_reasons_.try_emplace({rule.expr, rule.cause, rule.hold_code});
  if (!is_new) return entry->second;
  if (rule.hold_code == hold_code::kJobDuration || rule.hold_code == hold_code::kExecuteDuration)
    return entry->second = evaluator_.make_string(fmt::format("The job exceeded allowed {}", rule.attribute));
  return entry->second = evaluator_.make_string(
             fmt::format("The {} {} expression '{}' evaluated to {}",
                         rule.hold_code == hold_code::kSystemPolicy ? "system macro" : "job attribute",
                         rule.attribute, classad::to_source(rule.expr),
                         rule.hold_code == hold_code::kJobPolicyUndefined ? "UNDEFINED" : "TRUE"));
}

Hold JobPolicy::apply_rule(const QueuedJob& job, const FiredRule& rule) {
  const JobAd ad(evaluator_, job);
  log_.trace_rule(job, rule.cause, rule.expr, ad, classad::kEmptyAd);
  if (rule.action != PolicyAction::kHold) return {};
  Value reason = evaluator_.resolve(rule.reason, ad);
  if (!reason.is(Type::kString)) reason = get_default_reason(rule);
  return {rule.hold_code, static_cast<int>(evaluator_.resolve(rule.subcode, ad).to_integer().value_or(0)),
          &reason.get_text()};
}

}  // namespace headroom::condor
