#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/metrics/breakdown.h"
#include "analysis/metrics/constraints.h"
#include "analysis/metrics/statistics.h"
#include "io/scenario/scenario.h"

// The results of `recommend` and `capacity`, as plain data.
namespace headroom::analysis {

enum class RecommendationStatus : uint8_t { kChange, kKeep, kInfeasible };

// A dotted key and its value, as --set takes them.
struct ParameterValue {
  std::string key, value;

  bool operator==(const ParameterValue&) const = default;
};
using ParameterValues = std::vector<ParameterValue>;

// A candidate that the search simulated.
struct Trial {
  ParameterValues settings;
  Summary summary;
  bool is_full_trace = true;  // If false, the training split, with totals scaled to the full trace.
  bool is_feasible = false;
  bool is_pareto_optimal = false;  // No trial dominates it in throughput, lost work, holds and waits.
};

// A key's fraction of the effect on the objective. The fractions sum to 1, or are all 0.
struct Importance {
  std::string key;
  double fraction = 0;
};

// The winner and the baseline, evaluated under other conditions.
struct RobustnessCheck {
  std::string name;  // Such as `next period`.
  PairedRuns runs{};
  std::vector<ConstraintViolation> violations{};
  bool has_passed = false;
};

struct Recommendation {
  RecommendationStatus verdict = RecommendationStatus::kKeep;
  Objective objective;
  std::vector<Constraint> limits;
  bool has_default_limits = false;

  ParameterValues settings;  // Empty for `keep`; the least infeasible candidate for `infeasible`.
  std::vector<ConstraintViolation> violations;  // Of the least infeasible candidate.
  std::vector<ConstraintViolation> baseline_violations;
  std::string reason;                // One sentence that explains the verdict.
  std::vector<std::string> caveats;  // Complete sentences.
  std::string config;                // The text of recommended.config.

  // For `keep`, `proposed` equals `baseline`.
  PairedRuns first_replication;                      // Replication 1.
  PairedRuns validation;                             // Replications 2 and up, held out from the search.
  Breakdown baseline_breakdown, proposed_breakdown;  // Of replication 1.
  Interval equivalent_nodes;                         // Wasted core-hours saved, as nodes of average size.

  std::optional<io::Scenario> proposed_scenario;  // As it was simulated. Unset for `keep`.

  std::vector<RobustnessCheck> checks;
  std::vector<Trial> trials;
  std::vector<Importance> importance;  // Largest first.
  int simulation_count = 0;
  double grid_point_count = 0;
};

struct NodeCount {
  std::string group;
  int baseline_count = 0, count = 0;
  int cpus = 0;
  double memory_gib = 0, unit_cost = 0;
};

// The cheapest pool found for one load or, if none meets the limits, the least infeasible.
struct PoolPlan {
  double load = 1;  // A multiple of the scenario's load.
  bool is_feasible = false;
  std::vector<NodeCount> nodes;
  double cost = 0;
  ParameterValues settings;
  Summary summary, baseline_summary;  // Both at `load`.
  std::vector<ConstraintViolation> violations;
};

struct LoadPoint {
  double load = 1;
  Summary summary;
  bool is_feasible = false;
};

// The maximum load at which a pool meets the limits, as a multiple of the scenario's load.
struct LoadLimit {
  double sustained = 0;                         // 0 if the lowest evaluated load is infeasible.
  std::optional<double> first_infeasible_load;  // Unset if the highest evaluated load is feasible.
  std::vector<ConstraintViolation> violations;  // At `first_infeasible_load`.
  std::vector<LoadPoint> points;                // In order of load.
  std::vector<double> by_replication;  // Each replication's maximum load. Empty if no boundary was found.

  Interval get_interval() const { return compute_interval(by_replication); }
};

enum class Upgrade : uint8_t { kMemory, kCores, kBoth, kNeither };

struct UpgradeOption {
  Upgrade upgrade = Upgrade::kMemory;  // kMemory or kCores: 25% more in each baseline node.
  LoadLimit load_limit;
  Summary summary;  // At `CapacityPlan::upgrade_load`.
  Interval gain{};  // Sustained load minus the baseline's, paired by replication. May have no samples.
};

struct CapacityPlan {
  RecommendationStatus verdict = RecommendationStatus::kKeep;  // At the baseline load.
  std::vector<Constraint> limits;
  bool has_default_limits = false;
  double baseline_cost = 0;
  std::vector<PoolPlan> plans;                    // The baseline load, then each `growth`.
  PairedRuns first_replication, validation;       // The baseline pool and the first plan.
  std::optional<io::Scenario> proposed_scenario;  // Of the first plan. Unset for `keep`.
  LoadLimit load_limit;                           // Of the baseline pool.
  std::vector<UpgradeOption> upgrade_options;
  double upgrade_load = 1;
  Upgrade better_upgrade = Upgrade::kNeither;
  std::vector<std::string> caveats;
  int simulation_count = 0;
};

}  // namespace headroom::analysis
