#include "models/condor/schedd/job_transformer.h"

#include "models/classad/references.h"

namespace headroom::condor {

using namespace classad::literals;
using classad::Type;
using classad::Value;

// Jobs with equal inputs share the result, including one copy of their attributes.
bool JobTransformer::admit_job(QueuedJob& job) {
  constexpr size_t kMaxCacheSize = 1 << 16;
  const workload::Job& spec = *job.spec;
  const ScheddPolicy& policy = state_.pool.schedd;
  if (policy.transforms.empty() && policy.submit_requirements.empty())
    return (job.request = evaluate_request(job)), true;
  DependencyScope& scope = scopes_[spec.submission];
  if (scope == DependencyScope::kNotAnalyzed) scope = analyze_dependencies(job);
  if (scope == DependencyScope::kJob || state_.timers.is_every_tick()) return admit_uncached(job);
  const std::pair key(
      uint64_t{spec.submission} << 32 | (scope == DependencyScope::kOwner ? spec.owner : 0),
      static_cast<uint64_t>(spec.request_mib) << 32 | static_cast<uint32_t>(spec.request_cpus));
  if (const auto found = cache_.find(key); found != cache_.end()) {
    job.attributes = found->second.attributes;
    job.request = found->second.request;
    return true;
  }
  if (!admit_uncached(job)) return false;
  if (cache_.size() < kMaxCacheSize)
    cache_[key] = {job.attributes = &cached_attributes_.emplace_back(*job.attributes), job.request};
  return true;
}

bool JobTransformer::admit_uncached(QueuedJob& job) {
  for (const classad::Transform& transform : state_.pool.schedd.transforms) apply_transform(transform, job);
  for (const PolicyRule& rule : state_.pool.schedd.submit_requirements) {
    const JobAd ad(evaluator_, job);
    if (evaluator_.evaluate(rule.expr, classad::kEmptyAd, ad).is_true()) continue;
    log_.trace_rule(job, rule.knob + " refused it", Value::from_expression(rule.expr), classad::kEmptyAd, ad);
    return false;
  }
  job.request = evaluate_request(job);
  return true;
}

JobTransformer::DependencyScope JobTransformer::analyze_dependencies(const QueuedJob& job) {
  const ScheddPolicy& policy = state_.pool.schedd;
  const JobAd ad(evaluator_, job);
  classad::References references;
  std::vector<classad::Name> names = {"RequestMemory"_name, "RequestCpus"_name};
  for (const classad::Transform& transform : policy.transforms) {
    references.add_expression(transform.requirements, ad);
    for (const classad::Transform::Step& step : transform.steps) {
      references.add_expression(step.expr, ad);
      names.push_back(step.name);
    }
  }
  for (const PolicyRule& rule : policy.submit_requirements) references.add_expression(rule.expr, ad);
  // The job's row decides whether its own value or the default applies, so both are analyzed.
  for (const classad::Name name : names)
    for (const Value found : {job.attributes->find(name), policy.job_defaults.find(name)})
      if (found.is(Type::kExpression)) references.add_expression(found.get_node(), ad);
  for (const Expr reference : references.attributes) names.push_back(reference->name);
  if (references.reads_time || references.is_opaque ||
      std::ranges::any_of(names, [&](classad::Name name) { return ad.varies_per_job(name); }))
    return DependencyScope::kJob;
  const auto is_owner_attribute = [](classad::Name name) {
    return name == "Owner"_name || name == "User"_name;
  };
  return std::ranges::any_of(names, is_owner_attribute) ? DependencyScope::kOwner : DependencyScope::kNone;
}

void JobTransformer::apply_transform(const classad::Transform& transform, QueuedJob& job) {
  using Verb = classad::Transform::Command;
  const JobAd ad(evaluator_, job);
  if (transform.requirements && !evaluator_.evaluate(transform.requirements, ad).is_true()) return;
  for (const classad::Transform::Step& step : transform.steps) {
    const bool reads_old_value = step.command != Verb::kSet && step.command != Verb::kEvalSet;
    const Value old_value = reads_old_value ? ad.find(step.name) : Value::make_absent();
    const bool is_present = !old_value.is(Type::kAbsent);
    if (step.command == Verb::kSet || (step.command == Verb::kDefault && !is_present))
      job.set_attribute(step.name, classad::to_attribute_value(step.expr));
    if (step.command == Verb::kEvalSet) job.set_attribute(step.name, evaluator_.evaluate(step.expr, ad));
    if (is_present && (step.command == Verb::kCopy || step.command == Verb::kRename))
      job.set_attribute(step.destination, old_value);
    if (is_present && (step.command == Verb::kDelete || step.command == Verb::kRename))
      job.set_attribute(step.name, Value::make_undefined());
  }
}

Resources JobTransformer::evaluate_request(const QueuedJob& job) {
  const JobAd ad(evaluator_, job);
  const auto evaluate_amount = [&](Value request) {
    return std::clamp<int64_t>(evaluator_.resolve(request, ad).to_integer().value_or(kImpossibleRequest), 0,
                               kImpossibleRequest);
  };
  const Value memory = ad.find_request_memory();
  const bool is_omitted = memory.is(Type::kAbsent) || memory.is(Type::kUndefined);
  return {static_cast<int32_t>(evaluate_amount(ad.find_request_cpus())),
          Mib{is_omitted ? 0 : evaluate_amount(memory)}};
}

}  // namespace headroom::condor
