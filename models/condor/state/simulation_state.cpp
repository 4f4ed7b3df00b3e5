#include "models/condor/state/simulation_state.h"

namespace headroom::condor {
namespace {

// A workload whose times are not Unix times starts on a Monday at midnight, UTC.
constexpr int64_t kDefaultEpochS = 1'767'571'200;
constexpr Time kMinUnixTime = std::chrono::seconds(500'000'000);

}  // namespace

SimulationState::SimulationState(const Pool& pool_config, const workload::Workload& input_workload,
                                 const RunOptions& run_options)
    : pool(pool_config),
      workload(input_workload),
      catalog(*workload.catalog),
      options(run_options),
      start_time(workload.jobs.empty() ? Time{} : workload.jobs.front().submit),
      unix_time_at_zero(start_time >= kMinUnixTime ? 0 : kDefaultEpochS),
      timers(options.every_tick),
      last_change(start_time),
      last_attempt_end(start_time),
      unclaimed_cores{pool.count_cores(), start_time} {
  timers.queue.start_at(start_time);
  for (const NodeGroup& group : pool.groups)
    for (int index = 0; index < group.hardware.count; ++index) nodes.emplace_back(nodes.size(), group, index);
  for (Node& node : nodes) {
    const auto slot_count = static_cast<uint32_t>(node.group->slots.size());
    if (node.index_in_group == 0) {
      nodes_by_group.emplace_back(&node, node.group->hardware.count);
      slot_config_count += slot_count;
    }
    uint32_t config_index = slot_config_count - slot_count;
    for (const SlotConfig& config : node.group->slots)
      slots.push_back({.id = static_cast<uint32_t>(slots.size()),
                       .config_index = config_index++,
                       .node = &node,
                       .config = &config,
                       .free = config.size,
                       .entered_state = start_time});
  }
  for (Slot& slot : slots)
    if (!slot.node->first_slot) slot.node->first_slot = &slot;
}

}  // namespace headroom::condor
