#pragma once

#include <string>
#include <vector>

#include "models/classad/ad.h"
#include "models/classad/expression.h"
#include "sim/input_error.h"

namespace headroom::analysis {

// An error prevents a run. A warning marks a rule that does not work as written. A note is informational.
enum class Severity { kError, kWarning, kNote };

struct Finding {
  Severity severity;
  sim::SourceLocation origin;
  std::string message;
};
using Findings = std::vector<Finding>;

// The expression of a knob or of a submit command.
struct CheckedExpression {
  std::string name;
  classad::Expr expr;
  sim::SourceLocation origin;

  void add_finding(Findings& findings, Severity severity, const std::string& message) const {
    findings.push_back({severity, origin, name + ": " + message});
  }
};

}  // namespace headroom::analysis
