#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "sim/input_error.h"

namespace headroom::fuzz {

// Defined by each fuzz target. InputError is expected; any other exception is a failure.
void fuzz_input(std::string_view input);

// Writes `text` to the file `name` in a per-process temporary directory.
std::filesystem::path write_file(const std::string& name, std::string_view text);

// Replaces `/`, so that paths in `text` cannot leave the temporary directory.
std::string replace_slashes(std::string_view text);

// Imports `input` as a file, and throws unless the output files can be loaded.
void import_and_reload(std::string_view input);

}  // namespace headroom::fuzz
