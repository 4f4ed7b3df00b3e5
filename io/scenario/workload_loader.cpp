#include "io/scenario/workload_loader.h"

#include "io/trace/readers/read_trace.h"
#include "io/trace/site_jobs.h"
#include "io/workload/job_file.h"

namespace headroom::io {
namespace {

constexpr size_t kMaxReservedJobCount = 16'000'000, kMinRowBytes = 16;

// An unrecognized format is parsed as a job file, whose errors are the most specific.
bool read_if_job_file(const std::filesystem::path& path, const trace::FormatOptions& format_options,
                      InputTracker& inputs, WorkloadBuilder& builder) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) return false;
  LineReader lines = inputs.open_file(path);
  if (trace::detect_format(lines.peek_buffer(), format_options).kind <= trace::FormatKind::kJobTable) {
    // Reserve the estimated row count, since reallocation would copy every job.
    const std::string_view head = lines.peek_buffer();
    if (const auto bytes = std::filesystem::file_size(path, ignored);
        !ignored && !head.empty() && builder.loaded.workload.jobs.empty()) {
      const size_t rows = std::min(
          {bytes * std::ranges::count(head, '\n') / head.size(), bytes / kMinRowBytes, kMaxReservedJobCount});
      builder.loaded.workload.jobs.reserve(rows);
      builder.get_catalog().reserve_rows(rows);
    }
    add_job_file(std::move(lines), builder);
    return true;
  }
  if (!std::filesystem::is_regular_file(path, ignored))
    throw sim::InputError(lines.get_location(), "only `headroom import` reads a site's files from a pipe");
  return false;
}

}  // namespace

LoadedWorkload read_workload(const WorkloadFiles& files, classad::Dialect dialect,
                             const std::shared_ptr<InputTracker>& inputs) {
  WorkloadBuilder builder(files, dialect, *inputs);
  const trace::FormatOptions format_options{
      files.columns.empty() ? std::vector<std::string>() : std::vector{files.columns},
      trace::ColumnMapping(files.mapping)};
  std::vector<std::filesystem::path> site_files;
  for (const auto& path : files.jobs)
    if (!read_if_job_file(path, format_options, *inputs, builder)) site_files.push_back(path);
  if (!site_files.empty())
    trace::add_site_jobs(trace::read_trace(site_files, {format_options, files.kept_attributes}, inputs),
                         {site_files[0].string()}, builder);
  for (const std::string& commands : files.class_commands)
    builder.loaded.class_submissions.push_back(
        commands.empty() ? workload::kDefaultSubmission
                         : builder.intern_submission(commands, {"workload.classes"}));
  if (builder.get_catalog().get_row_count() == 0 && files.class_commands.empty())
    throw sim::InputError({files.jobs.front().string(), 1}, "there are no jobs below the header");
  return builder.build_workload();
}

}  // namespace headroom::io
