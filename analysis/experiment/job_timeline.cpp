#include "analysis/experiment/job_timeline.h"

#include <fmt/format.h>

#include "analysis/experiment/result_files.h"
#include "io/text/quantities.h"

namespace headroom::analysis {
namespace {

// In the order of condor::Fate.
constexpr const char* kFinalStateTexts[] = {"It completed",
                                            "It failed",
                                            "It is still held",
                                            "It was removed",
                                            "It is unmatched, and can never start",
                                            "It is unfinished"};

class JobTimelineObserver final : public condor::Observer {
 public:
  explicit JobTimelineObserver(const workload::Job& job) : job_(job) {}

  void on_job_event(const condor::JobEvent& event) override { timeline.events.push_back(event); }
  bool needs_reported_memory() const override { return true; }

  void on_attempt_ended(const condor::AttemptRecord& attempt) override {
    if (attempt.job != &job_) return;
    on_job_event(
        {attempt.end,
         fmt::format("attempt {} ends after {}: {}{}{}\ntrue peak {} MiB, reported {} MiB, slot {} MiB{}",
                     attempt.attempt, io::format_duration(attempt.end - attempt.start),
                     get_outcome_name(attempt.outcome), attempt.cause.empty() ? "" : " by ", attempt.cause,
                     sim::ceil_mib(attempt.true_peak).count, sim::ceil_mib(attempt.reported_usage).count,
                     attempt.slot.memory.count,
                     attempt.stall_time > sim::Duration{}
                         ? "; stalled for " + io::format_duration(attempt.stall_time)
                         : "")});
  }

  void on_job_ended(const condor::JobRecord& job) override {
    if (job.job != &job_) return;
    timeline.footer = fmt::format("{}, after {} attempt(s) and {} hold(s).",
                                  kFinalStateTexts[static_cast<size_t>(job.final_state)], job.attempt_count,
                                  job.hold_count);
    if (job.first_start_time != sim::kNever)
      timeline.footer += fmt::format(" It waited {} for its first start.",
                                     io::format_duration(job.first_start_time - job_.submit));
  }

  JobTimeline timeline;

 private:
  const workload::Job& job_;
};

}  // namespace

JobTimeline trace_job(Experiment& experiment, const CompiledScenario& setup, const std::string& job_id) {
  const auto workload = experiment.get_workload(setup, 1);
  const auto job = std::ranges::find(workload->jobs, job_id, [&](const workload::Job& candidate) {
    return workload->get_job_id(candidate);
  });
  if (job == workload->jobs.end())
    throw sim::InputError(
        {experiment.get_file().get_path().string()},
        fmt::format("there is no job `{}`; ids look like `{}`", job_id,
                    workload->jobs.empty() ? "1" : workload->get_job_id(workload->jobs.front())));
  JobTimelineObserver observer(*job);
  condor::RunOptions options = experiment.make_run_options(setup, 1);
  options.traced_job = &*job;
  experiment.simulate(setup, *workload, options, {&observer});
  observer.timeline.header = fmt::format(
      "Job {} of {} truly needs {} and a peak of {} MiB.", job_id, workload->catalog->owners[job->owner],
      io::format_duration(job->runtime), sim::ceil_mib(sim::Kib{job->peak_kib}).count);
  return std::move(observer.timeline);
}

}  // namespace headroom::analysis
