#pragma once

#include "analysis/batch/run_spec.h"
#include "io/file/output_directory.h"

// An input bundle is a self-contained directory with a RunSpec and a copy of every input file.
namespace headroom::analysis::batch {

constexpr const char* kBundleDirectory = "packed";

// Every point of `experiment` must have been compiled.
void write_bundle(const RunSpec& run_spec, const Experiment& experiment, io::OutputDirectory& output);

bool is_bundle(const std::filesystem::path& directory);

// Throws InputError if a file is missing or has changed.
RunSpec read_bundle(const std::filesystem::path& directory);

// Whether the bundle of `run_spec` contains a copy of `file`.
bool is_bundled(const RunSpec& run_spec, const std::filesystem::path& file);

// Throws InputError unless each of `files`, relative to `directory`, matches its digest.
using FileDigests = std::vector<std::pair<std::string, std::string>>;
void check_files(const std::filesystem::path& directory, const FileDigests& files);

}  // namespace headroom::analysis::batch
