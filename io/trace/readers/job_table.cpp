// Reads jobs.csv into a trace, so that it can be merged, summarized or anonymized.
#include <fmt/format.h>

#include <algorithm>

#include "io/text/quantities.h"
#include "io/trace/readers/readers.h"
#include "io/workload/derived_columns.h"
#include "io/workload/job_row_reader.h"

namespace headroom::io::trace {

namespace {

JobRecord to_record(const JobRow& row, Trace& trace) {
  JobRecord job{
      .id = std::string(row.id), .owner = trace.intern_string(row.owner), .clock = ClockType::kRelative};
  job.submit_s = row.submit_s;
  job.cpus = static_cast<int>(value_or(row.cpus, 1));
  job.runtime_s = row.runtime_s;
  job.peak_mib = row.peak_mib;
  job.request.mib = row.request_mib;
  job.commands =
      trace.intern_string(row.request_expression.empty()
                              ? std::string(row.commands)
                              : fmt::format("request_memory = {}; {}", row.request_expression, row.commands));
  if (row.bound == workload::Censoring::kUnfinished) job.status = RecordedJobStatus::kUnfinished;
  if (row.bound == workload::Censoring::kKilled) job.status = RecordedJobStatus::kKilled;
  job.first_start_s = job.submit_s + row.recorded.wait_s;
  job.end_s = job.submit_s + row.recorded.turnaround_s;
  job.busy_s = row.recorded.busy_s;
  job.has_hold_data = has_value(row.recorded.held);
  job.held = row.recorded.held > 0;
  job.samples = {.interval_s = row.recorded.sample_interval_s, .sustained_mib = row.recorded.sustained_mib};
  return job;
}

}  // namespace

void read_job_table(LineReader lines, const FindCurve& find_curve, Trace& trace) {
  JobRowReader reader(std::move(lines));
  const CsvReader& table = reader.get_table();
  const size_t task = table.get_column_index(workload::kTaskAttribute),
               executable = table.get_column_index(kExecutableAttribute);
  for (JobRow row; reader.read_row(row);) {
    JobRecord job = to_record(row, trace);
    job.task = trace.intern_string(table.get_cell(task));
    job.executable = trace.intern_string(table.get_cell(executable));
    if (!row.curve.empty()) {
      job.curve = find_curve(std::string(row.curve));
      if (job.curve < 0) {
        trace.skip_record("its curve is in none of the files; import the curve file too",
                          table.get_location());
        continue;
      }
      const workload::Curve::Columns& curve = trace.curves[job.curve].columns;
      job.runtime_s = value_or(job.runtime_s, sim::to_seconds(curve.times.back() - curve.times.front()));
      job.peak_mib = value_or(job.peak_mib, sim::to_real_mib({*std::ranges::max_element(curve.resident)}));
    }
    if (row.bound == workload::Censoring::kUnmeasured) job.peak_mib = kUnknown;
    for (const size_t column : reader.get_attribute_columns()) {
      const std::string_view text = table.get_cell(column);
      if (column == task || column == executable || text.empty()) continue;
      // The output has a decimal point, whatever the number style of the input.
      const std::optional<double> real = parse_number(text) ? std::nullopt : reader.read_real(column);
      job.attributes.emplace_back(trace.intern_string(table.get_header()[column]),
                                  trace.intern_string(real ? fmt::format("{}", *real) : std::string(text)));
    }
    trace.add_job(std::move(job), table.get_location());
  }
}

}  // namespace headroom::io::trace
