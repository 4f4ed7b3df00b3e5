#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include <memory>
#include <ostream>

#include "cli/command.h"
#include "cli/terminal.h"
#include "io/record/recorder.h"
#include "io/text/quantities.h"
#include "sim/input_error.h"

namespace headroom::cli {
namespace {

struct RecordArguments {
  std::string cgroup_root = "/sys/fs/cgroup", interval = "2s", duration = "24h", output_directory;
};

sim::Duration parse_record_duration(const std::string& option, const std::string& text) {
  const std::optional<sim::Duration> duration = io::parse_duration(text);
  if (!duration || *duration < std::chrono::milliseconds(10))
    throw sim::InputError({option},
                          fmt::format("`{}` is not a time of at least 0.01s, such as 2s or 24h", text));
  return *duration;
}

// The recorder keeps a descriptor open for each job.
void raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void record_jobs(const RecordArguments& arguments, const Console& console) {
  const sim::Duration interval = parse_record_duration("--interval", arguments.interval),
                      duration = parse_record_duration("--duration", arguments.duration);
  if (arguments.output_directory.empty())
    throw sim::InputError({}, "`headroom record` needs an output directory; add -o DIR");
  raise_descriptor_limit();
  utsname system{};
  uname(&system);
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  io::record::Recorder recorder(arguments.cgroup_root, arguments.output_directory, system.nodename,
                                now.time_since_epoch().count());
  const std::string path = sanitize_for_terminal(recorder.get_output_path().string());
  console.err << fmt::format("Recording to {} for {}", path, io::format_duration(duration)) << std::endl;
  recorder.poll_periodically(interval, duration);

  const auto [job_count, identified_count] = recorder.get_job_counts();
  if (job_count == 0)
    print_warnings(console,
                   {fmt::format("no job ran in a cgroup under {}; if jobs did run, set --cgroup-root to "
                                "the parent of their cgroups",
                                arguments.cgroup_root)});
  if (identified_count < job_count)
    print_warnings(console,
                   {fmt::format("no job ad was readable for {} of {} jobs, so `import` cannot join them "
                                "to a history; reading other users' ads needs root",
                                job_count - identified_count, job_count)});
  console.out << fmt::format("Recorded {} job{} in {}\n", job_count, job_count == 1 ? "" : "s", path);
}

}  // namespace

void add_record_command(CLI::App& program, const Console& console) {
  const auto arguments = std::make_shared<RecordArguments>();
  Command(program, "record", "Record running jobs' memory curves from their cgroups, on an execute node")
      .add_option("-o,--output", arguments->output_directory,
                  "The directory to add a recording to (required)")
      .add_option("--cgroup-root", arguments->cgroup_root,
                  "The directory to search for jobs' cgroups (default /sys/fs/cgroup)")
      .add_option("--interval", arguments->interval, "The time between polls (default 2s)")
      .add_option("--duration", arguments->duration, "The time after which to stop (default 24h)")
      .add_example("headroom record --duration 7d -o recordings")
      .set_action([arguments, &console] { record_jobs(*arguments, console); });
}

}  // namespace headroom::cli
