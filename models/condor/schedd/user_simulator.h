#pragma once

#include "models/condor/schedd/shadow.h"

namespace headroom::condor {

// Runs the commands of `users.actions` at their scheduled times.
class UserSimulator : Daemon {
 public:
  UserSimulator(const Daemon& base, Schedd& schedd, Shadow& shadow);

  void on_action_timer(uint32_t action_index);

 private:
  void apply_action(QueuedJob& job, const UserAction& action);

  Schedd& schedd_;
  Shadow& shadow_;
};

}  // namespace headroom::condor
