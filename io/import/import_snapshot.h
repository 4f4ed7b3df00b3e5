#pragma once

namespace headroom::io {

// The directory beside an imported jobs.csv that keeps a copy of the scenario and its configuration, which
// the backtest replays after the user has edited the originals.
constexpr const char* kSnapshotDirectory = "as-imported";

}  // namespace headroom::io
