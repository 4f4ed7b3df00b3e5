#pragma once

#include "analysis/sizing/results.h"
#include "models/condor/config/pool.h"
#include "models/workload/workload.h"

namespace headroom::analysis {

// Compares the two simulations and the scores of `sizing`.
SizingOutcome compare_with_baseline(const Sizing& sizing, const condor::Pool& pool);

// `sizing.outcome` in a sentence. It contains no name from the site.
std::string describe_outcome(const Sizing& sizing);

// The limitations of the rules, for every output. They contain attribute names, but no attribute values.
std::vector<std::string> write_notes(const Sizing& sizing, const workload::Catalog& catalog);

// The fraction of the scored jobs' waste that the learnt requests save.
double compute_waste_reduction(const Sizing& sizing);

}  // namespace headroom::analysis
