#include "analysis/sizing/rule_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <vector>

#include "analysis/sizing/eligibility.h"
#include "io/condor/job_predicates.h"
#include "io/workload/ladder_policy.h"

namespace headroom::analysis {
namespace {

// Chooses between a feature's column name and the attribute that a transform tests.
using FeatureName = std::string Feature::*;

std::string format_membership(const CategorySet& set, std::string_view expression) {
  const auto labels = set.categories | std::views::transform([&](uint32_t category) -> std::string_view {
                        return set.feature->labels[category];
                      });
  return fmt::format("identicalMember({}, {{{}}})", expression, fmt::join(labels, ", "));
}

std::vector<std::string> format_split_tests(const SizingRuleScope& rule, FeatureName name) {
  std::vector<std::string> tests;
  for (const auto& [split, branch] : rule.node->path)
    tests.push_back(
        split.threshold
            ? fmt::format("{} {} {}", split.feature->*name, branch == 0 ? "<=" : ">", *split.threshold)
            : fmt::format("{} =?= {}", split.feature->*name, split.feature->labels[branch]));
  if (const auto& rare = rule.rare_categories)
    tests.push_back(format_membership(*rare, rare->feature->*name));
  return tests;
}

std::string format_base(const RequestModel& model, std::string_view attribute) {
  return fmt::format("max({{{:.1f}, {} + {} * real({})}})", model.min_base, model.intercept, model.slope,
                     attribute);
}

// Each step in MiB: a number or, for a linear model, an expression in SizedBase.
std::vector<std::string> format_steps(const SizingTree::Node& node, const SizingParameters& parameters) {
  const RequestModel& model = node.model;
  std::vector<std::string> steps;
  if (!model.scales_with) {
    for (const int32_t mib : model.get_ladder(node.training_jobs.front(), parameters))
      steps.push_back(std::to_string(mib));
    return steps;
  }
  for (const double multiple : model.multiples)
    steps.push_back(fmt::format("min({{{0}, ceiling(SizedBase * {1} / {2}.0) * {2} + {3}}})",
                                parameters.max_request_mib, multiple, parameters.quantum_mib,
                                steps.size() * model.get_step_offset(parameters)));
  return steps;
}

// A job inherits the attributes of its factory, so each pass first undoes an earlier one.
void add_reset_transforms(io::ConfigWriter& config) {
  config.add_comment("Undo an earlier pass, so that each job is sized by its own attributes.");
  config.add_transform("SizeRestore", R"(regexp("SizedLadder", unparse(RequestMemory)) =?= true)",
                       std::vector<std::string>{"COPY SizedOriginalMemory RequestMemory"});
  config.add_transform(
      "SizeReset", "SizedOriginalMemory =!= undefined",
      std::vector<std::string>{"SET SizedOriginalMemory undefined", "SET SizedLadder undefined"});
}

void add_selection_transform(io::ConfigWriter& config, const RuleSet& rules, const condor::Pool& pool) {
  std::vector<std::string> tests = {
      format_eligibility_test(pool.schedd, rules.get_parameters().max_request_mib)};
  for (const CategorySet& identity : rules.get_known_identities()) {
    const Feature& feature = *identity.feature;
    tests.push_back(
        format_membership(identity, feature.derivation.empty() ? feature.attribute : feature.derivation));
  }
  std::vector<std::string> statements = {"COPY RequestMemory SizedOriginalMemory"};
  if (has_retry_transform(pool.schedd))
    statements.push_back(fmt::format("COPY {} SizedOriginalMemory", io::kFirstRequestAttribute));
  for (const Feature* feature : rules.list_features())
    if (!feature->derivation.empty())
      statements.push_back(fmt::format("EVALSET {} {}", feature->attribute, feature->derivation));
  config.add_comment(
      "Select the owners and programs that were learnt from. Skip pilots, universes that take no slot, and "
      "jobs "
      "that manage their own request or retries.");
  config.add_transform("SizeSelect", fmt::format("{}", fmt::join(tests, " && ")), statements);
}

void add_rule_transform(io::ConfigWriter& config, const SizingRuleScope& rule, size_t number,
                        const SizingParameters& parameters) {
  std::vector<std::string> tests = format_split_tests(rule, &Feature::attribute), statements;
  for (const FeatureRange& range : rule.ranges)
    tests.push_back(fmt::format("{0} >= {1} && {0} <= {2}", range.feature->attribute, range.min, range.max));
  tests.insert(tests.begin(), "SizedOriginalMemory =!= undefined");
  if (const Feature* feature = rule.node->model.scales_with)
    statements.push_back("EVALSET SizedBase " + format_base(rule.node->model, feature->attribute));
  statements.push_back(
      fmt::format("SET SizedLadder {{{}}}", fmt::join(format_steps(*rule.node, parameters), ", ")));
  config.add_transform(fmt::format("Size{}", number), fmt::format("{}", fmt::join(tests, " && ")),
                       statements);
}

void add_submit_block(io::ConfigWriter& submit, const SizingRuleScope& rule,
                      const SizingParameters& parameters, const io::RetrySchedulePolicy& policy) {
  const std::string condition = format_rule_condition(rule);
  submit.add_comment(condition.empty() ? "Every job" : "Jobs with " + condition);
  std::vector<std::string> ranges;
  for (const FeatureRange& range : rule.ranges)
    ranges.push_back(fmt::format("{} from {} to {}", range.feature->name, range.min, range.max));
  submit.add_comment(fmt::format("Valid for {}, as submitted today.", fmt::join(ranges, ", ")));
  if (const Feature* feature = rule.node->model.scales_with) {
    // These lines replace RequestMemory, so its old value needs another name.
    const std::string name = feature->name == "RequestMemory" ? "OldRequestMemory" : feature->name;
    if (feature->is_custom || name != feature->name)
      submit.add_comment(fmt::format("Also set MY.{}; without it the job gets the largest request.", name));
    submit.set_knob("MY.SizedBase",
                    fmt::format("ifThenElse(isInteger({0}) || isReal({0}), {1}, {2}.0 / {3})", name,
                                format_base(rule.node->model, name), parameters.max_request_mib,
                                rule.node->model.multiples.front()));
  }
  for (const io::SubmitCommand& command :
       io::make_retry_commands(format_steps(*rule.node, parameters), policy))
    submit.set_knob(command.name, command.value);
}

}  // namespace

std::string format_rule_condition(const SizingRuleScope& rule) {
  return fmt::format("{}", fmt::join(format_split_tests(rule, &Feature::name), " && "));
}

io::ConfigWriter write_submit_rules(const RuleSet& rules, const condor::Pool& pool) {
  io::ConfigWriter submit;
  submit.add_comment(fmt::format(
      "Submit commands for HTCondor {}; numbers without a unit are MiB.\n"
      "To install: replace request_memory in your submit file with the block that describes your job. If the "
      "block has periodic_release and your file has too, join the two with ||. If no block describes your "
      "job, "
      "keep your request.\n"
      "To undo: delete the block and restore your request_memory.",
      pool.schedd.release->name));
  for (const CategorySet& identity : rules.get_known_identities())
    submit.add_comment("Only for jobs with " + format_membership(identity, identity.feature->name));
  for (const Feature* feature : rules.list_features())
    if (!feature->derivation.empty())
      submit.add_comment(fmt::format("{} stands for {}", feature->name, feature->derivation));
  const io::RetrySchedulePolicy policy(pool, io::kSubmitScheduleAttribute);
  for (const SizingRuleScope& rule : rules.get_rules()) {
    submit.add_blank_line();
    add_submit_block(submit, rule, rules.get_parameters(), policy);
  }
  return submit;
}

io::ConfigWriter write_config_rules(const RuleSet& rules, const condor::Pool& pool) {
  io::ConfigWriter config;
  add_reset_transforms(config);
  config.add_blank_line();
  add_selection_transform(config, rules, pool);
  config.add_blank_line();
  config.add_comment("The ladders, in MiB. A job that matches none of these transforms keeps its request.");
  for (const auto& [index, rule] : std::views::enumerate(rules.get_rules())) {
    add_rule_transform(config, rule, index + 1, rules.get_parameters());
    config.add_blank_line();
  }
  const io::RetrySchedulePolicy policy(pool, "SizedLadder");
  config.add_comment("After each memory hold, release the job with the next request of its ladder.");
  std::vector<std::string> statements = {"SET RequestMemory " + policy.request_expression};
  if (has_retry_transform(pool.schedd))
    statements.push_back(fmt::format("DELETE {}", io::kFirstRequestAttribute));
  config.add_transform("SizeApply", "isList(SizedLadder)", statements);
  config.set_knob("SYSTEM_PERIODIC_RELEASE",
                  fmt::format("(isList(SizedLadder) && {})\n|| ($(SYSTEM_PERIODIC_RELEASE:false))",
                              policy.release_expression));

  io::ConfigWriter file;
  file.add_comment(fmt::format(
      "For an access point with HTCondor {}. It extends or adds these knobs, and changes no other: {}",
      pool.schedd.release->name, fmt::join(config.get_names(), ", ")));
  file.add_install_instructions("requests.config", false);
  file.add_comment(
      "To give queued jobs their own request back:\n"
      "condor_qedit -constraint 'isList(SizedLadder)' RequestMemory SizedOriginalMemory");
  file.add_blank_line();
  file.append(config);
  return file;
}

std::string format_rules_file(const Sizing& sizing, const io::ConfigWriter& rules) {
  io::ConfigWriter file;
  if (!sizing.recommends_change()) {
    file.add_comment(
        fmt::format("Verdict: {}. There is nothing to install.\n{}", sizing.get_verdict(), sizing.reason));
    return file.get_text();
  }
  file.add_comment(sizing.reason);
  for (const std::string& note : sizing.notes) file.add_comment(note);
  file.append(rules);
  return file.get_text();
}

}  // namespace headroom::analysis
