#include "analysis/sizing/rule_set.h"

#include <algorithm>
#include <cmath>

namespace headroom::analysis {
namespace {

// How far a value may lie outside the training range, as a multiple.
constexpr double kRangeFactor = 2;

CategorySet collect_categories(const Feature& feature, const JobList& jobs) {
  CategorySet set{&feature};
  for (const uint32_t job : jobs) set.categories.insert(feature.categories[job]);
  set.categories.erase(Feature::kMissing);
  return set;
}

// The training range, extended by kRangeFactor or by its own width, whichever is larger. Unset if no job has
// a value.
std::optional<FeatureRange> compute_range(const Feature& feature, const JobList& jobs) {
  double min = NAN, max = NAN;
  for (const uint32_t job : jobs) {
    min = std::fmin(min, feature.numbers[job]);
    max = std::fmax(max, feature.numbers[job]);
  }
  if (!std::isfinite(max - min)) return std::nullopt;
  const double lower = std::min(min / kRangeFactor, min - (max - min));
  return FeatureRange{&feature, std::floor(min >= 0 ? std::max(lower, 0.0) : lower),
                      std::ceil(std::max(max * kRangeFactor, max + (max - min)))};
}

// The requests, and the numeric features that select or scale the node's ladder.
std::vector<FeatureRange> compute_ranges(const SizingTree::Node& node, const Features& features) {
  std::vector<const Feature*> numeric_features;
  for (const Feature& request : features.requests) numeric_features.push_back(&request);
  for (const SizingTree::Edge& edge : node.path)
    if (edge.split.threshold) numeric_features.push_back(edge.split.feature);
  if (node.model.scales_with) numeric_features.push_back(node.model.scales_with);

  std::vector<FeatureRange> ranges;
  for (const Feature* feature : numeric_features) {
    const auto is_same = [&](const FeatureRange& range) { return range.feature->name == feature->name; };
    if (feature->numbers.empty() || std::ranges::any_of(ranges, is_same)) continue;
    if (const auto range = compute_range(*feature, node.training_jobs)) ranges.push_back(*range);
  }
  return ranges;
}

}  // namespace

RuleSet::RuleSet(const SizingTree& tree, const Features& features, const SizingParameters& parameters)
    : tree_(tree), parameters_(parameters) {
  for (const Feature& identity : features.identities)
    known_identities_.push_back(collect_categories(identity, tree.get_nodes().back().training_jobs));
  for (const SizingTree::Node& node : tree.get_nodes()) {
    rule_by_node_.emplace_back();
    // The two children of a threshold cover every job that has a value.
    if (node.split.threshold) continue;
    SizingRuleScope rule{&node, std::nullopt, compute_ranges(node, features)};
    if (node.split.feature) {
      CategorySet rare = collect_categories(*node.split.feature, node.training_jobs);
      std::erase_if(rare.categories, [&](uint32_t category) { return node.children.contains(category); });
      if (rare.categories.empty()) continue;
      rule.rare_categories = std::move(rare);
    }
    rule_by_node_.back() = rules_.size();
    rules_.push_back(std::move(rule));
  }
}

std::vector<const Feature*> RuleSet::list_features() const {
  std::vector<const Feature*> features;
  const auto add_feature = [&](const Feature* feature) {
    if (!std::ranges::contains(features, feature->name, &Feature::name)) features.push_back(feature);
  };
  for (const CategorySet& identity : known_identities_) add_feature(identity.feature);
  for (const SizingRuleScope& rule : rules_) {
    for (const SizingTree::Edge& edge : rule.node->path) add_feature(edge.split.feature);
    for (const FeatureRange& range : rule.ranges) add_feature(range.feature);
  }
  return features;
}

std::optional<size_t> RuleSet::find_rule(uint32_t job) const {
  const auto contains_job = [&](const auto& set) { return set.contains(job); };
  const std::optional<size_t> index = rule_by_node_[tree_.find_node(job)];
  if (!index || !std::ranges::all_of(known_identities_, contains_job)) return std::nullopt;
  const SizingRuleScope& rule = rules_[*index];
  if (rule.rare_categories && !rule.rare_categories->contains(job)) return std::nullopt;
  return std::ranges::all_of(rule.ranges, contains_job) ? index : std::nullopt;
}

io::RetrySchedule RuleSet::get_ladder(uint32_t job) const {
  const std::optional<size_t> index = find_rule(job);
  return index ? rules_[*index].node->model.get_ladder(job, parameters_) : io::RetrySchedule{};
}

}  // namespace headroom::analysis
