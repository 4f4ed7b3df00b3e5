#include "analysis/batch/resource_estimate.h"

#include <cmath>
#include <fstream>

#include "analysis/report/context/chart_data.h"

namespace headroom::analysis::batch {
namespace {

constexpr double kBytesPerMib = 1 << 20;

// Another policy may have more idle or running jobs, and a batch job with several runs caches workloads.
constexpr double kSafetyFactor = 1.5, kWorkloadCacheMib = 128, kStepMib = 64;

constexpr double kProgramMib = 64, kBytesPerRun = 2000, kBytesPerRow = 150;

// getrusage() would count the peak of the process that started this one.
double read_peak_rss_mib() {
  std::ifstream status("/proc/self/status");
  double kib = 0;
  for (std::string token; status >> token;)
    if (token == "VmHWM:" && status >> kib) return kib / 1024;
  throw std::runtime_error("cannot read VmHWM from /proc/self/status; mount /proc");
}

}  // namespace

// Inputs and results are stored twice: as transferred in, and as transferred out.
int64_t ResourceEstimate::get_disk_mib(double fraction) const {
  return std::llround(kProgramMib +
                      2 * (input_bytes + kSafetyFactor * fraction * result_bytes) / kBytesPerMib);
}

ResourceEstimate estimate_resources(const RunSpec& run_spec, Experiment& experiment,
                                    std::span<const Run> runs) {
  struct RunSize {
    Run run;
    double jobs = 0, cores = 0;
  };
  std::vector<RunSize> run_sizes;
  for (const Run& run : runs) {
    if (!run_sizes.empty() && run_sizes.back().run.point == run.point) {
      run_sizes.back().run = run;
      continue;
    }
    const io::Scenario scenario =
        experiment.get_file().resolve_scenario(experiment.get_point(run.point).overrides);
    const auto jobs =
        static_cast<double>(experiment.get_workloads().get_source_workload(scenario)->jobs.size());
    RunSize& run_size = run_sizes.emplace_back(RunSize{run, jobs * scenario.workload.options.load});
    for (const io::GroupSettings& group : scenario.groups)
      run_size.cores += static_cast<double>(group.hardware.count) * group.hardware.cpus;
  }
  ResourceEstimate estimate;
  double max_row_count = 0;
  for (const auto& largest : std::set{std::ranges::max_element(run_sizes, {}, &RunSize::jobs),
                                      std::ranges::max_element(run_sizes, {}, &RunSize::cores)}) {
    const int replication = largest->run.replication;
    const CompiledScenario setup =
        experiment.compile_scenario(experiment.get_point(largest->run.point).overrides);
    const auto jobs = experiment.get_workload(setup, replication);
    report::ChartDataObserver detail(setup, *jobs);
    const Summary run =
        experiment.simulate(setup, *jobs, experiment.make_run_options(setup, replication), {&detail});
    max_row_count =
        std::max(max_row_count, (run_spec.attempts ? run.jobs + run.holds + run.evictions : 0) +
                                    (run_spec.breakdown ? detail.get_chart_data()->breakdown.size() : 0));
  }
  const auto run_count = static_cast<double>(runs.size());
  estimate.result_bytes = run_count * (kBytesPerRun + kBytesPerRow * max_row_count);
  for (const std::filesystem::path& file : experiment.get_inputs().get_opened_files())
    estimate.input_bytes += static_cast<double>(std::filesystem::file_size(file));
  const double measured_mib = read_peak_rss_mib();
  estimate.measured_mib = std::llround(measured_mib);
  estimate.request_mib = std::llround(kStepMib * std::ceil((kSafetyFactor * measured_mib + kWorkloadCacheMib +
                                                            run_count * kBytesPerRun / kBytesPerMib) /
                                                           kStepMib));
  return estimate;
}

}  // namespace headroom::analysis::batch
