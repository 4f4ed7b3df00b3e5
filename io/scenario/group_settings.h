#pragma once

#include "io/file/limits.h"
#include "io/scenario/replay_settings.h"
#include "models/condor/config/node_group.h"

namespace headroom::io {

constexpr int64_t kMaxPoolSlotCount = limits::kMaxSlotCount;

struct GroupSettings {
  condor::Hardware hardware;
  OptionalLocated<int> static_slots;  // Zero is one partitionable slot. Unset leaves it to the configuration.
  PolicySettings policy;
  ReplaySettings replay;
  sim::SourceLocation origin;
};

std::span<const KeyDefinition<GroupSettings>> get_group_keys();

std::vector<GroupSettings> read_groups(const YamlNode& list);
const condor::Release& read_release(const YamlNode& setting);

// The NAME in `pool.NAME.key` for the group at `index`.
std::string get_group_name(const YamlNode& group, size_t index);

}  // namespace headroom::io
