// The `workload` section of a generated scenario.
#include "io/import/scenario_generator.h"
#include "io/trace/trace_files.h"

namespace headroom::io::trace {
namespace {

constexpr std::string_view kExampleWorkload = R"(  classes:
    example:
      count: 5000
      every: 10s
      request_memory: 2GiB
      runtime: {median: 1h, sigma: 0.7}
      memory: {median: 1GiB, sigma: 0.4}
)";

}  // namespace

void ScenarioGenerator::write_workload() {
  write_line("\nworkload:");
  if (trace_.jobs.empty()) {
    add_assumption(
        "No jobs were given, so the workload is a synthetic example. Import the output of `condor_history "
        "-long` too.");
    scenario.text += kExampleWorkload;
    return;
  }
  write_line("  jobs: jobs.csv\n  curves: curves.csv");
  const auto count_censored = [&](workload::Censoring bound) {
    return count_jobs([&](const JobRecord& job) { return get_censoring(job) == bound; });
  };
  if (const int64_t killed = count_censored(workload::Censoring::kKilled),
      unfinished = count_censored(workload::Censoring::kUnfinished);
      killed + unfinished > 0)
    add_assumption(
        fmt::format("The peak and run time of {} jobs are only lower bounds ({} killed for memory, {} not "
                    "finished). Each replication "
                    "draws the true ones from similar jobs.",
                    killed + unfinished, killed, unfinished));
  if (const int64_t unmeasured = count_censored(workload::Censoring::kUnmeasured);
      unmeasured == std::ssize(trace_.jobs)) {
    add_assumption(
        "No job's memory use is recorded, so all use none, and no memory limit can be judged from this.");
  } else if (unmeasured > 0) {
    add_assumption(
        fmt::format("The memory of {} jobs was never measured. Each takes the peak of a similar job of "
                    "about its length.",
                    unmeasured));
  }
  if (const int64_t rounded = count_jobs([](const JobRecord& job) { return job.is_peak_rounded; });
      rounded > 0)
    add_assumption(
        fmt::format("The peaks of {} jobs are the schedd's, rounded up by as much as half. Export "
                    "ResidentSetSize_RAW for exact ones.",
                    rounded));
  if (const int64_t peak_only_count = count_jobs([](const JobRecord& job) { return job.curve < 0; });
      peak_only_count > 0)
    add_assumption(
        fmt::format("{} jobs have only a peak, and borrow the shape of a measured curve. `shapes: flat` "
                    "keeps them at their peak.",
                    peak_only_count));
  write_line("  shapes: borrowed");
  add_assumption(
      "Memory was sampled, so short spikes were missed. None is assumed; sweep workload.spikes.factor to "
      "see if they matter.");
  write_line("  spikes: {{factor: 1, share: 1, length: 5s}}");
  write_line("  warm_up: auto   # the jobs that fill the empty pool stay out of the waits");
}

}  // namespace headroom::io::trace
