#pragma once

#include "analysis/experiment/sweep.h"
#include "io/file/output_file.h"
#include "io/text/csv_writer.h"

namespace headroom::analysis {

// The text of summary.csv, attempts.csv and breakdown.csv. All start each row with the variant, the swept
// values and the replication.
std::string format_summary_file_header(const io::ScenarioFile& file);
std::string format_attempts_header(const io::ScenarioFile& file);
std::string format_breakdown_header(const io::ScenarioFile& file);
io::CsvWriter format_key_cells(const SweepPoint& point, int replication);
std::string format_summary_row(io::CsvWriter key_cells, const Summary& summary);

std::string_view get_outcome_name(condor::Outcome outcome);

// Appends each run's attempts to `file`. A run that cannot commit yet spills to `temporary_directory`.
RunObserverFactory make_attempt_writer(io::OutputFile& file,
                                       const std::filesystem::path& temporary_directory);

// Appends each run's metrics by owner, group, request size and node group.
RunObserverFactory make_breakdown_writer(io::OutputFile& file);

// The text of intervals.csv: for each point and column, the mean and its paired difference from the
// baseline, each with its 95% interval. `runs` must cover every point.
std::string format_intervals_csv(const Experiment& experiment, std::span<const Run> runs);

// The names of a summary's columns, each after a comma. Shard manifests store this text.
std::string format_summary_names();

// Appends the names of a summary's columns to `leading`, and ends the row.
std::string format_summary_header(io::CsvWriter key_cells);

}  // namespace headroom::analysis
