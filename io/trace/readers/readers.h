#pragma once

#include <filesystem>

#include "io/file/line_reader.h"
#include "io/trace/readers/raw_ad.h"
#include "io/trace/readers/table_reader.h"
#include "io/trace/trace.h"

namespace headroom::io::trace {

// One reader per ad syntax. Each passes complete ads to `sink`, and counts invalid ones in `trace`.
void read_long_ads(LineReader& lines, Trace& trace, const AdSink& sink);
void read_labelled_ads(LineReader& lines, const AdSink& sink);
void read_json_ads(LineReader& lines, Trace& trace, const AdSink& sink);
void read_xml_ads(LineReader& lines, Trace& trace, const AdSink& sink);
void read_table_ads(TableReader& rows, Trace& trace, const AdSink& sink);

// Adds a slot's ad to its node. `seen` has the names of the slots so far.
void add_slot(const RawAd& ad, absl::flat_hash_set<std::string>& seen, Trace& trace);

// `25.7.2` from `$CondorVersion: 25.7.2 ... $`.
std::string release_of(const RawAd& ad);

// Formats with a job on each row, or in each file.
void read_prmon(TableReader& rows, Trace& trace);
void read_sacct(TableReader& rows, Trace& trace);
void read_nextflow(TableReader& rows, Trace& trace);
void read_swf(LineReader& lines, Trace& trace);

// Returns the index in Trace::curves of the curve `name`, or -1.
using FindCurve = std::function<int(const std::string& name)>;
void read_job_table(LineReader lines, const FindCurve& find_curve, Trace& trace);

}  // namespace headroom::io::trace
