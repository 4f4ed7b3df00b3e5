#include "io/workload/requests_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/file/limits.h"
#include "io/text/csv_reader.h"

namespace headroom::io {

absl::flat_hash_map<std::string, RetrySchedule> read_requests(LineReader lines) {
  constexpr std::string_view kHeaders[] = {"job_id", "step", "request_memory_mib"};
  CsvReader table(std::move(lines), kHeaders);
  std::vector<size_t> columns;
  for (const std::string_view header : kHeaders)
    if (columns.emplace_back(table.get_column_index(header)) == CsvReader::kMissingColumn)
      table.throw_error(fmt::format("a requests file needs the column `{}`", header));

  absl::flat_hash_map<std::string, RetrySchedule> schedules;
  while (table.read_row()) {
    if (std::ranges::any_of(columns, [&](size_t column) { return table.get_cell(column).empty(); }))
      table.throw_error("each row needs a `job_id`, a `step` and a `request_memory_mib`");
    const double step = table.read_number(columns[1], kMaxStepCount),
                 mib = table.read_number(columns[2], limits::kMaxMemoryMib);
    if (step < 1 || step != std::floor(step))
      table.throw_error("`step` must be an integer; the first attempt is 1");
    if (mib <= 0) table.throw_error("`request_memory_mib` must be more than 0");
    RetrySchedule& schedule = schedules[std::string(table.get_cell(columns[0]))];
    schedule.resize(std::max(schedule.size(), static_cast<size_t>(step)));
    if (std::exchange(schedule[static_cast<size_t>(step) - 1], static_cast<int32_t>(std::ceil(mib))) != 0)
      table.throw_error(
          fmt::format("job `{}` has step {} twice; keep one", table.get_cell(columns[0]), step));
  }
  if (schedules.empty())
    throw sim::InputError(table.get_header_location(), "there are no requests below the header");
  const std::string* invalid_id = nullptr;
  for (const auto& [id, schedule] : schedules)
    if (schedule[0] == 0 || std::ranges::adjacent_find(schedule, std::greater_equal{}) != schedule.end())
      if (!invalid_id || id < *invalid_id) invalid_id = &id;
  if (invalid_id)
    throw sim::InputError(
        {table.get_location().file},
        fmt::format("job `{}` needs steps 1, 2, 3 and so on, each with a larger request than the last",
                    *invalid_id));
  return schedules;
}

}  // namespace headroom::io
