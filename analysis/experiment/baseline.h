#pragma once

#include "io/scenario/scenario_file.h"

namespace headroom::analysis {

// The index of the first variant's point at which each swept key has its value in `document`. An axis that
// lacks this value uses its first.
size_t find_baseline(const io::ScenarioFile& file, const io::YamlNode& document);

}  // namespace headroom::analysis
