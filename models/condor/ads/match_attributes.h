#pragma once

#include "models/condor/ads/ad_evaluator.h"

namespace headroom::condor {

// Copies slot attributes into the claim's new job: `$$(...)`, MATCH_EXP_<name> and MachineAttr<name>0.
// Returns a hold reason if a `$$(...)` cannot be expanded, and null otherwise.
const std::string* record_match(AdEvaluator& evaluator, Claim& claim);

// Whether record_match() has an effect on any job.
bool has_match_attributes(const ScheddPolicy& policy, const workload::Catalog& catalog);

}  // namespace headroom::condor
