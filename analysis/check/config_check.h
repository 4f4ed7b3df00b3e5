#pragma once

#include "analysis/check/rules.h"

namespace headroom::analysis {

// Checks each knob of one machine's configuration separately, so that one error does not mask another.
class ConfigChecker {
 public:
  ConfigChecker(const io::Config& config, const condor::Release& release, Findings& findings);

  // `kills_at_slot_size` means that the nodes have a hard limit and no swap for jobs.
  void check_knobs(bool kills_at_slot_size);

  // Checks the policy and request expressions of `job`.
  void check_job(const classad::Attributes& job, const std::vector<std::string>& match_attributes,
                 const std::function<sim::SourceLocation(classad::Name)>& get_origin);

  // Declare the jobs' attributes and their RequestMemory expressions.
  void add_job_attribute(classad::Name name) { rules_.definitions.set(name, classad::Value::make_unknown()); }
  std::vector<classad::Expr> requests;

 private:
  std::optional<CheckedExpression> parse_knob(const std::string& knob);
  std::optional<Role> find_role(const std::string& knob) const;
  void read_definitions();
  void check_grouping(const CheckedExpression& checked);
  void check_startd();

  const io::Config& config_;
  const condor::Release& release_;
  Findings& findings_;
  classad::Arena arena_;
  RuleChecker rules_;
};

}  // namespace headroom::analysis
