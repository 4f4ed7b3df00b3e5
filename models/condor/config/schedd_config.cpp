#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <cmath>

#include "models/classad/references.h"
#include "models/condor/config/central_config.h"

namespace headroom::condor {
namespace {

using namespace classad::literals;

Rounding read_rounding(const KnobReader& knobs, const std::string& knob) {
  const std::string text = knobs.get_text(knob);
  Rounding rounding;
  const bool is_valid =
      text.empty() ||
      (text.ends_with('%') ? absl::SimpleAtod(text.substr(0, text.size() - 1), &rounding.percent)
                           : absl::SimpleAtoi(text, &rounding.digits));
  if (!is_valid || !(rounding.percent >= 0 && rounding.percent <= 1000) || rounding.digits < 0 ||
      rounding.digits > 9)
    knobs.throw_error(knob,
                      fmt::format("must be a percentage, or a digit count from 0 to 9, not `{}`", text));
  return rounding;
}

Warning make_ignored_knob_warning(const KnobReader& knobs, const std::string& knob, const Release& release,
                                  std::string_view effect) {
  return {knobs.get_location(knob),
          fmt::format("HTCondor {} does not read {}; {}", release.name, knob, effect)};
}

void read_rules(const KnobReader& knobs, ScheddPolicy& policy, std::vector<Warning>& warnings) {
  constexpr std::pair<const char*, PolicyAction> kFamilies[] = {
      {"SYSTEM_PERIODIC_VACATE", PolicyAction::kVacate},
      {"SYSTEM_PERIODIC_HOLD", PolicyAction::kHold},
      {"SYSTEM_PERIODIC_RELEASE", PolicyAction::kRelease},
      {"SYSTEM_PERIODIC_REMOVE", PolicyAction::kRemove}};
  for (const auto& [family, action] : kFamilies) {
    const std::string names = std::string(family) + "_NAMES";
    std::vector<std::string> members;
    for (const std::string& name : knobs.get_list(names))
      members.push_back(fmt::format("{}_{}", family, name));
    if (!members.empty() && !policy.release->has_named_policies()) {
      warnings.push_back(make_ignored_knob_warning(knobs, names, *policy.release, "those rules never fire"));
      members.clear();
    }
    members.emplace_back(family);
    for (const std::string& knob : members)
      if (const Expr expr = knobs.get_expression(knob)) {
        if (action == PolicyAction::kVacate && !policy.release->has_periodic_vacate()) {
          warnings.push_back(make_ignored_knob_warning(knobs, knob, *policy.release, "the rule never fires"));
          continue;
        }
        policy.rules.push_back({knob, expr, knobs.get_expression(knob + "_REASON"),
                                knobs.get_expression(knob + "_SUBCODE"), action});
        classad::References references;
        references.add_expression(expr);
        if (action != PolicyAction::kRelease && (references.has_attribute("ResidentSetSize_RAW"_name) ||
                                                 references.has_attribute("ImageSize_RAW"_name)))
          warnings.push_back(
              {knobs.get_location(knob),
               knob + " reads a _RAW figure, which a running job's shadow has only from earlier attempts; "
                      "without _RAW the figure is both fresh and unrounded",
               true});
      }
  }
}

void read_job_defaults(const KnobReader& submit, ScheddPolicy& policy) {
  const auto set_default = [&](classad::Name name, const std::string& knob) {
    if (const Expr expr = submit.get_expression(knob))
      policy.job_defaults.set(name, classad::to_attribute_value(expr));
  };
  set_default("RequestMemory"_name, "JOB_DEFAULT_REQUESTMEMORY");
  if (submit.is_overridden("JOB_DEFAULT_REQUESTCPUS"))
    set_default("RequestCpus"_name, "JOB_DEFAULT_REQUESTCPUS");
  set_default("Rank"_name, "DEFAULT_RANK");
  for (const char* list : {"SUBMIT_ATTRS", "SUBMIT_EXPRS"})
    for (const std::string& entry : submit.get_list(list)) {
      const std::string name = entry.substr(entry[0] == '+' ? 1 : 0);
      set_default(classad::hash_name(name), name);
      if (submit.get_text(name).find("$$(") != std::string::npos) policy.match_attributes.push_back(name);
    }
  const Expr for_vanilla = submit.get_expression("APPEND_REQ_VANILLA");
  if (const Expr added = for_vanilla ? for_vanilla : submit.get_expression("APPEND_REQUIREMENTS"))
    policy.added_requirements.push_back(added);
  if (policy.release->memory_clause != MemoryClause::kRequest)
    policy.image_size_clause = submit.parse_expression("", "TARGET.Memory * 1024 >= MY.ImageSize");
  if (policy.release->memory_clause == MemoryClause::kImageSizeAndRequest)
    policy.request_covers_image_clause =
        submit.parse_expression("", "MY.RequestMemory * 1024 >= MY.ImageSize");
}

// Rewrites JOB.X to TARGET.X, since a submit requirement may use either scope.
Expr rewrite_job_scope(Expr expr, classad::Arena& arena) {
  if (expr->op == classad::Op::kSelect && expr->children[0]->op == classad::Op::kAttribute &&
      expr->children[0]->name == "JOB"_name)
    return arena.add_node({.op = classad::Op::kAttribute,
                           .scope = classad::Scope::kTarget,
                           .name = expr->name,
                           .spelling = expr->spelling});
  classad::Node copy = *expr;
  for (Expr& child : copy.children) child = rewrite_job_scope(child, arena);
  return copy.children == expr->children ? expr : arena.add_node(std::move(copy));
}

void read_submit_rules(const KnobReader& schedd, ScheddPolicy& policy) {
  for (const std::string& name : schedd.get_list("JOB_TRANSFORM_NAMES")) {
    const std::string knob = "JOB_TRANSFORM_" + name;
    try {
      policy.transforms.push_back(
          classad::parse_transform(schedd.get_text(knob), schedd.get_arena(), schedd.get_dialect()));
    } catch (const classad::SyntaxError& error) {
      schedd.throw_error(knob, error.what());
    }
    std::ranges::copy(policy.transforms.back().match_attributes, std::back_inserter(policy.match_attributes));
  }
  for (const std::string& name : schedd.get_list("SUBMIT_REQUIREMENT_NAMES")) {
    const std::string knob = "SUBMIT_REQUIREMENT_" + name;
    if (const Expr expr = schedd.get_expression(knob); expr && !schedd.get_flag(knob + "_IS_WARNING"))
      policy.submit_requirements.push_back(
          {knob, rewrite_job_scope(expr, schedd.get_arena()), schedd.get_expression(knob + "_REASON")});
  }
}

}  // namespace

Kib Rounding::round_up(Kib raw) const {
  if (raw.count <= 0) return raw;
  int64_t power_of_ten = 1;
  for (int digit = 0; percent > 0 ? power_of_ten * 5 <= raw.count : digit < digits; ++digit)
    power_of_ten *= 10;
  const double step = static_cast<double>(power_of_ten) * (percent > 0 ? percent : 100) / 100;
  return {static_cast<int64_t>(std::ceil(raw.to_double() / step) * step)};
}

ScheddPolicy read_schedd_policy(const Knobs& knobs, const Release& release, classad::Arena& arena,
                                std::vector<Warning>& warnings) {
  const KnobReader schedd(knobs, "SCHEDD", arena, release.get_dialect());
  ScheddPolicy policy;
  policy.release = &release;
  read_job_defaults(KnobReader(knobs, "SUBMIT", arena, release.get_dialect()), policy);
  read_submit_rules(schedd, policy);
  read_rules(schedd, policy, warnings);
  if (schedd.is_overridden("SYSTEM_JOB_MACHINE_ATTRS"))
    policy.machine_attributes = schedd.get_list("SYSTEM_JOB_MACHINE_ATTRS");
  policy.memory_usage = schedd.get_expression("MEMORY_USAGE_METRIC");
  if (!policy.memory_usage) schedd.throw_error("MEMORY_USAGE_METRIC", "must not be empty");
  policy.has_custom_metric = schedd.is_overridden("MEMORY_USAGE_METRIC");
  policy.resident_rounding = read_rounding(schedd, "SCHEDD_ROUND_ATTR_ResidentSetSize");
  policy.image_rounding = read_rounding(schedd, "SCHEDD_ROUND_ATTR_ImageSize");
  policy.periodic_interval = schedd.get_duration("PERIODIC_EXPR_INTERVAL", 0);
  policy.min_scan_interval = schedd.get_duration("SCHEDD_MIN_INTERVAL", 0);
  policy.max_releases = static_cast<int>(std::min(1e9, schedd.get_number("SYSTEM_MAX_RELEASES", -1, -1)));
  if (!release.has_max_releases() && std::exchange(policy.max_releases, -1) >= 0)
    warnings.push_back(make_ignored_knob_warning(schedd, "SYSTEM_MAX_RELEASES", release,
                                                 "test NumJobStarts in the release rule"));
  policy.claims_leftovers = schedd.get_flag("CLAIM_PARTITIONABLE_LEFTOVERS", true);
  return policy;
}

}  // namespace headroom::condor
