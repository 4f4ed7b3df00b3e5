// Event logs, and the formats of other systems.
#include "tests/support/catch.h"
#include "tests/support/import.h"

namespace headroom::test {
namespace {

std::string format_event(const std::string& type, const std::string& time, const std::string& text) {
  return type + " (007.000.000) " + time + " " + text + "\n...\n";
}
std::string format_size_event(const std::string& time, int mib) {
  return format_event(
      "006", time,
      "Image size of job updated: 1\n\t" + std::to_string(mib * 1024) + "  -  ResidentSetSize of job (KB)");
}
const std::string kTerminated =
    "Job terminated.\n\t(1) Normal termination (return value 0)\n\tPartitionable Resources :    Usage  "
    "Request Allocated\n"
    "\t   Cpus                 :                 2         2\n\t   Memory (MB)          :      318      500  "
    "     512";

TEST_CASE("an event log without years gives a curve across New Year, also when rotated") {
  const std::string december = format_event("000", "12/31 23:50:00", "Job submitted from host: <a:1>") +
                               format_event("001", "12/31 23:55:00", "Job executing") +
                               format_size_event("12/31 23:55:08", 100);
  const std::string january =
      format_size_event("01/01 00:00:08", 300) + format_event("005", "01/01 00:05:00", kTerminated);
  const Sandbox sandbox;
  const ImportResult site = GENERATE(true, false)
                                ? import_into(sandbox, {sandbox.write_file("log", december + january)})
                                : import_into(sandbox, {sandbox.write_file("log", january),
                                                        sandbox.write_file("log.old", december)});
  REQUIRE(site.jobs.size() == 1);
  CHECK(site.get_job("7.0")["runtime_s"] == 600);
  CHECK(site.get_job("7.0")["recorded_wait_s"] == 300);
  CHECK(site.get_job("7.0")["request_cpus"] == 2);
  CHECK(site.get_job("7.0")["request_memory_mib"] == 500);
  CHECK(sandbox.read_file("site/curves.csv") == "curve,t_s,rss_mib\n7.0,0,100\n7.0,308,300\n7.0,600,300\n");
}

TEST_CASE("a log in local time merges with the history") {
  // QDate 1700000000 is 2023-11-14 22:13:20 UTC; this log is five and a half hours ahead.
  const std::string log = format_event("000", "2023-11-15 03:43:20", "Job submitted") +
                          format_event("001", "2023-11-15 03:43:30", "Job executing") +
                          format_size_event("2023-11-15 03:43:38", 1000) +
                          format_event("005", "2023-11-15 03:45:10", kTerminated);
  const ImportResult site = import_texts({log, make_job_ad(7)});
  REQUIRE(site.jobs.size() == 1);
  CHECK(site.get_job("7.0")["recorded_stay_s"] == 110);
  CHECK(site.get_job("7.0").get_text("curve") == "7.0");
}

TEST_CASE("only holds for memory count, and a log still being written loses one event") {
  const auto held = [](const std::string& reason) {
    return import_texts({format_event("001", "2024-05-01 00:00:00", "Job executing") +
                         format_size_event("2024-05-01 00:00:08", 90) +
                         format_event("012", "2024-05-01 00:01:00", "Job was held.\n\t" + reason) +
                         "013 (007.000.000) 2024-05-"});
  };
  CHECK(
      held("Job has gone over memory limit of 128 megabytes. Peak usage: 127 megabytes.\n\tCode 34 Subcode 0")
          .get_job("7.0")["peak_memory_mib"] == 129);
  CHECK(held("Your job used too much memory\n\tCode 21 Subcode 0").get_job("7.0").get_text("lower_bound") ==
        "killed");
  const ImportResult disk = held("disk usage exceeded request_disk\n\tCode 21 Subcode 103");
  CHECK(disk.get_job("7.0")["recorded_held"] == 0);
  CHECK_THAT(disk.err, Has("cut off"));
}

TEST_CASE("a run that exited and stayed in the queue is a whole run, unless it was killed") {
  const auto requeued = [](const std::string& termination) {
    return import_texts(
               {format_event("001", "2024-05-01 00:00:00", "Job executing") +
                format_size_event("2024-05-01 00:00:08", 90) +
                format_event("004", "2024-05-01 00:01:00",
                             "Job was evicted.\n\t(0) Job terminated and was requeued\n\t" + termination) +
                format_event("009", "2024-05-01 00:02:00", "Job was aborted.")})
        .get_job("7.0");
  };
  const Row whole = requeued("(1) Normal termination (return value 1)");
  CHECK(whole["runtime_s"] == 60);
  CHECK(whole.get_text("lower_bound").empty());
  CHECK(requeued("(0) Abnormal termination (signal 9)").get_text("lower_bound") == "killed");
  const Row longer = requeued(
      "(1) Normal termination (return value 1)\n...\n001 (007.000.000) 2024-05-01 00:01:00 Job "
      "executing\n...\n"
      "006 (007.000.000) 2024-05-01 00:09:00 Image size of job updated: 1");
  CHECK(longer["runtime_s"] == 480);
  const std::string held =
      "JobStatus = 5\nHoldReasonCode = 3\nHoldReason = \"Failed\"\nNumJobStarts = 1\nNumJobCompletions = 1\n";
  const ImportResult site =
      import_texts({make_job_ad(1, held) + make_job_ad(2, held + "ExitBySignal = true\nExitSignal = 9\n")});
  CHECK(site.get_job("1.0").get_text("lower_bound").empty());
  CHECK(site.get_job("2.0").get_text("lower_bound") == "killed");
}

TEST_CASE("event logs in JSON and XML are read") {
  const bool xml = GENERATE(true, false);
  std::string log;
  const auto add = [&](int type, const std::string& time, const std::string& name, int value) {
    const std::map<std::string, int> numbers = {
        {"EventTypeNumber", type}, {"Cluster", 7}, {"Proc", 0}, {name, value}};
    log += xml ? "<c>\n" : "{\n";
    for (const auto& [key, number] : numbers)
      log += xml ? "<a n=\"" + key + "\"><i>" + std::to_string(number) + "</i></a>\n"
                 : "\"" + key + "\": " + std::to_string(number) + ",\n";
    log += xml ? "<a n=\"EventTime\"><s>2024-05-01T" + time + "</s></a>\n</c>\n"
               : R"("EventTime": "2024-05-01T)" + time + "\"\n}\n";
  };
  add(0, "10:00:00", "Subproc", 0);
  add(1, "10:00:30.500", "Subproc", 0);
  add(6, "10:00:38", "ResidentSetSize", 204800);
  add(5, "10:01:30.500Z", "RequestMemory", 256);
  const Row job = import_texts({log}).get_job("7.0");
  CHECK(job["runtime_s"] == 60);
  CHECK(job["peak_memory_mib"] == 200);
  CHECK(job["request_memory_mib"] == 256);
}

TEST_CASE("prmon's PSS is the job's memory") {
  const Row job = import_texts({"Time\t\t\t\tVMEM\tPSS\tRSS\tSwap\n1700000000\t9000\t1024\t4096\t0\n170000003"
                                "0\t9000\t3072\t8192\t0\n"})
                      .jobs.at(0);
  CHECK(job["runtime_s"] == 30);
  CHECK(job["peak_memory_mib"] == 3);
}

TEST_CASE("SWF's memory is for each processor") {
  const Row job =
      import_texts({"; Version: 2.2\n1 0 10 600 4 -1 1024 4 900 2048 1 3 1 1 1 -1 -1 -1\n"}).get_job("1");
  CHECK(job["peak_memory_mib"] == 4);
  CHECK(job["request_memory_mib"] == 8);
  CHECK(job["recorded_wait_s"] == 10);
}

TEST_CASE("Slurm's steps give their job its peak") {
  const ImportResult site =
      import_texts({"JobID|User|Submit|Start|Elapsed|NCPUS|ReqMem|MaxRSS|State\n"
                    "1|ann|2024-05-01T10:00:00|2024-05-01T10:05:00|1-01:00:00|4|2000Mc||COMPLETED\n"
                    "1.batch||2024-05-01T10:05:00|2024-05-01T10:05:00|1-01:00:00|4||3145728K|COMPLETED\n"
                    "2|ben|2024-05-01T10:01:00|2024-05-01T10:02:00|10:00|1|4G||OUT_OF_MEMORY\n"
                    "3|ben|2024-05-01T10:01:00|None|00:00:00|1|4G||CANCELLED by 5\n"});
  REQUIRE(site.jobs.size() == 2);
  CHECK(site.get_job("1")["runtime_s"] == 25 * 3600);
  CHECK(site.get_job("1")["request_memory_mib"] == 8000);
  CHECK(site.get_job("1")["peak_memory_mib"] == 3072);
  CHECK(site.get_job("2").get_text("lower_bound") == "killed");
  CHECK(site.get_job("2")["peak_memory_mib"] == 4097);
}

TEST_CASE("Nextflow's retries are one job") {
  const ImportResult site =
      import_texts({"task_id\tname\tstatus\texit\tattempt\tsubmit\tmemory\trealtime\tpeak_rss\n"
                    "1\talign (a)\tFAILED\t137\t1\t2024-05-01 10:00:00.000\t2 GB\t30s\t-\n"
                    "2\talign (a)\tCOMPLETED\t0\t2\t2024-05-01 10:01:00.000\t4 GB\t1m 30s\t2.5 GB\n"});
  REQUIRE(site.jobs.size() == 1);
  CHECK(site.get_job("1")["request_memory_mib"] == 2048);
  CHECK(site.get_job("1")["runtime_s"] == 90);
  CHECK(site.get_job("1")["peak_memory_mib"] == 2560);
  CHECK(site.get_job("1").get_text("Task") == "align");
}

TEST_CASE("two directories of jobs keep their own curves of one name") {
  const Sandbox sandbox;
  for (const std::string peak : {"100", "200"}) {
    sandbox.write_file("in/" + peak + "/jobs.csv", "job_id,curve\n" + peak + ",c\n");
    sandbox.write_file("in/" + peak + "/curves.csv", "curve,t_s,rss_mib\nc,0,1\nc,9," + peak + "\n");
  }
  CHECK(import_into(sandbox, {sandbox.get_path("in")}).get_job("200")["peak_memory_mib"] == 200);
  CHECK(sandbox.read_file("site/curves.csv") == "curve,t_s,rss_mib\nc,0,1\nc,9,100\nc~2,0,1\nc~2,9,200\n");
}

TEST_CASE("any table is read through a mapping") {
  const std::string table =
      "Our jobs\nWho;When;Hours;Max RSS;Site\nann;01.05.2024 10:00;1,5;0,25;x\nben;01.05.2024 "
      "10:10;2;lots;y\nben;01.05.2024 10:20;2;1;y\n";
  const ImportResult site = import_texts(
      {table}, {"--map", "owner=who,submit=when,runtime=hours:h,peak=max_rss:GB", "--keep", "Site"});
  REQUIRE(site.jobs.size() == 2);
  CHECK(site.jobs[0]["runtime_s"] == 5400);
  CHECK(site.jobs[0]["peak_memory_mib"] == 256);
  CHECK(site.jobs[1]["submit_s"] == 1200);
  CHECK(site.jobs[1].get_text("Site") == "y");
  CHECK_THAT(site.err, Has("input0:4") && Has("lots"));
  CHECK_THAT(import_texts({table}, {"--map", "runtime=hour,peak=max_rss"}).err, Has("did you mean `Hours`"));
  CHECK_THAT(import_texts({table}, {"--map", "runtime=hours:GB,peak=max_rss"}).err, Has("not a unit"));
}

}  // namespace
}  // namespace headroom::test
