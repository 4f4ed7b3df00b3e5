#pragma once

#include <optional>
#include <vector>

#include "analysis/metrics/statistics.h"
#include "io/scenario/yaml_node.h"

namespace headroom::analysis {

struct Objective {
  SummaryColumn column{};
  bool maximize = false;
};

struct Constraint {
  SummaryColumn column{};
  double max_value = 0;
};

struct ConstraintViolation {
  Constraint constraint;
  double value = 0;
};

// The baseline and a candidate on the same jobs, with one summary of each per replication.
struct PairedRuns {
  std::vector<Summary> baseline, proposed;

  Interval compute_difference(double Summary::* column) const {
    return compute_paired_difference(proposed, baseline, column);
  }
};

// Throws InputError, with a suggestion, if summary.csv has no column `name`.
SummaryColumn read_column(std::string_view name, const sim::SourceLocation& origin);

std::optional<Objective> read_objective(const io::YamlNode& objective);
std::vector<Constraint> read_constraints(const io::YamlNode& limits);

// The objective's column, negated if it is maximized, so that lower is better.
inline double get_objective_cost(const Objective& objective, const Summary& summary) {
  return (objective.maximize ? -1 : 1) * (summary.*objective.column.value);
}

std::vector<ConstraintViolation> find_violations(const std::vector<Constraint>& limits,
                                                 const Summary& summary);

// The count of jobs that will never complete. Excludes unfinished jobs if `is_time_limited`.
double count_abandoned_jobs(const Summary& summary, bool is_time_limited);

// The constraints on a run: the scenario's `limits`, and a lower bound on completed jobs.
struct ConstraintSet {
  std::vector<Constraint> limits;
  bool is_time_limited = false;
  double max_abandoned_count = 0, min_completed_count = 0;

  // Requires as many completed jobs as `baseline` has.
  static ConstraintSet from_baseline(const Summary& baseline, std::vector<Constraint> limits,
                                     bool is_time_limited);

  // Parallel arrays. A run is feasible if no value exceeds its upper bound.
  std::vector<double> get_values(const Summary& summary) const;
  std::vector<double> get_upper_bounds() const;

  // Zero for a feasible run; increases with the size of the violations.
  double compute_infeasibility(const Summary& summary) const;
  std::vector<ConstraintViolation> list_violations(const Summary& summary) const;

  // The violations that are significant across replications, each with its mean.
  std::vector<ConstraintViolation> list_significant_violations(const PairedRuns& runs) const;
};

}  // namespace headroom::analysis
