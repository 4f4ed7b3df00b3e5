#include "models/condor/ads/matcher.h"

namespace headroom::condor {
namespace {

using namespace classad::literals;
using classad::Name;
using classad::Scope;
using classad::Type;
using classad::Value;

void add_unique(std::vector<Name>& names, Name name) {
  if (!std::ranges::contains(names, name)) names.push_back(name);
}

}  // namespace

Matcher::Matcher(AdEvaluator& evaluator, DynamicSlotSizer& sizer) : evaluator_(evaluator), sizer_(sizer) {
  const Pool& pool = evaluator.state.pool;
  classad::References slot_references, job_references;
  for (const NodeGroup& group : pool.groups) {
    const SlotPolicy* previous = nullptr;
    for (const SlotConfig& config : group.slots) {
      if (std::exchange(previous, config.policy.get()) == config.policy.get()) continue;
      classad::References start_references;
      start_references.add_expression(config.policy->start, config.policy->attributes);
      // The dynamic slot's Memory is a function of the request.
      if (config.partitionable && start_references.has_attribute("Memory"_name))
        add_unique(significant_attributes_, "RequestMemory"_name);
      for (const Expr expr :
           {config.policy->start, config.policy->rank, pool.negotiator.pre_job_rank,
            pool.negotiator.post_job_rank, pool.negotiator.preemption_requirements, pool.defrag.start})
        slot_references.add_expression(expr, config.policy->attributes);
    }
  }
  for (const Expr expr : pool.schedd.added_requirements) job_references.add_expression(expr);
  job_references.add_expression(pool.schedd.image_size_clause);
  job_references.add_expression(pool.schedd.request_covers_image_clause);
  has_added_requirements_ = !pool.schedd.added_requirements.empty() || pool.schedd.image_size_clause;

  for (const Expr reference : slot_references.attributes)
    if (reference->scope == Scope::kTarget ||
        (reference->scope == Scope::kUnqualified && !is_slot_attribute(reference->name)))
      add_unique(significant_attributes_, reference->name);
  for (const Expr reference : job_references.attributes) add_unique(significant_attributes_, reference->name);
  has_opaque_references_ = slot_references.is_opaque || job_references.is_opaque;
  update_time_dependence(slot_references);
  update_time_dependence(job_references);
}

void Matcher::update_time_dependence(const classad::References& references) {
  depends_on_time_ = depends_on_time_ || references.reads_time || references.is_opaque ||
                     std::ranges::any_of(references.attributes,
                                         [](Expr reference) { return is_clock_attribute(reference->name); });
}

const classad::References& Matcher::get_references(Expr expr) {
  const auto [entry, is_new] = references_.try_emplace(expr);
  if (is_new) {
    entry->second.add_expression(expr);
    update_time_dependence(entry->second);
  }
  return entry->second;
}

uint32_t Matcher::get_autocluster_id(const QueuedJob& job) {
  const JobAd ad(evaluator_, job);
  if (significant_attributes_.empty() && !has_opaque_references_ && !job.has_requirements &&
      ad.find_declared("Rank"_name).is(Type::kAbsent))
    return 0;
  names_ = significant_attributes_;
  add_unique(names_, "Requirements"_name);
  add_unique(names_, "Rank"_name);
  signature_.clear();
  bool is_opaque = has_opaque_references_;
  for (size_t i = 0; i < names_.size(); ++i) {  // NOLINT(modernize-loop-convert): the loop appends to names_.
    signature_.push_back(ad.find(names_[i]));
    if (!signature_.back().is(Type::kExpression)) continue;
    const classad::References& references = get_references(signature_.back().get_node());
    is_opaque = is_opaque || references.is_opaque;
    for (const Expr reference : references.attributes) add_unique(names_, reference->name);
  }
  if (is_opaque)
    signature_.insert(signature_.end(), {Value::from_integer(job.workload_index),
                                         Value::from_integer(job.entered_status.count())});
  return autocluster_ids_.try_emplace(signature_, autocluster_ids_.size() + 1).first->second;
}

Expr Matcher::get_start_expression(const Slot& slot) const {
  return slot.node->draining ? evaluator_.state.pool.defrag.start : slot.config->policy->start;
}

bool Matcher::is_match(const QueuedJob& job, Slot& slot) {
  constexpr Duration kMinLookahead = std::chrono::minutes(1),
                     kMaxRejectionLookahead = std::chrono::hours(100);
  HEADROOM_ASSERT(job.queue && !slot.static_claim);
  const Time now = evaluator_.state.now();
  CachedRejection& cached = slot.rejection.get_mutable();
  if (cached.autocluster_id == job.queue->autocluster_id && cached.node_version == slot.node->version &&
      now <= cached.valid_until)
    return false;
  if (is_match(job, SlotAd(evaluator_, slot))) return true;
  if (evaluator_.state.timers.is_every_tick()) return false;
  const TimeInterval future = TimeInterval::over(now, now + cached.lookahead);
  const bool is_proven =
      !may_match(job, SlotAd(evaluator_, slot, future), get_start_expression(slot), future);
  cached = {job.queue->autocluster_id, slot.node->version,
            is_proven ? future.to : now - sim::kClockResolution,
            std::clamp(is_proven ? cached.lookahead * 2 : cached.lookahead / 4, kMinLookahead,
                       kMaxRejectionLookahead)};
  return false;
}

bool Matcher::is_match(const QueuedJob& job, const SlotAd& slot) {
  const Expr start = get_start_expression(slot.get_slot());
  if (start && start->value.is_true() && !job.has_requirements && !has_added_requirements_) return true;
  return may_match(job, slot, start, evaluator_.get_current_instant());
}

// The startd evaluates START again on the dynamic slot that it creates.
bool Matcher::may_match_dynamic_slot(const QueuedJob& job, const SlotAd& parent, Expr start,
                                     const TimeInterval& interval) {
  const JobAd ad(evaluator_, job, interval);
  // The slot gets the modified request, or the original one if the modified one does not fit.
  const auto bound_amount = [&](int64_t request, Expr modify) {
    const classad::Bounds modified = evaluator_.bind_interval(ad, parent, interval).get_bounds(modify);
    const auto to_integer = [](double amount) {
      return static_cast<int64_t>(std::clamp<double>(amount, 1, INT32_MAX));
    };
    const auto fallback = static_cast<double>(request);
    return Value::from_range(std::min(request, to_integer(get_lower_bound(modified, fallback))),
                             std::max(request, to_integer(get_upper_bound(modified, fallback))));
  };
  const SlotPolicy& policy = *parent.get_slot().config->policy;
  const Resources exact = interval.is_exact ? sizer_.compute_resources(parent.get_slot(), job) : Resources{};
  const AttributeOverride dynamic_slot[] = {
      {"Cpus"_name, interval.is_exact ? Value::from_integer(exact.cpus)
                                      : bound_amount(job.get_demand().cpus, policy.modify_cpus)},
      {"Memory"_name, interval.is_exact ? Value::from_integer(exact.memory.count)
                                        : bound_amount(job.get_demand().memory.count, policy.modify_memory)},
      {"SlotType"_name, evaluator_.make_string("Dynamic")},
      {"PartitionableSlot"_name, Value::make_undefined()},
      {"DynamicSlot"_name, Value::from_boolean(true)}};
  return evaluator_.bind_interval(classad::OverlayAd(parent, dynamic_slot), ad, interval).may_be_true(start);
}

bool Matcher::may_match(const QueuedJob& job, const SlotAd& slot, Expr start, const TimeInterval& interval) {
  const JobAd ad(evaluator_, job, interval);
  if (!evaluator_.bind_interval(slot, ad, interval).may_be_true(start)) return false;
  if (slot.get_slot().config->policy->start_reads_size && slot.is_partitionable() &&
      !may_match_dynamic_slot(job, slot, start, interval))
    return false;
  const IntervalEvaluator job_scope = evaluator_.bind_interval(ad, slot, interval);
  const Value requirements = ad.find("Requirements"_name);
  const ScheddPolicy& schedd = evaluator_.state.pool.schedd;
  if (!job_scope.get_bounds(requirements).may_be_true()) return false;
  if (!std::ranges::all_of(schedd.added_requirements,
                           [&](Expr clause) { return job_scope.may_be_true(clause); }))
    return false;
  // Old releases of condor_submit omit a clause if the job's Requirements references its attribute.
  const auto may_satisfy = [&](Expr clause, Name attribute) {
    return !clause ||
           (requirements.is(Type::kExpression) &&
            get_references(requirements.get_node()).has_attribute(attribute)) ||
           job_scope.may_be_true(clause);
  };
  return may_satisfy(schedd.image_size_clause, "Memory"_name) &&
         may_satisfy(schedd.request_covers_image_clause, "RequestMemory"_name);
}

bool Matcher::may_ever_match(const QueuedJob& job, const SlotAd& partial_slot) {
  return may_match(job, partial_slot, partial_slot.get_slot().config->policy->start,
                   evaluator_.get_entire_future());
}

Mib Matcher::find_max_slot_memory(const QueuedJob& job) {
  Mib max_memory{};
  for (const std::span<const Node> nodes : evaluator_.state.nodes_by_group) {
    for (size_t index = 0; index < nodes[0].group->slots.size(); ++index) {
      const Resources size = nodes[0].group->slots[index].size;
      const auto may_match_on = [&](const Node& node, bool is_node_known) {
        return may_ever_match(job, SlotAd(evaluator_, node.get_slots()[index],
                                          SlotAd::Partial{.is_node_known = is_node_known}));
      };
      if (size.cpus >= job.get_demand().cpus && size.memory > max_memory && may_match_on(nodes[0], false) &&
          std::ranges::any_of(nodes, [&](const Node& node) { return may_match_on(node, true); }))
        max_memory = size.memory;
    }
  }
  return max_memory;
}

}  // namespace headroom::condor
