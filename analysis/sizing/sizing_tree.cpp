#include "analysis/sizing/sizing_tree.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace headroom::analysis {
namespace {

constexpr double kMinStandardErrors = 0.5;
constexpr size_t kMinJobsPerSide = 10, kMinJobsPerNode = 3, kMinJobsForLinearModel = 8, kMaxTreeDepth = 5;
constexpr double kMinWasteReduction = 0.002;  // A fraction.

double sum_values(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// A paired test: the total gain must exceed `standard_errors` times its own standard error.
bool is_significantly_lower(const std::vector<double>& wastes, const std::vector<double>& reference,
                            double standard_errors) {
  const double gain = sum_values(reference) - sum_values(wastes),
               mean = gain / static_cast<double>(wastes.size());
  double squares = 0;
  for (size_t i = 0; i < wastes.size(); ++i) squares += std::pow(reference[i] - wastes[i] - mean, 2);
  return gain > standard_errors * std::sqrt(squares) && gain > kMinWasteReduction * sum_values(reference);
}

// Omits branches with fewer than kMinJobsPerNode jobs.
std::map<uint32_t, JobList> partition_jobs(const JobList& jobs, const Split& split) {
  std::map<uint32_t, JobList> branches;
  for (const uint32_t job : jobs) branches[split.get_branch(job)].push_back(job);
  std::erase_if(branches, [&](const auto& branch) {
    return branch.first == Feature::kMissing || branch.second.size() < kMinJobsPerNode ||
           branch.second.size() == jobs.size();
  });
  return branches;
}

}  // namespace

uint32_t Split::get_branch(uint32_t job) const {
  if (!threshold) return feature->categories[job];
  if (std::isnan(feature->numbers[job])) return Feature::kMissing;
  return feature->numbers[job] > *threshold ? 1 : 0;
}

Fold make_fold(const JobList& jobs, size_t index) {
  Fold fold;
  for (size_t i = 0; i < jobs.size(); ++i)
    ((i + i / kFoldCount) % kFoldCount == index ? fold.test_jobs : fold.training_jobs).push_back(jobs[i]);
  return fold;
}

SizingTree::SizingTree(const WasteModel& waste_model, std::span<const Feature> features,
                       const JobList& training_jobs, const SizingParameters& parameters)
    : waste_model_(waste_model), features_(features), parameters_(parameters) {
  build_subtree(training_jobs, {});
}

size_t SizingTree::find_node(uint32_t job) const {
  size_t index = nodes_.size() - 1;
  while (nodes_[index].split.feature) {
    const auto child = nodes_[index].children.find(nodes_[index].split.get_branch(job));
    if (child == nodes_[index].children.end()) break;
    index = child->second;
  }
  return index;
}

SizingTree::ScoredCandidate SizingTree::cross_validate(const JobList& jobs,
                                                       const Feature* scales_with) const {
  ScoredCandidate candidate{{scales_with}, std::vector<double>(jobs.size())};
  for (size_t index = 0; index < std::min(kFoldCount, jobs.size()) && jobs.size() > 1; ++index) {
    const Fold fold = make_fold(jobs, index);
    const RequestModel model = fit_requests(waste_model_, fold.training_jobs, scales_with, parameters_);
    // Subtract the waste of an exact request, so that gains are relative to the avoidable waste.
    for (const uint32_t job : fold.test_jobs)
      candidate.wastes[std::ranges::lower_bound(jobs, job) - jobs.begin()] =
          waste_model_.compute_waste(job, model.get_ladder(job, parameters_)).mib_hours +
          waste_model_.get_used_mib_hours(job) -
          waste_model_.get_peak_mib(job) * waste_model_.get_runtime_hours(job);
  }
  return candidate;
}

SizingTree::ScoredCandidate SizingTree::find_best_model(const JobList& jobs) const {
  ScoredCandidate best = cross_validate(jobs, nullptr);
  for (const Feature& feature : features_) {
    if (feature.numbers.empty() || jobs.size() < kMinJobsForLinearModel || !parameters_.smooths_peaks)
      continue;
    if (std::ranges::all_of(jobs,
                            [&](uint32_t job) { return feature.numbers[job] == feature.numbers[jobs[0]]; }))
      continue;
    if (ScoredCandidate linear = cross_validate(jobs, &feature);
        is_significantly_lower(linear.wastes, best.wastes, kMinStandardErrors))
      best = std::move(linear);
  }
  return best;
}

// The median, and the threshold that maximizes the between-group variance of log peaks, weighted by run time.
std::set<double> SizingTree::propose_thresholds(const JobList& jobs, const Feature& feature) const {
  struct Observation {
    double value, weight, log_peak;
  };
  std::vector<Observation> points;
  double weight = 0, total = 0;
  for (const uint32_t job : jobs) {
    if (std::isnan(feature.numbers[job])) continue;
    points.push_back({feature.numbers[job], waste_model_.get_runtime_hours(job) + 1e-9,
                      std::log1p(waste_model_.get_peak_mib(job))});
    weight += points.back().weight;
    total += points.back().weight * points.back().log_peak;
  }
  std::ranges::stable_sort(points, {}, &Observation::value);
  std::optional<double> best_threshold, median;
  double weight_below = 0, total_below = 0, max_variance = 0;
  for (size_t count = 1; count + kMinJobsPerSide <= points.size(); ++count) {
    const Observation& last = points[count - 1];
    weight_below += last.weight;
    total_below += last.weight * last.log_peak;
    if (count < kMinJobsPerSide || last.value == points[count].value) continue;
    const double threshold = std::midpoint(last.value, points[count].value);
    const double variance =
        std::pow(total_below - total * weight_below / weight, 2) / (weight_below * (weight - weight_below));
    if (variance > max_variance) best_threshold = threshold;
    if (!median && 2 * count >= points.size()) median = threshold;
    max_variance = std::max(max_variance, variance);
  }
  std::set<double> thresholds;
  for (const std::optional<double>& threshold : {best_threshold, median})
    if (threshold) thresholds.insert(*threshold);
  return thresholds;
}

SizingTree::ScoredCandidate SizingTree::find_best_split(const JobList& jobs,
                                                        const ScoredCandidate& unsplit) const {
  ScoredCandidate best{{}, unsplit.wastes};
  const auto try_split = [&](const Split& split) {
    ScoredCandidate candidate{split, unsplit.wastes};
    for (const auto& [branch, members] : partition_jobs(jobs, split)) {
      const ScoredCandidate child = find_best_model(members);
      for (size_t i = 0; i < members.size(); ++i)
        candidate.wastes[std::ranges::lower_bound(jobs, members[i]) - jobs.begin()] = child.wastes[i];
    }
    // A split has more selection bias than a linear model, so it needs twice the significance.
    if (is_significantly_lower(candidate.wastes, unsplit.wastes, 2 * kMinStandardErrors) &&
        sum_values(candidate.wastes) < sum_values(best.wastes))
      best = std::move(candidate);
  };
  for (const Feature& feature : features_) {
    if (!feature.categories.empty()) try_split({&feature});
    if (feature.numbers.empty()) continue;
    for (const double threshold : propose_thresholds(jobs, feature)) try_split({&feature, threshold});
  }
  return best;
}

size_t SizingTree::build_subtree(const JobList& jobs, const std::vector<Edge>& path) {
  const ScoredCandidate unsplit = features_.empty() ? ScoredCandidate{} : find_best_model(jobs);
  Node node{path, fit_requests(waste_model_, jobs, unsplit.split.feature, parameters_), jobs};
  if (path.size() < kMaxTreeDepth) node.split = find_best_split(jobs, unsplit).split;
  if (node.split.feature) {
    for (const auto& [branch, members] : partition_jobs(jobs, node.split)) {
      std::vector<Edge> child_path = path;
      child_path.push_back({node.split, branch});
      node.children[branch] = build_subtree(members, child_path);
    }
  }
  nodes_.push_back(std::move(node));
  return nodes_.size() - 1;
}

}  // namespace headroom::analysis
