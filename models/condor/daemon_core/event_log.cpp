#include "models/condor/daemon_core/event_log.h"

#include <fmt/ranges.h>

#include "models/classad/printer.h"
#include "models/classad/references.h"

namespace headroom::condor {

void EventLog::emit_event(std::string text) {
  notify_observers<&Observer::on_job_event>(JobEvent{evaluator_.state.now(), std::move(text)});
}

void EventLog::trace_rule(const QueuedJob& job, std::string_view rule, classad::Value expr,
                          const classad::Ad& my, const classad::Ad& target) {
  if (!is_traced(job)) return;
  classad::References references;
  if (expr.is(classad::Type::kExpression)) references.add_expression(expr.get_node());
  std::vector<std::string> values;
  for (const Expr reference : references.attributes)
    values.push_back(fmt::format("{} = {}", reference->spelling,
                                 classad::to_source(evaluator_.evaluate(reference, my, target))));
  if (references.reads_time) values.push_back("time() = " + classad::to_source(evaluator_.get_unix_time()));
  emit_event(fmt::format("{}: {}{}{}", rule, classad::to_source(expr), values.empty() ? "" : "\nwith ",
                         fmt::join(values, ", ")));
}

}  // namespace headroom::condor
