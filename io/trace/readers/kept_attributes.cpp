#include "io/trace/readers/kept_attributes.h"

#include "io/text/text.h"
#include "io/trace/readers/job_commands.h"
#include "io/trace/trace_config.h"
#include "models/classad/references.h"

namespace headroom::io::trace {

absl::flat_hash_map<classad::Name, std::string> select_kept_attributes(
    const Trace& trace, const std::vector<std::string>& requested_names) {
  absl::flat_hash_map<classad::Name, std::string> kept;
  const auto keep = [&](const std::string& name) {
    if (!is_set_by_simulation(classad::hash_name(name))) kept.try_emplace(classad::hash_name(name), name);
  };
  for (const std::string& joined_items : requested_names)
    std::ranges::for_each(split(joined_items, ", "), keep);
  if (trace.configs.empty()) return kept;
  const Config config = read_config(trace, kPlaceholderMemory);
  config.check_expansion_cost();
  classad::Evaluator evaluator;
  for (const std::string& name : config.get_assigned_names()) {
    const std::optional<condor::Knob> knob = config.find(name);
    const classad::Expr expr = knob && !knob->is_default ? evaluator.compile(knob->text) : nullptr;
    // A single identifier is more often a literal value than an attribute reference.
    if (!expr || (expr->op == classad::Op::kAttribute && !config.get_defaults().contains(name))) continue;
    classad::for_each_node(expr, [&](const classad::Node& node) {
      if (node.op == classad::Op::kAttribute && !is_runtime_attribute(node.spelling)) keep(node.spelling);
    });
  }
  return kept;
}

}  // namespace headroom::io::trace
