#include "io/trace/readers/mapped_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/text/dates.h"
#include "io/text/quantities.h"
#include "io/text/text.h"

namespace headroom::io::trace {
namespace {

constexpr std::string_view kFieldNames[ColumnMapping::kFieldCount] = {
    "id", "owner", "task", "submit", "start", "end", "runtime", "cpus", "request", "peak", "killed"};

constexpr const char* kBuiltinMappings[] = {
    // Summaries from the resource monitor of CCTools (Makeflow, Work Queue).
    "task=category,cpus=cores,peak=memory:MB,runtime=wall_time:s",
    // IceProd's task statistics.
    "id=task_id,task=task_name,submit=time_started,runtime=run_time:h,peak=rss:GB,request=initial_rss_"
    "request:GB",
};

[[noreturn]] void throw_mapping_error(const std::string& message) {
  throw sim::InputError({"--map"}, message);
}

double parse_memory_unit(const std::string& unit) {
  const std::string word = to_lower(unit);
  return word == "b" || word == "bytes" ? 0x1p-20 : parse_mib("1" + unit).value_or(kUnknown);
}

double parse_time_unit(const std::string& unit) {
  const auto span = parse_duration("1" + unit);
  return span ? sim::to_seconds(*span) : kUnknown;
}

}  // namespace

ColumnMapping::ColumnMapping(const std::vector<std::string>& entries) {
  for (const std::string& joined_items : entries)
    for (const std::string& entry : split(joined_items, ",")) add_entry(entry);
  const auto has = [&](Field field) { return !sources_[field].column.empty(); };
  if (!entries.empty() && (!has(kPeak) || !(has(kRuntime) || (has(kStart) && has(kEnd)))))
    throw_mapping_error(
        "map `peak`, and `runtime` or both `start` and `end`, as in peak=rss:GB,runtime=hours:h");
}

void ColumnMapping::add_entry(const std::string& entry) {
  const std::vector<std::string> parts = split(entry, "=:");
  if (parts.size() < 2 || parts.size() > 3)
    throw_mapping_error(fmt::format("`{}` is not FIELD=COLUMN or FIELD=COLUMN:UNIT", entry));
  const auto field = static_cast<Field>(std::ranges::find(kFieldNames, to_lower(parts[0])) - kFieldNames);
  if (field == kFieldCount)
    throw_mapping_error(
        fmt::format("there is no field `{}`; the fields are {}", parts[0], fmt::join(kFieldNames, ", ")));
  Source& source = sources_[field];
  source.column = parts[1];
  if (parts.size() == 2) return;
  const bool is_time = field >= kSubmit && field <= kRuntime;
  source.unit = field == kRequest || field == kPeak ? parse_memory_unit(parts[2])
                : is_time                           ? parse_time_unit(parts[2])
                                                    : kUnknown;
  if (!has_value(source.unit))
    throw_mapping_error(fmt::format(
        "`{}` is not a unit for `{}`; memory is in B, KB, MB, GB or TB, and time in ms, s, min, h or d",
        parts[2], parts[0]));
}

std::optional<ColumnMapping> ColumnMapping::find_builtin(const TableFormat& layout) {
  for (const char* entries_text : kBuiltinMappings) {
    ColumnMapping mapping({entries_text});
    if (std::ranges::all_of(mapping.sources_, [&](const Source& source) {
          return source.column.empty() || layout.has_column(source.column);
        }))
      return mapping;
  }
  return std::nullopt;
}

void read_mapped_table(TableReader& rows, const ColumnMapping& mapping, const std::vector<std::string>& kept,
                       Trace& trace) {
  const TableFormat& layout = rows.get_format();
  std::array<size_t, ColumnMapping::kFieldCount> columns{};
  for (size_t field = 0; field < ColumnMapping::kFieldCount; ++field) {
    const std::string& name = mapping[static_cast<ColumnMapping::Field>(field)].column;
    columns[field] = name.empty() ? CsvReader::kMissingColumn : layout.get_column_index(name);
    if (!name.empty() && columns[field] == CsvReader::kMissingColumn)
      throw sim::InputError(rows.get_location(), fmt::format("--map names a column `{}` that is not here{}",
                                                             name, format_suggestion(name, layout.header)));
  }
  std::vector<size_t> attributes;
  for (const std::string& name : kept)
    if (layout.has_column(name)) attributes.push_back(layout.get_column_index(name));

  std::optional<bool> in_days;
  rows.for_each_row(trace, [&] {
    const auto time = [&](ColumnMapping::Field field) {
      // Spreadsheet day numbers differ from relative seconds only in that the latter start near zero.
      if (!rows.get_cell(columns[field]).empty() && !in_days)
        in_days = is_fractional_spreadsheet_date(rows.try_read_number(columns[field]).value_or(0));
      const double seconds =
          rows.read_time_s(columns[field], value_or(mapping[field].unit, in_days == true ? 86400 : 1));
      return seconds > 1e11 ? convert_numeric_date_s(seconds) : seconds;
    };
    const auto unit = [&](ColumnMapping::Field field) { return value_or(mapping[field].unit, 1); };
    JobRecord job{.id = std::string(rows.get_cell(columns[ColumnMapping::kId])),
                  .owner = trace.intern_string(rows.get_cell(columns[ColumnMapping::kOwner])),
                  .task = trace.intern_string(rows.get_cell(columns[ColumnMapping::kTask]))};
    job.submit_s = time(ColumnMapping::kSubmit);
    job.first_start_s = time(ColumnMapping::kStart);
    job.runtime_s = job.busy_s =
        value_or(rows.read_duration_s(columns[ColumnMapping::kRuntime], unit(ColumnMapping::kRuntime)),
                 time(ColumnMapping::kEnd) - job.first_start_s);
    if (rows.has_invalid_value()) return;
    if (job.runtime_s < 0) return trace.skip_record("ends before it starts", rows.get_location());
    job.end_s = job.first_start_s + job.runtime_s;
    constexpr double kMinDateS = 1e8;
    if (!(value_or(job.submit_s, job.first_start_s) > kMinDateS)) job.clock = ClockType::kRelative;
    job.cpus = round_up_cpus(rows.read_number(columns[ColumnMapping::kCpus]));
    job.peak_mib = rows.read_mib(columns[ColumnMapping::kPeak], unit(ColumnMapping::kPeak));
    job.request.mib = rows.read_mib(columns[ColumnMapping::kRequest], unit(ColumnMapping::kRequest));
    if (rows.has_invalid_value()) return;
    const std::string killed = to_lower(rows.get_cell(columns[ColumnMapping::kKilled]));
    if (!killed.empty() && killed != "0" && killed != "false" && killed != "no")
      job.status = RecordedJobStatus::kKilled;
    for (const size_t column : attributes)
      job.attributes.emplace_back(trace.intern_string(layout.header[column]),
                                  trace.intern_string(rows.read_attribute(column)));
    trace.add_job(std::move(job), rows.get_location());
  });
}

}  // namespace headroom::io::trace
