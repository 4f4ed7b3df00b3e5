// Malformed and corrupt files, most found by the fuzzers. import_texts() also runs each import.
#include "tests/support/catch.h"
#include "tests/support/import.h"

namespace headroom::test {
namespace {

TEST_CASE("sacct's columns of fixed width may be empty or truncated") {
  const ImportResult site =
      import_texts({"JobID             User     ReqMem     MaxRSS    Elapsed      State \n"
                    "------------ --------- ---------- ---------- ---------- ---------- \n"
                    "41                 ann        2Gn            1-00:00:10 OUT_OF_ME+ \n"
                    "41.batch                      2Gn   1048576K 1-00:00:10     FAILED \n"
                    "12345678_10        bob       500M              00:02:00  COMPLETED \n"
                    "12345678_10+                         307200K   00:02:00  COMPLETED\n"
                    "12345678_10+       bob       500M              00:03:00  COMPLETED \n"});
  REQUIRE(site.jobs.size() == 2);
  CHECK(site.get_job("41")["runtime_s"] == 86410);
  CHECK(site.get_job("41").get_text("lower_bound") == "killed");
  CHECK(site.get_job("12345678_10")["peak_memory_mib"] == 300);
  CHECK_THAT(site.err, Has("input0:7") && Has("-P"));
  CHECK_THAT(import_texts({"JobID JobName Partition Account AllocCPUS State ExitCode\n"}).err,
             Has("sacct -P -o"));
}

TEST_CASE("a short row whose quote runs past the read buffer is only a short row") {
  const ImportResult site =
      import_texts({"QDate,CommittedTime,Args\n1,\"" + std::string(600'000, '\n') + "\"\n1700000000,9,x\n"});
  CHECK(site.jobs.size() == 1);
}

TEST_CASE("rules that no submit file could hold do not stop the imported scenario") {
  CHECK(import_texts({make_job_ad(1, "RequestMemory = A * 2\nA = 4\nRetryRequestMemory = {10, 20}\n")})
            .jobs.size() == 1);
  const ImportResult site = import_texts({make_job_ad(1, "PeriodicHold = siteFunction(NumJobStarts)\n")});
  CHECK(site.get_job("1.0").get_text("submit").empty());
  CHECK_THAT(site.err, Has("siteFunction"));
}

TEST_CASE("a NUL byte deep in a history does not reach the job file") {
  const std::string owner = std::string("Owner = \"a") + '\0' + "b\"\n";
  CHECK(import_texts({make_job_ad(1, "Args = \"" + std::string(5000, 'x') + "\"\n" + owner)})
            .get_job("1.0")
            .get_text("owner") == "a?b");
}

TEST_CASE("a job's own hold keeps its subcode, and a quoted name its quotes") {
  const ImportResult site =
      import_texts({make_job_ad(1, "PeriodicHold = MemoryUsage > 'my limit'\nPeriodicHoldSubCode = 42\n")});
  CHECK(site.get_job("1.0").get_text("submit") ==
        "periodic_hold = MemoryUsage > 'my limit'; periodic_hold_subcode = 42");
}

TEST_CASE("a spreadsheet's numbers and dates are parsed correctly or rejected") {
  CHECK_THAT(import_texts({"Time\tpss\tvmem\n1700000000\t5.116\t9\n"}).err,
             Has("input0:2") && Has("thousands"));
  CHECK_THAT(import_texts({"runtime_s\tpeak_memory_mib\n1.234.567\t1.500\n"}).err, Has("thousands"));
  CHECK(import_texts({"runtime_s\tpeak_memory_mib\n60\t1.500\n"}).sum_column("peak_memory_mib") == 1.5);
  CHECK(import_texts({"runtime_s,peak_memory_mib,Size\n1,1,\"12,345\"\n"}).sum_column("Size") == 12345);
  // Day 45413 is 1 May 2024. Each start is six hours into it.
  for (const std::string start :
       {"45413.25", "\"May 1, 2024 6:00 AM\"", "01.05.2024 06:00", "1 May 2024 06:00:00",
        "2024-05-01T08:00:00.0+02:00", "2024/05/01 08:00:00 +0200", "2024-05-01 06:00:00 UTC"})
    CHECK(import_texts({"JobID,Submit,Start,Elapsed\n1,45413," + start + ",60\n"})
              .sum_column("recorded_wait_s") == 6 * 3600);
  for (const std::string time : {"19:23:x", "19:20-:50", "19:20 -5"})
    CHECK_THAT(import_texts({"JobID,Submit,Elapsed\n1,2024/05/01 " + time + ",60\n"}).err,
               Has("is not a date"));
}

TEST_CASE("text that was copied from a terminal or a web page is not misread") {
  CHECK_THAT(import_texts({"runtime_s,peak_memory_mib,\x1b[1mowner\x1b[0m\n1,1,ann\n"}).err,
             Has("input0:1") && Has("colour codes"));
  CHECK(import_texts({make_job_ad(1,
                                  "JobStatus = 5\nHoldReasonCode = 34\nHoldReason = "
                                  "\"memory\u00a0limit\u00a0of\u00a05000\u00a0megabytes\"\n")})
            .sum_column("peak_memory_mib") == 5001);
}

TEST_CASE("a member of a number is not printed as a fraction") {
  CHECK(run_headroom({"eval", "{7 .e1}"}).out == "{ 7 .e1 }\n");
}

TEST_CASE("an anonymized import does not leave the real configuration beside it") {
  const Sandbox sandbox;
  std::vector<std::string> files = {sandbox.write_file("h", make_job_ad(1)),
                                    sandbox.write_file("c", "START = Owner == \"ann\"\n")};
  import_into(sandbox, files);
  REQUIRE(std::filesystem::exists(sandbox.get_path("site/config/c")));
  files.emplace_back("--anonymize");
  import_into(sandbox, files);
  CHECK(!std::filesystem::exists(sandbox.get_path("site/config/c")));
}

}  // namespace
}  // namespace headroom::test
