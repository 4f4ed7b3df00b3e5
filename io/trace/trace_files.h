#pragma once

#include <functional>

#include "io/trace/trace.h"

namespace headroom::io::trace {

using TextSink = std::function<void(std::string_view)>;

// Pass the text of jobs.csv and curves.csv to `sink` in chunks.
void write_jobs(const Trace& trace, const TextSink& sink);
void write_curves(const Trace& trace, const TextSink& sink);

// The workload values of a record, shared by the CSV writer and the direct loader.
workload::Censoring get_censoring(const JobRecord& job);
workload::RecordedOutcome get_recorded_times(const JobRecord& job);
std::string format_commands(const JobRecord& job);
double get_request_mib(const JobRecord& job);  // kUnknown if the pool's default applies.
double get_submit_s(const JobRecord& job);
double get_runtime_s(const JobRecord& job);

}  // namespace headroom::io::trace
