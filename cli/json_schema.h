#pragma once

#include <string>

namespace headroom::cli {

// A JSON Schema (draft 7) of scenario files, for editors.
std::string generate_json_schema();

}  // namespace headroom::cli
