// The `users` and `policy` sections of a generated scenario.
#include <fmt/ranges.h>

#include "io/file/limits.h"
#include "io/import/scenario_generator.h"
#include "io/text/text.h"
#include "io/trace/first_requests.h"
#include "io/trace/trace_files.h"

namespace headroom::io::trace {

void ScenarioGenerator::infer_default_request(double option_mib) {
  stated_default_mib_ = option_mib;
  default_mib_ = value_or(option_mib, config_.get_number("JOB_DEFAULT_REQUESTMEMORY").value_or(kUnknown));
  if (has_value(default_mib_)) return mark_default_requests(trace_, std::ceil(default_mib_));
  const bool shows_default = count_jobs([](const JobRecord& job) { return job.request.is_default; }) > 0;
  if (config_.is_set("JOB_DEFAULT_REQUESTMEMORY") || shows_default) return;
  std::vector<double> peaks;
  for (const JobRecord& job : trace_.jobs)
    if (!has_value(get_request_mib(job)) && !job.commands.contains("request_memory"))
      peaks.push_back(value_or(job.peak_mib, 0));
  default_mib_ = proposed_default_mib_ =
      std::ceil(std::clamp(compute_quantile(peaks, 0.95), 1.0, limits::kMaxMemoryMib) / 256) * 256;
}

// Derives `users.on_hold` from the held jobs whose owners raised the request and released them.
void ScenarioGenerator::write_users() {
  std::vector<double> factors, delays_s;
  int64_t abandoned = 0;
  for (const JobRecord& job : trace_.jobs) {
    if (!job.held || job.has_release_rule) continue;
    abandoned += job.status == RecordedJobStatus::kKilled ? 1 : 0;
    if (!(job.request.last_mib > job.request.mib && job.request.mib > 1)) continue;
    factors.push_back(
        std::pow(job.request.last_mib / job.request.mib, 1.0 / std::max(1, job.request.last_raise_count)));
    delays_s.push_back(job.release_delay_s);
  }
  if (factors.empty()) return;
  // The history records only the restart, which adds queue wait to the delay, so use a lower quantile.
  const double after_s = value_or(compute_quantile(delays_s, trace_.has_event_log ? 0.5 : 0.25), 3600);
  write_line("\nusers:");
  add_assumption(
      fmt::format("Owners raised the request of {} held jobs and released them, and abandoned {}. "
                  "`on_hold` has them do the same.",
                  factors.size(), abandoned));
  write_line("  on_hold:\n    after: {:.0f}s\n    multiply_request: {:.3g}", after_s,
             std::min(compute_quantile(factors, 0.5), 100.0));
  if (abandoned > 0)
    write_line("    give_up: {:.2f}",
               static_cast<double>(abandoned) / static_cast<double>(abandoned + std::ssize(factors)));
  if (count_jobs([](const JobRecord& job) { return job.has_release_rule; }) > 0)
    write_line("    only: PeriodicRelease is undefined");
}

void ScenarioGenerator::write_policy() {
  write_line("\npolicy:");
  if (files_.empty()) {
    add_assumption(
        "No configuration was given, so HTCondor's defaults apply. Import /etc/condor/config.d, or the "
        "output of "
        "`condor_config_val -summary`, too.");
  }
  std::vector<std::string> names;
  for (const ConfigFile& file : files_)
    if (!is_job_wrapper(file)) names.push_back(file.path.string());
  write_line("  config_files: [{}]", fmt::join(names, ", "));
  std::vector<std::string> ignored = config_.get_unsimulated_knobs();
  if (std::ranges::any_of(files_, [&](const ConfigFile& file) { return is_job_wrapper(file); }))
    std::erase(ignored, "USER_JOB_WRAPPER");
  if (!ignored.empty()) {
    add_assumption(
        fmt::format("The run goes ahead without these, which bear on scheduling but are not simulated: {}.",
                    fmt::join(ignored, ", ")));
    std::ranges::transform(ignored, ignored.begin(), quote_yaml);
    write_line("  ignore: [{}]", fmt::join(ignored, ", "));
  }
  if (has_value(stated_default_mib_))
    write_line("  default_request_memory: {:.0f}MiB", std::ceil(stated_default_mib_));
}

}  // namespace headroom::io::trace
