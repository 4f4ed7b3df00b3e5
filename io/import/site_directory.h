#pragma once

#include "io/file/output_directory.h"
#include "io/trace/trace.h"

namespace headroom::io::trace {

// Writes jobs.csv, curves.csv, the configuration, the scenario and their snapshot into `directory`, and
// returns the scenario's file name. Only unmodified files of an earlier import are replaced. Beside an edited
// scenario it writes scenario.new.yaml; any other conflict throws InputError.
std::string write_site(OutputDirectory& directory, const Trace& trace, const std::vector<ConfigFile>& config,
                       const std::string& scenario);

}  // namespace headroom::io::trace
