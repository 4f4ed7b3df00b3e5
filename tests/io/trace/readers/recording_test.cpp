// Joining synthetic recordings to a history.
#include <fmt/format.h>

#include "tests/support/catch.h"
#include "tests/support/import.h"

namespace headroom::test {
namespace {

constexpr int64_t kRecordedSubmitS = 1'700'000'000;
const std::string kRecordingHeader =
    "time_s,inode,anon_kib,shmem_kib,swap_kib,cache_kib,node,cgroup,global_job_id,owner,request_cpus,"
    "request_memory_mib,event\n";

// `time_s` is relative to the submit time.
std::string make_recording_row(int time_s, int usage_mib, const std::string& event,
                               const std::string& job = "", const std::string& node = "n1",
                               int cache_mib = 0) {
  return fmt::format("{},7,{},0,0,{},{},slot1,{},,,,{}\n", kRecordedSubmitS + time_s, usage_mib * 1024,
                     cache_mib * 1024, node, job.empty() ? "" : fmt::format("{}#{}", job, kRecordedSubmitS),
                     event);
}

// A job whose last run is from 1000 s to 1100 s, with a sampled peak of 200 MiB.
std::string make_recorded_job_ad(const std::string& job, const std::string& extra_attributes = "") {
  return fmt::format(
      "GlobalJobId = \"{}#{}\"\nQDate = {}\nJobStatus = 4\nJobCurrentStartDate = {}\nCompletionDate = {}\n"
      "NumJobStarts = 1\nRemoteWallClockTime = 100\nCommittedTime = 100\nResidentSetSize_RAW = 204800\n{}\n",
      job, kRecordedSubmitS, kRecordedSubmitS, kRecordedSubmitS + 1000, kRecordedSubmitS + 1100,
      extra_attributes);
}

std::string make_recorded_run(const std::string& job, int start_s, int peak_mib,
                              const std::string& node = "n1") {
  return make_recording_row(start_s + 2, 50, "start", job, node) +
         make_recording_row(start_s + 90, peak_mib, "sample") +
         make_recording_row(start_s + 100, peak_mib, "end");
}

TEST_CASE("recordings of several nodes give their jobs curves and peaks, by schedd and id") {
  const ImportResult site = import_texts(
      {kRecordingHeader + make_recorded_run("a#1.0", 1000, 500),
       make_recorded_job_ad("a#1.0") + make_recorded_job_ad("b#1.0") + make_recorded_job_ad("a#2.0"),
       kRecordingHeader + make_recorded_run("b#1.0", 1000, 700, "n2") +
           make_recorded_run("a#9.0", 1200, 1, "n2") + make_recorded_run("", 1400, 1, "n2")});
  REQUIRE(site.jobs.size() == 3);
  CHECK(site.get_job("1.0")["peak_memory_mib"] == 500);
  CHECK(site.get_job("1.0")["runtime_s"] == 100);
  CHECK(site.get_job("1.0").get_text("curve") == "1.0");
  CHECK(site.get_job("1.0~2")["peak_memory_mib"] == 700);
  CHECK(site.get_job("2.0")["peak_memory_mib"] == 200);
  CHECK(site.get_job("2.0").get_text("curve").empty());
  CHECK_THAT(site.out, Has("not in the history") && Has("no job ad") && Has("measured by `headroom record`"));
}

TEST_CASE("a recording of part of a run, or of an earlier run, raises the peak but gives no curve") {
  const std::string partial =
      make_recording_row(1070, 300, "attach", "a#1.0") + make_recording_row(1100, 300, "end");
  const ImportResult site =
      import_texts({kRecordingHeader + make_recorded_run("a#2.0", 100, 400) + partial,
                    make_recorded_job_ad("a#1.0") +
                        make_recorded_job_ad("a#2.0", "NumJobStarts = 2\nRemoteWallClockTime = 200\n")});
  CHECK(site.get_job("1.0")["peak_memory_mib"] == 300);
  CHECK(site.get_job("2.0")["peak_memory_mib"] == 400);
  CHECK(filter_rows(site.jobs, "curve", "").size() == 2);
}

TEST_CASE("a recording lowers the history's peak only where cache explains the difference") {
  const auto import_peak = [](int cache_mib) {
    return import_texts({kRecordingHeader + make_recording_row(1000, 20, "start", "a#1.0", "n1", cache_mib) +
                             make_recording_row(1100, 20, "end"),
                         make_recorded_job_ad("a#1.0")})
        .get_job("1.0")["peak_memory_mib"];
  };
  CHECK(import_peak(180) == 20);
  CHECK(import_peak(0) == 200);
}

TEST_CASE("a job id that was reused after a queue reset gets no recording") {
  const std::string ad = make_recorded_job_ad(
      "a#1.0", "QDate = 1600000000\nJobCurrentStartDate = 1600000000\nCompletionDate = 1600000100\n");
  CHECK(import_texts({kRecordingHeader + make_recorded_run("a#1.0", 1000, 500), ad})
            .get_job("1.0")["peak_memory_mib"] == 200);
}

TEST_CASE("a copy of a recording adds no job, and equal cgroup names of two nodes are two jobs") {
  const std::string recording = kRecordingHeader + make_recorded_run("", 0, 500);
  const ImportResult site =
      import_texts({recording, recording, kRecordingHeader + make_recorded_run("", 0, 60, "n2")});
  REQUIRE(site.jobs.size() == 2);
  CHECK(site.sum_column("peak_memory_mib") == 560);
}

TEST_CASE("a recording that is truncated anywhere in its last row keeps the earlier rows") {
  const std::string rows = kRecordingHeader + make_recording_row(0, 50, "start") +
                           make_recording_row(8, 70, "sample"),
                    last_row = make_recording_row(10, 900, "sample");
  for (size_t size = 1; size + 1 < last_row.size(); size += 3) {
    const ImportResult site = import_texts({rows + last_row.substr(0, size)});
    CHECK(site.get_job("slot1")["peak_memory_mib"] == 70);
    CHECK_THAT(site.err, Has("input0:4"));
  }
}

TEST_CASE("a recording with points as thousands separators is rejected") {
  const ImportResult site =
      import_texts({kRecordingHeader + "1700000000,7,102.400,0,0,0,n1,slot1,,,,,start\n"});
  CHECK(site.status == 2);
  CHECK_THAT(site.err, Has("input0:2") && Has("thousands separators"));
}

}  // namespace
}  // namespace headroom::test
