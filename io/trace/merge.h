#pragma once

#include <optional>

#include "io/trace/record.h"

namespace headroom::io::trace {

// For records with equal ids, returns the clock offset of `later` in seconds, or nullopt for distinct jobs.
std::optional<double> match_duplicate(const JobRecord& earlier, const JobRecord& later);

void shift_times(JobRecord& record, double seconds);

// Merges `other`, a duplicate record of the same job, into `target`.
void merge_records(JobRecord& target, JobRecord other);

// The larger of two peaks, unless that is only the schedd's rounding of the smaller.
double select_peak_mib(double a, double b);

// Rounds `mib` up as the schedd's default SCHEDD_ROUND_ATTR does.
double apply_schedd_rounding(double mib);

}  // namespace headroom::io::trace
