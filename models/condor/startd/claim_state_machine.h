#pragma once

#include "models/condor/startd/starter.h"

namespace headroom::condor {

// Performs the transitions that StartdPolicy selects: suspension, retirement, vacating and holding.
class ClaimStateMachine : Daemon {
 public:
  ClaimStateMachine(const Daemon& base, Shadow& shadow, StartdPolicy& policy, Starter& starter)
      : Daemon(base), shadow_(shadow), policy_(policy), starter_(starter) {}

  void set_activity(Claim& claim, Activity activity);
  void on_poll_timer(Claim& claim);

  // Sends SIGTERM first if WANT_VACATE is true. The attempt ends with `result` when the process has exited.
  void vacate_claim(Claim& claim, const AttemptResult& result);

 private:
  AttemptResult make_eviction_result(const Claim& claim);
  void trace_rule(const Claim& claim, std::string_view knob, Expr expr);

  Shadow& shadow_;
  StartdPolicy& policy_;
  Starter& starter_;
};

}  // namespace headroom::condor
