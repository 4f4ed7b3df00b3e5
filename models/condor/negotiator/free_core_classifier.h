#pragma once

#include "models/condor/negotiator/index/slot_index.h"
#include "models/condor/schedd/schedd.h"

namespace headroom::condor {

// Counts the free cores that are stranded or blocked. It runs after each cycle, when no further match is
// possible. Cores that are released between cycles count as idle until the next.
class FreeCoreClassifier : Daemon {
 public:
  FreeCoreClassifier(const Daemon& base, Matcher& matcher, IdleJobIndex& idle_jobs, const SlotIndex& slots)
      : Daemon(base), matcher_(matcher), idle_jobs_(idle_jobs), slots_(slots) {}

  // Considers the submitters advertised before `advertised_before`. Returns true if a slot is large enough
  // for an idle job but was not matched in `cycle`.
  bool classify_free_cores(uint64_t cycle, Time advertised_before);
  void on_queue_empty() { publish_counts(0, 0); }

 private:
  void publish_counts(int64_t stranded, int64_t blocked);
  void trace_wait_reason(const QueuedJob& job);

  Matcher& matcher_;
  IdleJobIndex& idle_jobs_;
  const SlotIndex& slots_;
  FreeCoresRecord last_record_;
  std::vector<Resources> min_requests_;
  std::pair<std::string_view, Time> last_traced_;  // The reason, and when the job became idle.
};

}  // namespace headroom::condor
