#pragma once

#include "analysis/check/finding.h"
#include "io/condor/config.h"
#include "models/classad/bounds.h"

namespace headroom::analysis {

// The use of an expression, which determines the job and slot ads that it is evaluated against.
enum class Role { kValue, kRequest, kHold, kRelease, kRemove, kStart, kStartdRule, kRequirements };

// Checks expressions against the attributes that a site defines.
class RuleChecker {
 public:
  RuleChecker(const io::Config& config, const condor::Release& release, Findings& findings)
      : config_(config), release_(release), findings_(findings) {}

  // The site's and the job's attributes. The value is `unknown` if only the name is known.
  classad::Attributes definitions;
  std::vector<std::string> match_attributes;

  void check(const CheckedExpression& checked, Role role);

  // `requests` are the RequestMemory expressions of the jobs that `release` applies to. Unless
  // `are_requests_known`, jobs may also have other requests.
  void check_retry(const CheckedExpression& release, const std::vector<classad::Expr>& requests,
                   bool are_requests_known);

  void check_against_hard_limit(const CheckedExpression& checked);

  bool can_be_true(classad::Expr expr, std::vector<std::pair<classad::Name, classad::Value>> bindings = {});

 private:
  bool check_names(const CheckedExpression& checked, Role role);
  std::string diagnose_reference(const classad::Node& reference, Role role) const;
  void check_liveness(const CheckedExpression& checked, Role role);
  void check_start(const CheckedExpression& checked);
  bool is_defined(const classad::Node& reference) const;
  bool is_listed(const std::string& name, const std::string& prefix) const;
  classad::Bounds compute_bounds(classad::Expr expr,
                                 const std::vector<std::pair<classad::Name, classad::Value>>& bindings);

  const io::Config& config_;
  const condor::Release& release_;
  Findings& findings_;
  classad::Evaluator evaluator_;
};

}  // namespace headroom::analysis
