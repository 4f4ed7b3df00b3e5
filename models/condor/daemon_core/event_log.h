#pragma once

#include <fmt/format.h>

#include "models/condor/ads/ad_evaluator.h"

namespace headroom::condor {

// Sends records to the observers, and the events of the traced job (RunOptions::followed) as text.
class EventLog {
 public:
  EventLog(AdEvaluator& evaluator, std::span<Observer* const> observers)
      : evaluator_(evaluator),
        observers_(observers),
        needs_reported_memory_(std::ranges::any_of(observers, &Observer::needs_reported_memory)) {}

  template <auto kHandler, class... Arguments>
  void notify_observers(const Arguments&... arguments) const {
    for (Observer* observer : observers_) (observer->*kHandler)(arguments...);
  }
  bool needs_reported_memory() const { return needs_reported_memory_; }

  // Null while the traced job is not in the queue.
  const QueuedJob* get_traced_job() const { return traced_job_; }
  void set_traced_job(const QueuedJob* job) { traced_job_ = job; }
  bool is_traced(const QueuedJob& job) const { return &job == traced_job_; }

  template <class... Arguments>
  void trace_event(const QueuedJob& job, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    if (is_traced(job)) [[unlikely]]
      emit_event(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  // Traces a rule that fired, with the values of the attributes that it references.
  void trace_rule(const QueuedJob& job, std::string_view rule, classad::Value expr, const classad::Ad& my,
                  const classad::Ad& target);

 private:
  void emit_event(std::string text);

  AdEvaluator& evaluator_;
  std::span<Observer* const> observers_;
  bool needs_reported_memory_;
  const QueuedJob* traced_job_ = nullptr;
};

}  // namespace headroom::condor
