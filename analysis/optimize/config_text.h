#pragma once

#include "analysis/optimize/results.h"
#include "io/scenario/config_change.h"

namespace headroom::analysis {

// The text of recommended.config: comments with the reason and installation steps, then `change`. Only
// comments unless the verdict is `change`.
std::string format_recommended_config(const Recommendation& recommendation, const io::Scenario& baseline,
                                      const io::ConfigChange& change);

}  // namespace headroom::analysis
