// Imports of real recordings.
#include <regex>

#include "tests/support/catch.h"
#include "tests/support/import.h"

namespace headroom::test {
namespace {

std::string get_recording_path(const std::string& name) {
  return get_source_path("tests/cases/import/" + name).string();
}

const std::string kColumns =
    "ClusterId ProcId Owner AcctGroupUser QDate JobStartDate JobCurrentStartDate CompletionDate "
    "RemoteWallClockTime "
    "RequestCpus RequestMemory MemoryUsage ResidentSetSize_RAW JobStatus NumJobStarts LastHoldReasonCode "
    "LastRemoteHost";

TEST_CASE("every form of one pool's history gives the same jobs") {
  const std::string form = GENERATE("history.json", "history.jsonl", "history.xml", "history.spool",
                                    "history.af", "history.af-h", "history.af-jh", "history.af-comma",
                                    "history.af-raw-t", "epochs.long", "events.log", "events.legacy.log");
  CAPTURE(form);
  const ImportResult expected = import_into(Sandbox(), {get_recording_path("history.long.gz")});
  const ImportResult found =
      import_into(Sandbox(), {get_recording_path(form + ".gz"), "--columns", kColumns});
  REQUIRE(found.jobs.size() == 205);
  int other_requests = 0;
  for (size_t i = 0; i < found.jobs.size(); ++i) {
    for (const char* column : {"job_id", "submit_s", "request_cpus", "peak_memory_mib"})
      CHECK(found.jobs[i].get_text(column) == expected.jobs[i].get_text(column));
    CHECK(found.jobs[i]["runtime_s"] == Approx(expected.jobs[i]["runtime_s"]).margin(2));
    other_requests += found.jobs[i]["request_memory_mib"] != expected.jobs[i]["request_memory_mib"] ? 1 : 0;
  }
  CHECK(found.sum_column("recorded_held") == 35);
  // These columns show neither the first request nor the hold reason of the 35, so theirs are estimates.
  CHECK(other_requests <= (form.starts_with("history.af") ? 3 : 0));
}

TEST_CASE("requests are those that the jobs were submitted with, from files merged") {
  const ImportResult found =
      import_into(Sandbox(), {get_recording_path("queue.long.gz"), get_recording_path("events.legacy.log.gz"),
                              get_recording_path("history.json.gz"), get_recording_path("epochs.long.gz"),
                              get_recording_path("events.log.gz")});
  REQUIRE(found.jobs.size() == 205);
  for (const Row& submitted : read_rows(get_recording_path("submitted.csv.gz"), "job_id")) {
    std::smatch first_number;
    std::regex_search(submitted.get_text("request_memory"), first_number, std::regex("[0-9]+"));
    const Row job = found.get_job(submitted.get_text("job_id"));
    CHECK(job.get_text("request_memory_mib") == first_number.str());
    CHECK(job.get_text("owner") == submitted.get_text("owner"));
    CHECK(job.get_text("lower_bound").empty());
  }
}

TEST_CASE("history, status and configuration replay the real pool") {
  const std::string jobs = GENERATE("history.json.gz", "events.log.gz");
  const Sandbox sandbox;
  REQUIRE(import_into(sandbox, {get_recording_path(jobs), get_recording_path("history.long.gz"),
                                get_recording_path("status.long.gz"), get_recording_path("policy.config")})
              .status == 0);
  const Results results = sandbox.run_file(sandbox.get_path("site/scenario.yaml"));
  CHECK(results.get_summary()["completed"] == 205);
  CHECK(results.get_summary()["makespan_s"] == Approx(383).epsilon(0.15));
  CHECK(results.get_summary()["wait_mean_s"] == Approx(81.5).epsilon(0.15));
  CHECK_THAT(results.out, Has("34 cores") && Has("The replay agrees"));
}

TEST_CASE("a scenario that names a site's file runs as its import does") {
  const std::string form = GENERATE("history.long.gz", "events.log.gz");
  const Sandbox sandbox;
  import_into(sandbox, {get_recording_path(form), get_recording_path("status.long.gz"),
                        get_recording_path("policy.config")});
  const std::string scenario = sandbox.get_path("site/scenario.yaml");
  CHECK(sandbox.run_file(scenario).bytes ==
        sandbox
            .run_file(scenario,
                      {"--set", "workload.jobs=" + get_recording_path(form), "--set", "workload.curves=[]"})
            .bytes);
}

TEST_CASE("third-party traces import to their published values") {
  const auto data = find_reference_data();
  if (!data) return;
  const auto imported = [&](const char* path) { return import_into(Sandbox(), {(*data / path).string()}); };
  const std::pair<const char*, size_t> counts[] = {{"nf-core", 7138},
                                                   {"eventlogs/bnl-hcal", 86},
                                                   {"eventlogs/chtc-cgroup-hold", 14},
                                                   {"eventlogs/bonn-mesa", 3},
                                                   {"accounting/chtc-adstash", 748},
                                                   {"accounting/icecube-witt", 1999},
                                                   {"accounting/tovar", 38384},
                                                   {"accounting/nextflow", 1576 + 1083},
                                                   {"accounting/lapis/htcondor_jobs.csv", 17}};
  for (const auto& [path, jobs] : counts) CHECK(imported(path).jobs.size() == jobs);
  CHECK(imported("prmon/prmon.txt").jobs.at(0)["peak_memory_mib"] == Approx(22453).margin(1));
  CHECK(filter_rows(imported("accounting/chtc-adstash").jobs, "lower_bound", "unmeasured").size() == 180);
  CHECK(imported("eventlogs/bnl-hcal").sum_column("recorded_held") == 0);
  CHECK(filter_rows(imported("eventlogs/chtc-cgroup-hold").jobs, "lower_bound", "killed")
            .at(0)["peak_memory_mib"] > 3072);
  CHECK(std::ranges::count_if(imported("accounting/icecube-witt").jobs, [](const Row& job) {
          return job["peak_memory_mib"] > job["request_memory_mib"];
        }) == 539);
  CHECK_THAT(imported("pools/ospool").out, Has("141 nodes"));
}

}  // namespace
}  // namespace headroom::test
