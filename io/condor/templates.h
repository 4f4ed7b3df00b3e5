#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/input_error.h"

namespace headroom::io {

// Expands `use category : name(arguments)`. Returns an empty string if the template does not affect
// scheduling or memory, and nullopt if it does but is not simulated. Throws InputError for an unknown
// template.
std::optional<std::string> expand_template(const std::string& category, const std::string& name,
                                           const std::vector<std::string>& arguments,
                                           const sim::SourceLocation& origin);

}  // namespace headroom::io
