#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>

#include "models/condor/daemon_core/daemon.h"

namespace headroom::condor {

// Replaces a request that is not a number or is out of range. No slot can satisfy it.
constexpr int64_t kImpossibleRequest = INT32_MAX;

// Applies job transforms and submit requirements, and evaluates requests.
class JobTransformer : Daemon {
 public:
  explicit JobTransformer(const Daemon& base) : Daemon(base), scopes_(state_.catalog.submissions.size()) {}

  // Transforms a new job and sets its request. Returns false if a submit requirement rejects it.
  bool admit_job(QueuedJob& job);

  void apply_transform(const classad::Transform& transform, QueuedJob& job);
  Resources evaluate_request(const QueuedJob& job);

 private:
  // What the result depends on, besides the submit commands and the requests.
  enum class DependencyScope : uint8_t { kNotAnalyzed, kNone, kOwner, kJob };

  struct CachedResult {
    const classad::Attributes* attributes;
    Resources request;
  };

  bool admit_uncached(QueuedJob& job);
  DependencyScope analyze_dependencies(const QueuedJob& job);

  std::vector<DependencyScope> scopes_;  // By workload::Job::submission.
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, CachedResult> cache_;
  std::deque<classad::Attributes> cached_attributes_;
};

}  // namespace headroom::condor
