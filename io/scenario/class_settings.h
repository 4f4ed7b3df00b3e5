#pragma once

#include "io/scenario/yaml_node.h"
#include "models/workload/job_class.h"

namespace headroom::io {

std::span<const KeyDefinition<workload::JobClass>> get_class_keys();

// `workload.classes`: a map of names to classes, or a list of classes that each have a `name`.
std::vector<workload::JobClass> read_classes(const YamlNode& classes, double load);

}  // namespace headroom::io
