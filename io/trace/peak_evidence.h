#pragma once

#include "io/trace/trace.h"

namespace headroom::io::trace {

// Corrects the peaks of jobs from HTCondor's ads with what the whole trace shows: whether ImageSize is a
// finer sample, whether a hard limit bounds them, and which kills came from a full node.
void refine_peaks(Trace& trace);

}  // namespace headroom::io::trace
