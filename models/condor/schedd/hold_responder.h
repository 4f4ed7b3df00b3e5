#pragma once

#include "models/condor/daemon_core/daemon.h"

namespace headroom::condor {

// Simulates how owners respond to their held jobs (`users.on_hold`).
class HoldResponder : Daemon {
 public:
  explicit HoldResponder(const Daemon& base) : Daemon(base) {}

  void on_job_held(QueuedJob& job);

  // Edits the request if the response is due. Returns true if the caller must release the job.
  bool respond_if_due(QueuedJob& job);
};

}  // namespace headroom::condor
