#pragma once

#include "models/condor/startd/startd.h"

namespace headroom::condor {

// condor_defrag: drains nodes at a configured rate, so that large jobs can match.
class Defrag : Daemon {
 public:
  Defrag(const Daemon& base, Startd& startd) : Daemon(base), startd_(startd) {}

  // The timer stops while there are no claims, so call this when one is created.
  void schedule_poll();
  void on_timer();

 private:
  int64_t count_allowed_drains(int64_t draining_count, int64_t whole_machine_count) const;
  double evaluate_rank(const Slot& slot);

  Startd& startd_;
  Time due_ = sim::kNever;
};

}  // namespace headroom::condor
