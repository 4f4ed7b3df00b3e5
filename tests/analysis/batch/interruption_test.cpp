#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "io/file/input_tracker.h"
#include "io/file/line_reader.h"
#include "tests/analysis/batch/site.h"

namespace headroom::test {
namespace {

namespace fs = std::filesystem;

// Spawns the executable, so that it can be killed. A `file_bytes` limit simulates a full disk.
pid_t spawn_process(const SweepSandbox& site, Arguments arguments, rlim_t file_bytes = RLIM_INFINITY) {
  arguments.insert(arguments.begin(), HEADROOM_PROGRAM);
  std::vector<char*> argv;
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  const std::string log = site.get_path("log");
  const pid_t child = fork();
  if (child != 0) return child;
  const rlimit limit{file_bytes, file_bytes};
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGINT, SIG_DFL);
  dup2(creat(log.c_str(), 0600), STDOUT_FILENO);
  dup2(STDOUT_FILENO, STDERR_FILENO);
  execv(argv[0], argv.data());
  _exit(127);
}

int wait_for_exit(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

fs::path find_staging_directory(const SweepSandbox& site, const std::string& directory) {
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(site.get_path(directory), error))
    if (entry.path().filename().string().starts_with(".headroom-unfinished")) return entry;
  return site.get_path("nowhere");
}

// Sends `signal` after two runs have finished.
void interrupt_run(const SweepSandbox& site, const Arguments& arguments, int signal) {
  const pid_t child = spawn_process(site, arguments + Arguments{"--threads", "1"});
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  const auto count_finished_runs = [&] {
    const fs::path staging_directory = find_staging_directory(site, "out");
    return std::ranges::count(
        site.read_file(staging_directory / "journal") + site.read_file(staging_directory / "new/shard.runs"),
        '\n');
  };
  while (count_finished_runs() < 2 && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  kill(child, signal);
  REQUIRE(wait_for_exit(child) == -signal);
}

// Returns whether the run resumed from a journal.
bool run_to_completion(const SweepSandbox& site, const Arguments& arguments) {
  REQUIRE(wait_for_exit(spawn_process(site, arguments)) == 0);
  return site.read_file("log").find("Resuming") != std::string::npos;
}

// Long enough to be interrupted on a busy machine.
const Arguments kLongRunOptions = {"--set", "replications=12", "--attempts"};
constexpr int kJobCount = 2000;

TEST_CASE("A killed sweep resumes, and gives the same bytes") {
  const SweepSandbox site(kJobCount);
  const Arguments options = kLongRunOptions + GENERATE(Arguments{"--breakdown"}, Arguments{"--shard", "1/2"},
                                                       Arguments{"--set", "precision=50%"});
  CHECK(!run_to_completion(site, site.make_run_arguments("whole") + options));
  interrupt_run(site, site.make_run_arguments("out") + options, SIGKILL);
  CHECK(!fs::exists(site.get_path("out/summary.csv")));
  // A truncated row, as SIGKILL can leave.
  site.append_file(find_staging_directory(site, "out") / "new/attempts.csv", "strict,1G");
  site.append_file(find_staging_directory(site, "out") / "journal", "3 1 20");
  site.write_file("site/jobs.csv", site.read_file("site/jobs.csv"));
  CHECK(run_to_completion(site, site.make_run_arguments("out") + options));
  check_same_files(site.read_directory("out"), site.read_directory("whole"));
}

TEST_CASE("A killed sweep's runs are not reused once anything has changed") {
  const SweepSandbox site(kJobCount);
  Arguments options = kLongRunOptions;
  interrupt_run(site, site.make_run_arguments("out") + options, SIGKILL);
  // Preserves the size and the modification time, so that only the digest differs.
  const auto replace_text = [&](const std::string& name, const std::string& from, const std::string& to) {
    const auto time = fs::last_write_time(site.get_path(name));
    std::string text = site.read_file(name);
    site.write_file(name, text.replace(text.find(from), from.size(), to));
    fs::last_write_time(site.get_path(name), time);
  };
  SECTION("jobs") { replace_text("site/jobs.csv", ",300,", ",900,"); }
  SECTION("curves") { replace_text("site/curves.csv", "ramp,50", "ramp,20"); }
  SECTION("include") { replace_text("other/more.config", "30", "90"); }
  SECTION("scenario") { replace_text("site/site.yaml", "cpus: 8", "cpus: 9"); }
  SECTION("--set") { options = options + Arguments{"--set", "seed=3"}; }
  SECTION("its own rows") {
    replace_text(find_staging_directory(site, "out") / "new/attempts.csv", "completed", "complated");
  }
  CHECK(!run_to_completion(site, site.make_run_arguments("out") + options));
  run_to_completion(site, site.make_run_arguments("whole") + options);
  check_same_files(site.read_directory("out"), site.read_directory("whole"));
}

TEST_CASE("Ctrl-C and a full disk leave earlier results intact") {
  const SweepSandbox site(kJobCount);
  require_success(site.make_run_arguments("out") + Arguments{"--attempts"});
  const FileContents before = site.read_directory("out");
  SECTION("Ctrl-C") { interrupt_run(site, site.make_run_arguments("out") + kLongRunOptions, SIGINT); }
  SECTION("full at attempts.csv") {
    CHECK(wait_for_exit(spawn_process(site, site.make_run_arguments("out") + kLongRunOptions, 500'000)) == 1);
  }
  SECTION("full at the report") {
    CHECK(wait_for_exit(spawn_process(site, site.make_run_arguments("out") + Arguments{"--set", "seed=2"},
                                      500'000)) == 1);
    CHECK(site.read_file("log").find("cannot write " + site.get_path("out/report.html")) !=
          std::string::npos);
  }
  fs::remove_all(find_staging_directory(site, "out"));
  check_same_files(site.read_directory("out"), before);
}

TEST_CASE("New results delete stale result files") {
  const SweepSandbox site;
  require_success(site.make_run_arguments("out") + Arguments{"--attempts", "--breakdown"});
  site.append_file("out/report.md", "My notes.\n");
  const Output output =
      require_success(site.make_run_arguments("out") + Arguments{"--no-report", "--set", "replications=1"});
  for (const char* name : {"attempts.csv", "breakdown.csv", "intervals.csv", "report.html"})
    CHECK(!fs::exists(site.get_path("out/") + name));
  CHECK(site.read_file("out/report.md").ends_with("My notes.\n"));
  CHECK(output.err.contains("report.md: this is not part of these results"));
}

TEST_CASE("No command replaces an input") {
  const SweepSandbox site;
  const auto check_inputs_unchanged = [&](const Arguments& arguments) {
    const FileContents before = site.read_directory("site");
    check_rejected(arguments + Arguments{site.get_path("site/site.yaml"), "-o", site.get_path("site")},
                   "is an input");
    check_same_files(site.read_directory("site"), before);
  };
  SECTION("jobs") {
    site.write_file("site/attempts.csv", site.read_file("site/jobs.csv"));
    check_inputs_unchanged(
        {"run", "--attempts", "--set", "workload.jobs=" + site.get_path("site/attempts.csv")});
  }
  SECTION("an include") {
    site.write_file("site/recommended.config", "NEGOTIATOR_INTERVAL = 20\n");
    site.append_file("site/main.config", "include : recommended.config\n");
    check_inputs_unchanged({"recommend"});
  }
  SECTION("the requests of a later variant") {
    site.write_file("site/requests.csv", "job_id,step,request_memory_mib\n1,1,1000\n");
    std::string scenario = site.read_file("site/site.yaml");
    site.write_file("site/site.yaml",
                    scenario.insert(scenario.find("policy.retry"), "requests: requests.csv, "));
    check_inputs_unchanged({"size"});
  }
}

TEST_CASE("An input that is modified between two reads is rejected") {
  const SweepSandbox site;
  io::InputTracker inputs;
  inputs.open_file(site.get_path("other/more.config"));
  site.append_file("other/more.config", "# more\n");
  CHECK_THROWS_AS(inputs.open_file(site.get_path("other/more.config")), sim::InputError);
}

TEST_CASE("The terminal, intervals.csv and the report share a baseline") {
  const SweepSandbox site;
  const Output output = require_success(site.make_run_arguments("out"));
  // The scenario's own default is the sweep's second value.
  CHECK(output.out.contains("The baseline is strict at 2GiB"));
  CHECK(site.read_file("out/report.md").find("strict, default request 2GiB”") != std::string::npos);
  const Rows holds =
      filter_rows(filter_rows(read_rows(site.get_path("out/intervals.csv"), "variant"), "column", "holds"),
                  "variant", "strict");
  CHECK(holds.at(1)["difference"] == 0);
  CHECK(holds.at(0)["difference"] == holds.at(0)["mean"] - holds.at(1)["mean"]);
  CHECK(holds.at(0)["difference"] > 0);
}

}  // namespace
}  // namespace headroom::test
