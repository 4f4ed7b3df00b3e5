#pragma once

#include "io/scenario/yaml_node.h"
#include "io/workload/workload_files.h"
#include "models/condor/config/pool.h"
#include "models/workload/workload_generator.h"

namespace headroom::io {

struct WorkloadSettings {
  WorkloadFiles files;
  workload::WorkloadOptions options;
  sim::SourceLocation load_origin;
  // If unset, these are true only for jobs read directly from a site's files.
  std::optional<bool> uses_template_curves, has_auto_warm_up;
  condor::JobBehaviour behaviour;
  sim::Duration working_set_period{};
};

std::span<const KeyDefinition<WorkloadSettings>> get_workload_keys();

std::span<const KeyDefinition<workload::SpikeOptions>> get_spike_keys();

WorkloadSettings read_workload_settings(const YamlNode& map);

}  // namespace headroom::io
