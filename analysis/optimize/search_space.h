#pragma once

#include "analysis/optimize/candidate_evaluator.h"
#include "analysis/optimize/surrogate.h"

namespace headroom::analysis {

// The keys that a search may change, each with the values that it may take.
class SearchSpace {
 public:
  // In a grid point, this index keeps the key's baseline value.
  static constexpr int kBaselineIndex = -1;
  static constexpr std::string_view kDefaultRequestKey = "policy.default_request_memory",
                                    kEnforcementKey = "policy.enforcement", kHoldKey = "policy.hold_above",
                                    kRetryKey = "policy.retry", kOvercommitKey = "policy.overcommit";

  explicit SearchSpace(std::vector<io::SweepAxis> get_axes);

  // The scenario's `search`, whose values are checked. Empty if it has none.
  static SearchSpace from_scenario(CandidateEvaluator& evaluator);

  // The keys above that can matter to `baseline`, with the overcommit last. No value removes a limit.
  static SearchSpace make_default(const CompiledScenario& baseline, const workload::Workload& jobs,
                                  const Summary& summary);

  const std::vector<io::SweepAxis>& get_axes() const { return axes_; }
  const std::vector<GridAxis>& get_grid() const { return grid_; }
  std::optional<size_t> find_axis(std::string_view key) const;
  double get_point_count() const;
  Candidate get_candidate(const GridPoint& grid_point) const;

 private:
  std::vector<io::SweepAxis> axes_;
  std::vector<GridAxis> grid_;
};

}  // namespace headroom::analysis
