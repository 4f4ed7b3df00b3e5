#include <fmt/format.h>

#include <cmath>
#include <iostream>
#include <set>

#include "io/scenario/scenario_file.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {
namespace {

struct RunMetrics {
  std::map<std::string, std::string> first_outcomes;
  double last_end_s = 0, mean_wait_s = 0;
};

RunMetrics compute_metrics(const Rows& attempts, const Rows& jobs) {
  RunMetrics metrics;
  std::map<std::string, double> submit_times_s;
  for (const Row& job : jobs) {
    submit_times_s[job.get_text("job_id")] = job["submit_s"];
    metrics.first_outcomes[job.get_text("job_id")] = "never_started";
  }
  double started_count = 0;
  for (const Row& attempt : attempts) {
    if (attempt.get_text("start_s").empty()) continue;
    if (!attempt.get_text("end_s").empty())
      metrics.last_end_s = std::max(metrics.last_end_s, attempt["end_s"]);
    if (attempt["attempt"] != 1) continue;
    metrics.first_outcomes[attempt.get_text("job_id")] = attempt.get_text("outcome");
    metrics.mean_wait_s +=
        (attempt["start_s"] - submit_times_s[attempt.get_text("job_id")] - metrics.mean_wait_s) /
        ++started_count;
  }
  return metrics;
}

// The recorded nodes only advertised their sizes: all ran on one host with enough memory.
Results replay_recording(const std::filesystem::path& scenario) {
  std::vector<std::string> options = {"--set", "pool.*.memory=24GiB"};
  for (const io::GroupSettings& group : io::ScenarioFile(scenario, {}).resolve_scenario().groups)
    options.insert(options.end(),
                   {"--set", fmt::format("pool.{}.policy.config=MEMORY = {}", group.hardware.name,
                                         sim::to_real_mib(group.hardware.machine.ram))});
  return Sandbox().run_file(scenario, options);
}

}  // namespace

// Prints the table of docs/validation.md.
TEST_CASE("the model agrees with recordings of real pools") {
  std::set<std::filesystem::path> directories;
  for (const auto& entry : std::filesystem::directory_iterator(get_source_path("tests/cases/pool")))
    directories.insert(entry.path());
  // Every other recording must agree.
  const std::set<std::string> known_disagreements = {"escalation", "startd-policy-evict"};
  REQUIRE(directories.size() == 16);
  for (const std::filesystem::path& directory : directories) {
    const std::string name = directory.filename().string();
    const Rows jobs = read_rows(directory / "jobs.csv", "job_id");
    const RunMetrics recorded = compute_metrics(read_rows(directory / "observed.csv", "job_id"), jobs),
                     model = compute_metrics(replay_recording(directory / "scenario.yaml").attempts, jobs);
    const auto same_outcome_count = std::ranges::count_if(recorded.first_outcomes, [&](const auto& job) {
      return model.first_outcomes.at(job.first) == job.second;
    });
    const bool outcomes_agree =
        static_cast<double>(same_outcome_count) >=
        (name == "periodic-hold-sampling" ? 0.75 : 0.9) * static_cast<double>(jobs.size());
    const bool agrees =
        outcomes_agree && std::abs(model.last_end_s - recorded.last_end_s) <= 0.1 * recorded.last_end_s &&
        std::abs(model.mean_wait_s - recorded.mean_wait_s) <= std::max(5.0, 0.15 * recorded.mean_wait_s);
    std::cout << fmt::format("| `{}` | {}/{} | {:.0f} | {:.0f} | {:.1f} | {:.1f} | {} |\n", name,
                             same_outcome_count, jobs.size(), recorded.last_end_s, model.last_end_s,
                             recorded.mean_wait_s, model.mean_wait_s, agrees ? "yes" : "no");
    INFO(name);
    CHECK(agrees == !known_disagreements.contains(name));
  }
}

TEST_CASE("a hard default of 2000 MiB holds the 1240 nf-core jobs that exceed 2048 MiB as they cross it") {
  const auto data = find_reference_data();
  if (!data) return;
  std::string jobs = "job_id,submit_s,request_cpus,curve\n";
  std::map<std::string, std::string> curves_by_job;
  for (const Row& job : read_rows(*data / "nf-core/jobs.csv", "job_id")) {
    jobs += fmt::format("{},{},{},{}\n", job.get_text("job_id"), job.get_text("submit_s"),
                        job.get_text("request_cpus"), job.get_text("curve"));
    curves_by_job[job.get_text("job_id")] = job.get_text("curve");
  }
  const std::filesystem::path curves = *data / "nf-core/curves.csv.gz";
  std::map<std::string, double> crossing_s;
  for (const Row& row : read_rows(curves, "curve"))
    if (row["rss_mib"] > 2048) crossing_s.emplace(row.get_text("curve"), row["t_s"]);
  const Results results =
      run_scenario("pool: [{count: 20, cpus: 64, memory: 256GiB}]\npolicy: {default_request_memory: 2000MiB}",
                   jobs, "", {"--set", "workload.curves=" + curves.string()});
  CHECK(results.get_summary()["held"] == 1240);
  for (const Row& attempt : filter_rows(results.attempts, "outcome", "held"))
    CHECK(attempt["end_s"] - attempt["start_s"] ==
          Approx(crossing_s.at(curves_by_job[attempt.get_text("job_id")])).margin(0.001));
}

}  // namespace headroom::test
