#pragma once

#include "io/import/site_config.h"

namespace headroom::io::trace {

// A group of identical nodes: one entry of a scenario's `pool`.
struct NodeType {
  std::string name{};
  int64_t count = 1;
  int64_t cpus = 1, memory_mib = 1, swap_mib = 0;
  int64_t system_mib = 0;      // Detected, but beyond `memory_mib`.
  int64_t advertised_mib = 0;  // As recorded; 0 for a proposed node.
  int64_t static_slots = 0;
  std::string_view platform = "alma9", release{};  // An empty release is the platform's own.

  const condor::Release& get_release() const {
    return *condor::find_release(release.empty() ? condor::find_platform(platform)->release : release);
  }
  auto operator<=>(const NodeType&) const = default;
};

// Groups the nodes of `trace` by type, and sets each node's `group`.
std::vector<NodeType> group_recorded_nodes(Trace& trace, const SiteConfig& config);

// Sizes a pool for a `trace` without nodes. Each node fits the largest job. `basis` receives the sizing rule.
NodeType propose_pool(const Trace& trace, const SiteConfig& config, double default_request_mib,
                      std::string& basis);

}  // namespace headroom::io::trace
