#pragma once

#include "io/trace/trace.h"

namespace headroom::io::trace {

// The job attributes that the site's policy may read, and those in `requested_names`.
absl::flat_hash_map<classad::Name, std::string> select_kept_attributes(
    const Trace& trace, const std::vector<std::string>& requested_names);

}  // namespace headroom::io::trace
