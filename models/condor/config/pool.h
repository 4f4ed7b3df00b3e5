#pragma once

#include <map>

#include "models/condor/config/central_config.h"

namespace headroom::condor {

// An owner's response to a held job.
struct HoldResponse {
  Duration delay = std::chrono::hours(4);
  double request_factor = 2;
  double abandon_probability = 0;  // Probability, per hold, that the owner never responds.
  Expr condition = nullptr;
};

// A user or administrator command that runs at `time`.
struct UserAction {
  enum class Kind { kEdit, kHold, kRelease, kVacate, kRemove, kDrain };

  Time time{};
  Kind kind = Kind::kEdit;
  std::vector<std::string> job_ids;  // Sorted. If empty, all jobs that match `constraint`.
  Expr constraint = nullptr;         // Evaluated on jobs, or on slots for kDrain.
  classad::Attributes edits;         // Applied first, for every `kind`.
  sim::SourceLocation location;
};

struct UserConfig {
  std::map<std::string, double> priority_factors;
  std::optional<HoldResponse> on_hold;
  std::vector<UserAction> actions;
};

// Job properties that memory curves do not describe.
struct JobBehaviour {
  double working_set_fraction = 0.7;  // Of resident memory, if the curve has no working set.
  Kib max_allocation{};               // 0 if memory is allocated in small blocks.
  Duration shutdown_time{};           // From SIGTERM to exit.
};

// Node groups, policies and users. Immutable after construction, and shared by all threads.
struct Pool {
  classad::Arena arena;
  std::vector<NodeGroup> groups;
  ScheddPolicy schedd;
  NegotiatorPolicy negotiator;
  DefragPolicy defrag;
  UserConfig users;
  JobBehaviour behaviour;

  int64_t count_cores() const {
    int64_t total = 0;
    for (const NodeGroup& group : groups) total += int64_t{group.hardware.count} * group.advertised.cpus;
    return total;
  }
};

}  // namespace headroom::condor
