// Slurm's `sacct`. A job's row is followed by one for each of its steps, and only those have MaxRSS.
#include <algorithm>

#include "io/text/quantities.h"
#include "io/text/text.h"
#include "io/trace/readers/readers.h"

namespace headroom::io::trace {
namespace {

// The amount of `resource` in `cpu=4,mem=16G,node=1`.
std::string get_tres_value(std::string_view list, const std::string& resource) {
  for (const std::string& item : split(list, ","))
    if (item.starts_with(resource + "=")) return item.substr(resource.size() + 1);
  return "";
}

RecordedJobStatus parse_job_state(const std::string& state, bool started) {
  if (!started)
    return state == "PENDING" || state == "REQUEUED" ? RecordedJobStatus::kWaiting
                                                     : RecordedJobStatus::kWithdrawn;
  if (state.starts_with("OUT_OF_ME")) return RecordedJobStatus::kKilled;
  for (const char* active_state : {"RUNNING", "SUSPENDED", "REQUEUED", "PREEMPTED", "NODE_FAIL"})
    if (state.starts_with(active_state)) return RecordedJobStatus::kUnfinished;
  return state.starts_with("CANCELLED") ? RecordedJobStatus::kRemoved : RecordedJobStatus::kFinished;
}

class SacctReader {
 public:
  SacctReader(TableReader& rows, Trace& trace) : rows_(rows), trace_(trace) {}

  void read_jobs() {
    rows_.for_each_row(trace_, [&] {
      const std::string_view id = rows_.get_cell(id_);
      if (!is_step_of_job(id)) {
        if (id.contains('.')) return trace_.skip_record("a step without its job", rows_.get_location());
        flush_job();
        if (id.ends_with('+'))
          return trace_.skip_invalid_value(
              {rows_.get_location(), "the JobID is truncated; run sacct with -P"});
        origin_ = rows_.get_location();
        job_ = read_job();
        if (rows_.has_invalid_value()) return job_.reset();
      }
      read_usage(*job_);
    });
    flush_job();
  }

 private:
  // Without -P, `123.batch` may be truncated to `123.b+` or `123+`. Steps have no user.
  bool is_step_of_job(std::string_view id) const {
    if (!job_) return false;
    if (const size_t dot = id.find('.'); dot != std::string_view::npos) return job_->id == id.substr(0, dot);
    return id.ends_with('+') && job_->id.starts_with(id.substr(0, id.size() - 1)) &&
           rows_.get_cell(login_).empty();
  }

  JobRecord read_job() {
    JobRecord job{.id = std::string(rows_.get_cell(id_)),
                  .owner = trace_.intern_string(rows_.get_cell(user_)),
                  .task = trace_.intern_string(rows_.get_cell(name_)),
                  .clock = ClockType::kLocal};
    job.submit_s = rows_.read_time_s(submit_);
    job.first_start_s = rows_.read_time_s(start_);
    job.end_s = rows_.read_time_s(end_);
    job.runtime_s = job.busy_s = value_or(rows_.read_duration_s(elapsed_, 1), job.end_s - job.first_start_s);
    const std::string state = to_upper(rows_.get_cell(state_));
    job.status =
        parse_job_state(state, job.runtime_s > 0 || (state != "PENDING" && !state.starts_with("CANCELLED")));
    const double cpus = value_or(rows_.read_number(cpus_),
                                 parse_number(get_tres_value(rows_.get_cell(tres_), "cpu")).value_or(1));
    job.cpus = round_up_cpus(cpus);

    // Before Slurm 21.08 a request ends in `c` for each core, or `n` for each node.
    std::string request = rows_.get_cell(request_).empty() ? get_tres_value(rows_.get_cell(tres_), "mem")
                                                           : std::string(rows_.get_cell(request_));
    const double multiplier = request.ends_with('c')   ? job.cpus
                              : request.ends_with('n') ? value_or(rows_.read_number(nodes_), 1)
                                                       : 1;
    while (request.ends_with('c') || request.ends_with('n') || request.ends_with('?')) request.pop_back();
    if (const double mib = parse_mib(request).value_or(0); mib > 0) job.request.mib = mib * multiplier;
    return job;
  }

  void read_usage(JobRecord& job) {
    // MaxRSS is that of the step's largest task.
    const double all_tasks =
        parse_mib(get_tres_value(rows_.get_cell(usage_), "mem"), 0x1p-20).value_or(kUnknown);
    const double used =
        value_or(all_tasks, rows_.read_mib(peak_, 0x1p-20) * value_or(rows_.read_number(tasks_), 1));
    if (rows_.has_invalid_value()) return;
    if (used > 0) job.peak_mib = std::fmax(job.peak_mib, used);
    if (!to_upper(rows_.get_cell(state_)).starts_with("OUT_OF_ME")) return;
    job.status = RecordedJobStatus::kKilled;
    job.has_cgroup_kill = true;
    job.peak_mib = std::fmax(job.peak_mib, job.request.mib + 1);
  }

  void flush_job() {
    if (job_) trace_.add_job(std::move(*job_), origin_);
    job_.reset();
  }

  TableReader& rows_;
  Trace& trace_;
  std::optional<JobRecord> job_;
  sim::SourceLocation origin_;
  const size_t id_ = rows_.find_column({"JobID", "JobIDRaw"}),
               user_ = rows_.find_column({"User", "UID", "Account"}),
               login_ = rows_.find_column({"User", "UID"}), name_ = rows_.find_column({"JobName"});
  const size_t submit_ = rows_.find_column({"Submit", "Eligible"}), start_ = rows_.find_column({"Start"}),
               end_ = rows_.find_column({"End"});
  const size_t elapsed_ = rows_.find_column({"ElapsedRaw", "Elapsed"}), state_ = rows_.find_column({"State"});
  const size_t cpus_ = rows_.find_column({"NCPUS", "AllocCPUS", "ReqCPUS"}),
               nodes_ = rows_.find_column({"NNodes", "AllocNodes"});
  const size_t request_ = rows_.find_column({"ReqMem"}), tres_ = rows_.find_column({"ReqTRES", "AllocTRES"});
  const size_t peak_ = rows_.find_column({"MaxRSS"}), tasks_ = rows_.find_column({"NTasks"}),
               usage_ = rows_.find_column({"TRESUsageInTot"});
};

}  // namespace

void read_sacct(TableReader& rows, Trace& trace) { SacctReader(rows, trace).read_jobs(); }

}  // namespace headroom::io::trace
