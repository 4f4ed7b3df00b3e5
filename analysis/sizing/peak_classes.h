#pragma once

#include "analysis/sizing/results.h"
#include "analysis/sizing/waste_model.h"

namespace headroom::analysis {

// Clusters the peaks of `jobs`, and stores the classes and each feature's prediction accuracy in `sizing`.
void find_classes(const WasteModel& waste_model, std::span<const Feature> features, const JobList& jobs,
                  Sizing& sizing);

}  // namespace headroom::analysis
