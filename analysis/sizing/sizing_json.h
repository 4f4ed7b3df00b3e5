#pragma once

#include <string>

#include "analysis/sizing/results.h"

namespace headroom::analysis {

// The text of sizing.json.
std::string to_json(const Sizing& sizing);

}  // namespace headroom::analysis
