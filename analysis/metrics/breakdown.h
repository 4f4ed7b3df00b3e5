#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "models/condor/state/records.h"

namespace headroom::analysis {

enum class Dimension : uint8_t { kOwner, kGroup, kRequestSize, kNodeGroup };

// `owner`, `group`, `request_size` or `node_group`.
std::string_view get_dimension_name(Dimension dimension);

// One run's metrics for a subset of its jobs. A job counts under the size of its first request and the node
// group of its last attempt; an attempt counts under the node group that ran it.
struct BreakdownRow {
  Dimension dimension = Dimension::kOwner;
  std::string name{};
  int size_exponent = 0;  // For kRequestSize: requests are at most 2^size_exponent GiB.
  double jobs = 0, completed = 0, ever_held = 0, holds = 0, evictions = 0;
  double cgroup_kills = 0, node_oom_kills = 0, bystander_kills = 0;
  double useful_core_hours = 0, lost_core_hours = 0, allocated_gib_hours = 0, used_gib_hours = 0;
  double wait_mean_s = 0, wait_p50_s = 0, wait_p95_s = 0;
};

// Sorted by dimension, then by name or size. Has `group` rows only if jobs have accounting groups.
using Breakdown = std::vector<BreakdownRow>;

struct BreakdownColumn {
  std::string_view name;
  double BreakdownRow::* value;
};
std::span<const BreakdownColumn> get_breakdown_columns();

// Observes one run. get_rows() remains valid after the workload and the pool are destroyed.
class BreakdownObserver final : public condor::Observer {
 public:
  explicit BreakdownObserver(const workload::Workload& workload, bool by_node_group = true);

  void on_attempt_ended(const condor::AttemptRecord& attempt) override;
  void on_job_ended(const condor::JobRecord& job) override;
  void on_run_ended(sim::Time start, sim::Time end) override;

  const Breakdown& get_rows() const { return rows_; }

 private:
  struct Accumulator {
    BreakdownRow row;
    std::vector<double> waits_s;
  };
  static constexpr uint8_t kNoSize = 64;

  std::array<Accumulator*, 4> get_accumulators(const workload::Job& job, sim::Mib request);

  const workload::Workload& workload_;
  std::vector<Accumulator> owners_, sizes_;
  std::map<std::string, Accumulator> groups_, node_groups_;

  // Indexed by job. The last two are empty if their dimension is disabled.
  std::vector<uint8_t> size_by_job_;
  std::vector<Accumulator*> group_by_job_, node_group_by_job_;
  Breakdown rows_;
};

}  // namespace headroom::analysis
