// Nextflow's trace: a row for each attempt at a task, raw (bytes and milliseconds) or with units.
#include <algorithm>

#include "io/text/text.h"
#include "io/trace/merge.h"
#include "io/trace/readers/readers.h"

namespace headroom::io::trace {

void read_nextflow(TableReader& rows, Trace& trace) {
  constexpr double kByte = 0x1p-20, kMillisecond = 1e-3;
  const size_t id = rows.find_column({"task_id"}), name = rows.find_column({"name"}),
               process = rows.find_column({"process"});
  const size_t status = rows.find_column({"status"}), exit = rows.find_column({"exit"}),
               attempt = rows.find_column({"attempt"});
  const size_t submit = rows.find_column({"submit"}), start = rows.find_column({"start"}),
               runtime = rows.find_column({"realtime", "duration"});
  const size_t cpus = rows.find_column({"cpus"}), request = rows.find_column({"memory"}),
               peak = rows.find_column({"peak_rss", "rss"});

  absl::flat_hash_map<std::string, JobRecord> failed;  // Failed attempts by name, pending a retry.
  std::vector<JobRecord> abandoned_jobs;
  rows.for_each_row(trace, [&] {
    const std::string full_name(rows.get_cell(name)), state = to_upper(rows.get_cell(status));
    const std::string task = process != CsvReader::kMissingColumn ? std::string(rows.get_cell(process))
                                                                  : full_name.substr(0, full_name.find(" ("));
    JobRecord job{.id = std::string(rows.get_cell(id)), .task = trace.intern_string(task)};
    job.submit_s = rows.read_time_s(submit, kMillisecond);
    job.first_start_s = rows.read_time_s(start, kMillisecond);
    job.runtime_s = job.busy_s = rows.read_duration_s(runtime, kMillisecond);
    job.end_s = job.first_start_s + job.runtime_s;
    job.cpus = round_up_cpus(rows.read_number(cpus));
    if (const double used = rows.read_mib(peak, kByte); used > 0) job.peak_mib = used;
    job.request.mib = job.request.last_mib = rows.read_mib(request, kByte);
    job.request.raise_count =
        static_cast<int>(std::clamp(value_or(rows.read_number(attempt), 1), 1.0, 100.0)) - 1;
    if (rows.has_invalid_value()) return;
    if (state == "ABORTED")
      job.status = has_value(job.runtime_s) ? RecordedJobStatus::kRemoved : RecordedJobStatus::kWithdrawn;
    if (state == "FAILED") job.status = RecordedJobStatus::kRemoved;
    if (state == "FAILED" && rows.get_cell(exit) == "137") {
      job.status = RecordedJobStatus::kKilled;
      job.has_cgroup_kill = true;
      job.peak_mib = std::fmax(job.peak_mib, job.request.mib + 1);
    }

    if (auto earlier = failed.extract(full_name)) {
      if (job.request.raise_count == 0 && attempt != CsvReader::kMissingColumn) {
        abandoned_jobs.push_back(std::move(earlier.mapped()));
      } else {
        job.busy_s += value_or(earlier.mapped().busy_s, 0);
        merge_records(earlier.mapped(), std::move(job));
        job = std::move(earlier.mapped());
        ++trace.merged_count;
      }
    }
    if (state == "FAILED" && !full_name.empty()) {
      failed.emplace(full_name, std::move(job));
    } else {
      trace.add_job(std::move(job), rows.get_location());
    }
  });
  for (auto& [task, job] : failed) abandoned_jobs.push_back(std::move(job));
  std::ranges::sort(abandoned_jobs, {}, [](const JobRecord& job) {
    return std::tuple(job.id, job.task, value_or(job.runtime_s, 0));
  });
  for (JobRecord& job : abandoned_jobs) trace.add_job(std::move(job), {rows.get_location().file});
}

}  // namespace headroom::io::trace
