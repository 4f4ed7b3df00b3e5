#pragma once

#include "analysis/optimize/candidate_evaluator.h"

namespace headroom::analysis {

// At most 1 job in 1,000 killed by a node's OOM killer, and 1 in 10,000 as a bystander.
std::vector<Constraint> make_default_kill_limits(const Summary& baseline);

// Tests a candidate under the conditions that the recorded jobs cannot rule out. Each limit bounds the
// candidate's excess over the baseline under the same conditions.
class RiskAssessor {
 public:
  // Only the `limits` on kills apply to the adverse conditions; without any, those are not tested. With
  // `assumes_known_curves`, the likely curves are taken as true.
  RiskAssessor(CandidateEvaluator& evaluator, const std::vector<Constraint>& limits,
               bool assumes_known_curves = false);

  // Tests one replication of the next period. Returns 0 for a pass, and more for larger violations.
  std::vector<double> screen_candidates(const std::vector<Candidate>& candidates, DataSplit split);

  // Tests every condition on all its replications, and stops after the first check that fails.
  std::vector<RobustnessCheck> run_checks(const Candidate& candidate);
  std::vector<ConstraintViolation> list_violations(const Candidate& candidate) {
    return run_checks(candidate).back().violations;
  }

  bool has_unknown_curves() const { return has_unknown_curves_; }

 private:
  struct Condition {
    std::string name;
    EvaluationOptions evaluation;
    int replication_count = 1;
    double abandoned_fraction = 0;  // The tolerated excess of abandoned jobs.
  };

  ConstraintSet make_relative_constraints(const Summary& baseline, double abandoned_fraction) const;

  CandidateEvaluator& evaluator_;
  std::vector<Constraint> limits_, kill_limits_;
  std::vector<Condition> conditions_;
  bool has_unknown_curves_;
};

}  // namespace headroom::analysis
