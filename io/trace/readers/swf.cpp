// The Standard Workload Format of the Parallel Workloads Archive.
#include <algorithm>

#include "io/text/cell_splitter.h"
#include "io/text/quantities.h"
#include "io/text/text.h"
#include "io/trace/readers/readers.h"

namespace headroom::io::trace {
namespace {

// clang-format off
enum Field {
  kId, kSubmit, kWait, kRuntime, kCpus, kCpuTime, kUsedKibPerCpu, kRequestedCpus, kRequestedTime,
  kRequestedKibPerCpu, kStatus, kUser, kGroup, kExecutable, kSwfFieldCount = 18,
};
// clang-format on

void add_job(const std::vector<std::string_view>& cells, const sim::SourceLocation& origin, Trace& trace) {
  std::array<double, kSwfFieldCount> field{};
  for (size_t i = 0; i < field.size(); ++i) {
    const std::optional<double> value = parse_number(cells[i]);
    if (!value)
      return trace.skip_invalid_value(
          {origin, "`" + std::string(cells[i].substr(0, 80)) + "` is not a number"});
    field[i] = *value < 0 ? kUnknown : *value;
  }
  if (field[kStatus] >= 2 && field[kStatus] <= 4)
    return trace.skip_record("part of a job that has a row of its own", origin);
  const auto name = [&](const std::string& kind, Field field_index) {
    return has_value(field[field_index]) ? trace.intern_string(kind + std::string(cells[field_index])) : "";
  };
  JobRecord job{.id = std::string(cells[kId]),
                .owner = name("user", kUser),
                .task = name("program", kExecutable),
                .clock = ClockType::kRelative};
  job.cpus = round_up_cpus(value_or(field[kCpus], field[kRequestedCpus]));
  job.submit_s = field[kSubmit];
  job.first_start_s = job.submit_s + field[kWait];
  job.runtime_s = job.busy_s = field[kRuntime];
  job.end_s = job.first_start_s + job.runtime_s;
  if (field[kUsedKibPerCpu] > 0) job.peak_mib = field[kUsedKibPerCpu] * job.cpus / 1024;
  if (field[kRequestedKibPerCpu] > 0) job.request.mib = field[kRequestedKibPerCpu] * job.cpus / 1024;
  if (field[kStatus] == 5 && !(job.runtime_s > 0)) job.status = RecordedJobStatus::kWithdrawn;
  trace.add_job(std::move(job), origin);
}

}  // namespace

void read_swf(LineReader& lines, Trace& trace) {
  std::vector<std::string_view> cells;
  for (std::string_view line; lines.read_line(line);) {
    if (trim(line).empty() || trim(line).starts_with(';')) continue;
    split_cells(line, ' ', CellSyntax::kPrinted, cells);
    if (cells.size() >= kSwfFieldCount) {
      add_job(cells, lines.get_location(), trace);
    } else if (lines.peek_buffer().empty()) {
      trace.skip_truncated_record(lines.get_location());
    } else {
      trace.skip_record("a row has too few or too many cells", lines.get_location());
    }
  }
  trace.warnings.push_back(lines.get_location().file +
                           ": SWF gives a job's mean memory, which stands in for its peak");
}

}  // namespace headroom::io::trace
