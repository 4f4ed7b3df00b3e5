#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <functional>

#include "io/file/output_file.h"

// The JSON manifests of shards and input bundles.
namespace headroom::analysis::batch {

// Adds the format version and a digest of `content`. Strings are escaped, since paths need not be UTF-8.
void write_manifest(io::OutputFile& file, nlohmann::json content);

// Throws InputError if `path` is corrupt, or has a newer format version.
void read_manifest(const std::filesystem::path& path,
                   const std::function<void(const nlohmann::json&)>& parse_content);

}  // namespace headroom::analysis::batch
