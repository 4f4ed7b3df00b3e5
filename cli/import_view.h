#pragma once

#include <iosfwd>

#include "io/import/generated_scenario.h"

namespace headroom::cli {

// Prints the input formats, requested and peak memory by owner, skipped records, and assumptions.
void print_import_summary(const io::trace::Trace& trace, const io::trace::GeneratedScenario& generated,
                          std::ostream& out);

}  // namespace headroom::cli
