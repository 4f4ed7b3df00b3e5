#pragma once

#include <optional>
#include <set>
#include <vector>

#include "analysis/sizing/sizing_tree.h"

namespace headroom::analysis {

struct CategorySet {
  const Feature* feature = nullptr;
  std::set<uint32_t> categories{};

  bool contains(uint32_t job) const { return categories.contains(feature->categories[job]); }
};

struct FeatureRange {
  const Feature* feature = nullptr;
  double min = 0, max = 0;

  bool contains(uint32_t job) const { return feature->numbers[job] >= min && feature->numbers[job] <= max; }
};

// A node of the tree, restricted to jobs that resemble its training jobs.
struct SizingRuleScope {
  const SizingTree::Node* node = nullptr;
  std::optional<CategorySet> rare_categories{};  // In an inner node: those too small for a child.
  std::vector<FeatureRange> ranges{};
};

// The rules that a sizing tree yields. They are disjoint, and a job that matches none keeps its request.
// requests.csv, the scores and the generated text all come from this. `tree` and `features` must outlive it.
class RuleSet {
 public:
  RuleSet(const SizingTree& tree, const Features& features, const SizingParameters& parameters);

  // The owners and programs of the training jobs. Every rule requires both.
  const std::vector<CategorySet>& get_known_identities() const { return known_identities_; }
  const std::vector<SizingRuleScope>& get_rules() const { return rules_; }
  const SizingParameters& get_parameters() const { return parameters_; }

  // Every feature that a rule reads, each once.
  std::vector<const Feature*> list_features() const;

  // An index into get_rules().
  std::optional<size_t> find_rule(uint32_t job) const;

  // Empty if no rule matches.
  io::RetrySchedule get_ladder(uint32_t job) const;

 private:
  const SizingTree& tree_;
  SizingParameters parameters_;
  std::vector<CategorySet> known_identities_;
  std::vector<SizingRuleScope> rules_;
  std::vector<std::optional<size_t>> rule_by_node_;
};

}  // namespace headroom::analysis
