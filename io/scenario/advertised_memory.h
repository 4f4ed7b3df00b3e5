#pragma once

#include <span>

#include "io/condor/config_writer.h"
#include "models/condor/config/node_group.h"

namespace headroom::io {

struct GroupMemory {
  std::string group;
  sim::Mib detected;
  std::optional<sim::Mib> configured;  // The value that MEMORY is to have. Empty: as it is now.
};

// One MEMORY setting for all of `groups`. Each gets an absolute value, since a real node may detect more
// memory than the scenario lets jobs use. A node that detects less than its group is scaled down in
// proportion.
ConfigWriter format_memory_setting(std::vector<GroupMemory> groups);

}  // namespace headroom::io
