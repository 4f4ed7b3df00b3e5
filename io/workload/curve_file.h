#pragma once

#include <absl/container/flat_hash_map.h>

#include <filesystem>
#include <string>

#include "io/file/line_reader.h"
#include "models/workload/workload.h"

namespace headroom::io {

// Maps a curve name to its index in the catalog.
using CurveNames = absl::flat_hash_map<std::string, uint32_t>;

struct NamedCurve {
  std::string name;
  workload::Curve::Columns columns;
};

// Converts `mib` to KiB, clamped to the range of a curve step. NaN gives 0.
uint32_t to_step_kib(double mib);

std::vector<NamedCurve> read_curve_file(LineReader lines);
void read_curves(LineReader lines, workload::Catalog& catalog, CurveNames& names);

}  // namespace headroom::io
