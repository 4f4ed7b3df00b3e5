#pragma once

#include "analysis/check/finding.h"

namespace headroom::analysis {

// Reports KiB/MiB mismatches and other arithmetic errors. `definitions` has the site's or the job's
// attributes. With `expects_mib`, the expression's value must be in MiB.
void check_units(const CheckedExpression& checked, const classad::Ad& definitions, bool expects_mib,
                 Findings& findings);

// Returns `ImageSize` for `slot2_ImageSize`, and an empty string for a name without a slot prefix.
std::string strip_slot_prefix(const std::string& spelling);

}  // namespace headroom::analysis
