#include "analysis/check/config_check.h"

#include <fmt/format.h>

#include "io/text/text.h"
#include "models/classad/operators.h"
#include "models/classad/printer.h"
#include "models/classad/transform.h"

namespace headroom::analysis {
namespace {

using namespace classad::literals;
using classad::Op;

constexpr std::pair<std::string_view, Role> kRoles[] = {{"START", Role::kStart},
                                                        {"PREEMPT", Role::kStartdRule},
                                                        {"SUSPEND", Role::kStartdRule},
                                                        {"WANT_HOLD", Role::kStartdRule},
                                                        {"JOB_DEFAULT_REQUESTMEMORY", Role::kRequest},
                                                        {"MODIFY_REQUEST_EXPR_REQUESTMEMORY", Role::kRequest},
                                                        {"CGROUP_HARD_MEMORY_LIMIT_EXPR", Role::kRequest},
                                                        {"CGROUP_SOFT_MEMORY_LIMIT_EXPR", Role::kRequest},
                                                        {"STARTER_RLIMIT_AS", Role::kRequest},
                                                        {"APPEND_REQUIREMENTS", Role::kRequirements}};

constexpr std::string_view kPlainExpressions =
    "RANK IS_OWNER WANT_SUSPEND CONTINUE KILL WANT_VACATE MAXJOBRETIREMENTTIME WANT_HOLD_REASON "
    "WANT_HOLD_SUBCODE SLOT_WEIGHT MEMORY "
    "NEGOTIATOR_PRE_JOB_RANK NEGOTIATOR_POST_JOB_RANK PREEMPTION_REQUIREMENTS PREEMPTION_RANK "
    "DEFRAG_WHOLE_MACHINE_EXPR "
    "DEFRAG_REQUIREMENTS DEFRAG_RANK DEFRAG_DRAINING_START_EXPR";

struct JobRule {
  classad::Name attribute;
  const char* command;
  Role role;
};

constexpr JobRule kJobRules[] = {{"RequestMemory"_name, "request_memory", Role::kRequest},
                                 {"Requirements"_name, "requirements", Role::kRequirements},
                                 {"PeriodicHold"_name, "periodic_hold", Role::kHold},
                                 {"PeriodicRelease"_name, "periodic_release", Role::kRelease},
                                 {"PeriodicRemove"_name, "periodic_remove", Role::kRemove},
                                 {"OnExitHold"_name, "on_exit_hold", Role::kValue},
                                 {"OnExitRemove"_name, "on_exit_remove", Role::kValue}};

// A conditional has the lowest precedence, and a node that is not an operator the highest.
int get_precedence(const classad::Node& source_node) {
  const classad::Node& node = source_node.op == Op::kLiteral && !source_node.children.empty()
                                  ? *source_node.children[0]
                                  : source_node;
  if (source_node.parenthesized || node.op < Op::kConditional || node.op == Op::kDefault ||
      !node.spelling.empty())
    return 99;
  if (node.op == Op::kConditional) return 0;
  return classad::is_unary(node.op)
             ? 50
             : std::ranges::find(classad::get_operators(), node.op, &classad::Operator::op)->precedence;
}

std::vector<std::string> read_list_knob(const io::Config& config, const std::string& knob) {
  return io::split(config.find(knob).value_or(condor::Knob{}).text, ", \t+");
}

}  // namespace

ConfigChecker::ConfigChecker(const io::Config& config, const condor::Release& release, Findings& findings)
    : config_(config), release_(release), findings_(findings), rules_(config, release, findings) {
  read_definitions();
}

std::optional<CheckedExpression> ConfigChecker::parse_knob(const std::string& knob) {
  try {
    const condor::KnobReader reader(config_, "", arena_, release_.get_dialect());
    if (const classad::Expr expr = reader.get_expression(knob))
      return CheckedExpression{knob, expr, reader.get_location(knob)};
  } catch (const sim::InputError& error) {
    findings_.push_back({Severity::kError, error.location, error.cause});
  }
  return std::nullopt;
}

void ConfigChecker::read_definitions() {
  for (const char* knob : {"STARTD_ATTRS", "STARTD_EXPRS", "SUBMIT_ATTRS", "SUBMIT_EXPRS"}) {
    for (const std::string& name : read_list_knob(config_, knob)) {
      const auto checked = parse_knob(name);
      rules_.definitions.set(classad::hash_name(name), checked ? classad::to_attribute_value(checked->expr)
                                                               : classad::Value::make_unknown());
      if (checked && classad::to_source(checked->expr).find("$$(") != std::string::npos)
        rules_.match_attributes.push_back(name);
    }
  }
  for (const std::string& name : read_list_knob(config_, "JOB_TRANSFORM_NAMES")) {
    const condor::Knob knob = config_.find("JOB_TRANSFORM_" + name).value_or(condor::Knob{});
    try {
      const classad::Transform transform =
          classad::parse_transform(knob.text, arena_, release_.get_dialect());
      std::ranges::copy(transform.match_attributes, std::back_inserter(rules_.match_attributes));
      for (const classad::Transform::Step& step : transform.steps) {
        for (const classad::Name set : {step.name, step.destination}) add_job_attribute(set);
        const auto rule = std::ranges::find(kJobRules, step.name, &JobRule::attribute);
        if (rule == std::end(kJobRules) || step.command != classad::Transform::Command::kSet) continue;
        if (rule->role == Role::kRequest) requests.push_back(step.expr);
        rules_.check({"JOB_TRANSFORM_" + name, step.expr, knob.location}, rule->role);
      }
    } catch (const classad::SyntaxError& error) {
      findings_.push_back(
          {Severity::kError, knob.location, fmt::format("JOB_TRANSFORM_{}: {}", name, error.what())});
    }
  }
}

std::optional<Role> ConfigChecker::find_role(const std::string& knob) const {
  std::string name = knob.substr(knob.find('.') + 1);
  if (name.starts_with("SLOT_TYPE_") && name.find('_', 10) != std::string::npos)
    name.erase(0, name.find('_', 10) + 1);
  for (const auto& [role_knob, role] : kRoles)
    if (name == role_knob) return role;
  if (std::ranges::contains(io::split(kPlainExpressions, " "), name)) return Role::kValue;
  constexpr std::pair<std::string_view, Role> kFamilies[] = {{"SYSTEM_PERIODIC_HOLD", Role::kHold},
                                                             {"SYSTEM_PERIODIC_RELEASE", Role::kRelease},
                                                             {"SYSTEM_PERIODIC_REMOVE", Role::kRemove},
                                                             {"SUBMIT_REQUIREMENT", Role::kValue}};
  for (const auto& [family, role] : kFamilies) {
    std::vector<std::string> members{std::string(family)};
    for (const std::string& member : read_list_knob(config_, members[0] + "_NAMES"))
      members.push_back(members[0] + "_" + io::to_upper(member));
    for (const std::string& member : members) {
      if (name == member) return role;
      if (name == member + "_REASON" || name == member + "_SUBCODE") return Role::kValue;
    }
  }
  return std::nullopt;
}

// Macros expand as text, so an adjacent operator can have higher precedence than the macro's own.
void ConfigChecker::check_grouping(const CheckedExpression& checked) {
  classad::Evaluator compiler;
  const classad::Expr marked = compiler.compile(config_.get_macros().expand_marked(checked.name));
  if (!marked) return;
  classad::for_each_node(marked, [&](const classad::Node& outer) {
    if (outer.op < Op::kOr) return;
    for (const classad::Expr& operand : outer.children) {
      classad::Expr inner = operand;
      while (inner->name == classad::hash_name(io::Macros::kMarker) && !inner->parenthesized &&
             inner->children.size() == 1)
        inner = inner->children[0];
      if (inner == operand) continue;
      classad::Node unparenthesized = outer;
      unparenthesized.parenthesized = false;
      const bool is_non_associative =
          &operand != outer.children.data() && (outer.op == Op::kSubtract || outer.op == Op::kDivide);
      if (get_precedence(*inner) < get_precedence(unparenthesized) + (is_non_associative ? 1 : 0))
        checked.add_finding(
            findings_, Severity::kWarning,
            "a macro expands as text, so the adjacent operator applies to only part of it; put "
            "parentheses around the $(...)");
    }
  });
}

void ConfigChecker::check_startd() {
  const auto parse_if_satisfiable = [&](const char* knob) {
    const auto checked = parse_knob(knob);
    return checked && rules_.can_be_true(checked->expr) ? checked : std::nullopt;
  };
  const auto preempt = parse_if_satisfiable("PREEMPT"), want_suspend = parse_if_satisfiable("WANT_SUSPEND");
  if (const auto hold = parse_if_satisfiable("WANT_HOLD"); hold && !preempt)
    hold->add_finding(findings_, Severity::kWarning,
                      "does nothing without PREEMPT, which is never true; give PREEMPT the same condition");
  if (preempt && want_suspend && want_suspend->expr->value.is_true() && !parse_if_satisfiable("SUSPEND"))
    preempt->add_finding(
        findings_, Severity::kWarning,
        "is never tested: with WANT_SUSPEND always true only suspended jobs are, and SUSPEND never is");
}

void ConfigChecker::check_knobs(bool kills_at_slot_size) {
  if (const auto request = parse_knob("JOB_DEFAULT_REQUESTMEMORY")) requests.push_back(request->expr);
  for (const std::string& knob : config_.get_assigned_names()) {
    const std::optional<Role> role = find_role(knob);
    const std::optional<CheckedExpression> checked = role ? parse_knob(knob) : std::nullopt;
    if (!checked || config_.find(knob)->is_default) continue;
    rules_.check(*checked, *role);
    check_grouping(*checked);
    if (role == Role::kRelease) rules_.check_retry(*checked, requests, false);
    if (kills_at_slot_size && (role == Role::kHold || knob == "PREEMPT"))
      rules_.check_against_hard_limit(*checked);
  }
  check_startd();
}

void ConfigChecker::check_job(const classad::Attributes& job,
                              const std::vector<std::string>& match_attributes,
                              const std::function<sim::SourceLocation(classad::Name)>& get_origin) {
  RuleChecker rules(config_, release_, findings_);
  rules.definitions = rules_.definitions;
  rules.match_attributes = rules_.match_attributes;
  for (const auto& [name, value] : job.get_entries()) rules.definitions.set(name, value);
  std::ranges::copy(match_attributes, std::back_inserter(rules.match_attributes));
  std::vector<classad::Expr> job_requests = requests;
  if (const classad::Value request = job.find("RequestMemory"_name); request.is(classad::Type::kExpression))
    job_requests.push_back(request.get_node());
  for (const JobRule& rule : kJobRules) {
    const classad::Value value = job.find(rule.attribute);
    if (value.is(classad::Type::kAbsent)) continue;
    const CheckedExpression checked{
        rule.command, value.is(classad::Type::kExpression) ? value.get_node() : arena_.add_literal(value),
        get_origin(rule.attribute)};
    rules.check(checked, rule.role);
    if (rule.role == Role::kRelease) rules.check_retry(checked, job_requests, true);
  }
}

}  // namespace headroom::analysis
