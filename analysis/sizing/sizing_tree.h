#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "analysis/sizing/request_model.h"

namespace headroom::analysis {

// A partition of jobs by one feature: by category, or into the two sides of a threshold.
struct Split {
  const Feature* feature = nullptr;
  std::optional<double> threshold{};

  // The category, or 0 up to the threshold and 1 above it. Feature::kMissing if the job has no value.
  uint32_t get_branch(uint32_t job) const;
};

// A decision tree over the features, with a request model in each node. It splits a node, or scales its
// requests with a feature, only where that lowers the cross-validated waste.
class SizingTree {
 public:
  struct Edge {
    Split split;
    uint32_t branch = 0;
  };

  struct Node {
    std::vector<Edge> path;  // From the root.
    RequestModel model;      // For the jobs that go to no child.
    JobList training_jobs;
    Split split{};                          // Its feature is null in a leaf.
    std::map<uint32_t, size_t> children{};  // Node indexes by branch.
  };

  SizingTree(const WasteModel& waste_model, std::span<const Feature> features, const JobList& training_jobs,
             const SizingParameters& parameters);

  // In post-order, so the root is last.
  const std::vector<Node>& get_nodes() const { return nodes_; }

  // The index of the deepest node that contains the job.
  size_t find_node(uint32_t job) const;

 private:
  // A candidate model or split, with each job's cross-validated waste.
  struct ScoredCandidate {
    Split split{};
    std::vector<double> wastes{};
  };

  ScoredCandidate cross_validate(const JobList& jobs, const Feature* scales_with) const;
  ScoredCandidate find_best_model(const JobList& jobs) const;
  ScoredCandidate find_best_split(const JobList& jobs, const ScoredCandidate& unsplit) const;
  std::set<double> propose_thresholds(const JobList& jobs, const Feature& feature) const;
  size_t build_subtree(const JobList& jobs, const std::vector<Edge>& path);

  const WasteModel& waste_model_;
  std::span<const Feature> features_;
  SizingParameters parameters_;
  std::vector<Node> nodes_;
};

constexpr size_t kFoldCount = 5;

struct Fold {
  JobList training_jobs, test_jobs;
};

// Fold `index` of kFoldCount interleaved folds.
Fold make_fold(const JobList& jobs, size_t index);

}  // namespace headroom::analysis
