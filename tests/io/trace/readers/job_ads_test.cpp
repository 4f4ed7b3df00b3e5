// Edge cases of job ads, and the import's handling of its output directory.
#include "tests/support/catch.h"
#include "tests/support/import.h"

namespace headroom::test {
namespace {

const std::string kKilled =
    "LastHoldReasonCode = 34\nLastHoldReason = \"Job has gone over cgroup memory limit of 2048 "
    "megabytes.\"\n";
const std::string kSecondAttempt =
    "NumJobStarts = 2\nJobCurrentStartDate = 1700000500\nCompletionDate = 1700000800\nRemoteWallClockTime = "
    "340.0\n";

TEST_CASE("the raw peak is preferred, and a rounded one is reported as rounded") {
  CHECK(import_texts({make_job_ad(1)}).get_job("1.0")["peak_memory_mib"] == 1000);
  const ImportResult rounded = import_texts({"QDate CommittedTime MemoryUsage\n1700000000 50 1221\n"});
  CHECK(rounded.get_job("1")["peak_memory_mib"] == 1221);
  CHECK_THAT(rounded.out, Has("rounded up"));
  CHECK(import_texts({make_job_ad(1, "ImageSize_RAW = 2048000\n")}, {"--image-size"})
            .get_job("1.0")["peak_memory_mib"] == 2000);
}

TEST_CASE("attempts are not added into one run time") {
  const Row job = import_texts({make_job_ad(1, kSecondAttempt)}).get_job("1.0");
  CHECK(job["runtime_s"] == 300);
  CHECK(job["recorded_busy_s"] == 340);
  CHECK(
      import_texts({make_job_ad(1, kSecondAttempt + "CommittedTime = 335\nSuccessCheckpointExitCode = 85\n")})
          .get_job("1.0")["runtime_s"] == 335);
}

TEST_CASE("a raised request is restored to the original request") {
  const ImportResult site =
      import_texts({make_job_ad(1) + make_job_ad(2, kSecondAttempt + kKilled + "RequestMemory = 4000\n")});
  // The limit was a slot of 2048, and the owner's other job asked for 2000.
  CHECK(site.get_job("2.0")["request_memory_mib"] == 2000);
  // Samples showed 1000 MiB, but the kill showed more than 2048.
  CHECK(site.get_job("2.0")["peak_memory_mib"] == 2049);
  CHECK_THAT(site.scenario, Has("multiply_request: 2\n") && Has("\n  enforcement: hard"));
}

TEST_CASE("a request is evaluated as at submission, and its rule is kept") {
  const Row job =
      import_texts(
          {make_job_ad(
              1,
              "Base = 700\nRequestMemory = ifThenElse(isUndefined(MemoryUsage), Base, MemoryUsage * 2)\n")})
          .get_job("1.0");
  CHECK(job["request_memory_mib"] == 700);
  CHECK_THAT(job.get_text("submit"), Has("+Base = 700") && Has("MemoryUsage * 2"));
}

TEST_CASE("a job's rule that does not parse is not silently dropped") {
  CHECK_THAT(import_texts({make_job_ad(1, "PeriodicRelease = NumHolds <\n")}).out,
             Has("`periodic_release` that does not parse"));
}

TEST_CASE("a request that was the default is left empty") {
  const auto request = [](const std::vector<std::string>& files,
                          const std::vector<std::string>& options = {}) {
    return import_texts(files, options).jobs.at(0).get_text("request_memory_mib");
  };
  CHECK(request({make_job_ad(1)}) == "2000");
  CHECK(request({make_job_ad(1), "JOB_DEFAULT_REQUESTMEMORY = 2 * 1000\n"}).empty());
  CHECK(request({make_job_ad(1)}, {"--default-request", "2000MB"}).empty());
  CHECK(request({make_job_ad(1,
                             "RequestMemory = ifthenelse(MemoryUsage isnt undefined,MemoryUsage,(ImageSize + "
                             "1023) / 1024)\n")})
            .empty());
  CHECK(request({"QDate CommittedTime RequestMemory MemoryUsage ResidentSetSize_RAW\n1700000000 50 1221 1221 "
                 "1024000\n"})
            .empty());
  CHECK(request({make_job_ad(1, "RequestMemory = 128\nCondorVersion = \"$CondorVersion: 25.7.2 $\"\n")})
            .empty());
  CHECK(request({make_job_ad(1, "RequestMemory = 128\nCondorVersion = \"$CondorVersion: 24.0.1 $\"\n")}) ==
        "128");
}

TEST_CASE("a job removed after a memory hold is a lower bound") {
  const Row job =
      import_texts({make_job_ad(1, kKilled + "JobStatus = 3\nLastJobStatus = 5\nCompletionDate = 0\n")})
          .get_job("1.0");
  CHECK(job.get_text("lower_bound") == "killed");
  CHECK(job["peak_memory_mib"] == 2049);
  CHECK(job["runtime_s"] == 100);
}

TEST_CASE("one id on two schedds is two jobs, and one job in two files is one") {
  const std::string here = make_job_ad(1, "GlobalJobId = \"a#1.0#1700000000\"\n"),
                    there = make_job_ad(1, "GlobalJobId = \"b#1.0#1700000000\"\n");
  CHECK(import_texts({here, there, here}).jobs.size() == 2);
}

TEST_CASE("records that cannot be used are counted by reason") {
  const ImportResult site = import_texts({make_job_ad(1) + make_job_ad(2, "JobUniverse = 7\n") +
                                          make_job_ad(3, "JobStatus = 3\nNumJobStarts = 0\n")});
  CHECK(site.jobs.size() == 1);
  CHECK_THAT(site.out, Has("1  does not run in a slot") && Has("1  removed before it ever ran") &&
                           Has("only proposed"));
}

TEST_CASE("a truncated last record is the only one lost") {
  const std::string second = make_job_ad(2), json = R"({"QDate": 1700000000, "CommittedTime": 5})",
                    xml = R"(<c><a n="CommittedTime"><i>5</i></a></c>)";
  const std::string text =
      GENERATE_COPY(make_job_ad(1) + second.substr(0, second.find("RequestMemory") + 18),
                    make_job_ad(1) + second.substr(0, second.find("RequestMemory")),
                    "[" + json + ",\n" + json.substr(0, 30), "<classads>\n" + xml + "\n" + xml.substr(0, 20),
                    std::string("QDate CommittedTime Owner\n1700000000 5 ann\n17000"));
  CAPTURE(text);
  const ImportResult site = import_texts({text});
  CHECK(site.jobs.size() == 1);
  CHECK_THAT(site.err, Has("cut off"));
}

TEST_CASE("exports of condor_adstash and Elasticsearch are read") {
  const std::string ad =
      R"({"ClusterId": 1, "ProcId": 0, "QDate": 1700000000, "committedtime": 5, "ResidentSetSize_RAW": 2048, "RequestMemory_EXPR": "2 * 64"})";
  const std::string text = GENERATE_COPY(ad + ad, R"({"_id": "x", "_source": )" + ad + "}",
                                         R"({"hits": {"hits": [{"_source": )" + ad + "}]}}");
  const Row job = import_texts({text}).get_job("1.0");
  CHECK(job["runtime_s"] == 5);
  CHECK(job["request_memory_mib"] == 128);
}

TEST_CASE("nodes are sized as the configuration found them") {
  const auto slot = [](const std::string& machine) {
    return "Machine = \"" + machine +
           "\"\nSlotType = \"Partitionable\"\nMemory = 5\nTotalCpus = 8.0\nTotalMemory = 23000\n\n";
  };
  const ImportResult site = import_texts(
      {make_job_ad(1, "IsLong = true\nArgs = \"x\"\n"), slot("a") + slot("b"),
       "MEMORY = 1.5 * $(DETECTED_MEMORY)\nRESERVED_MEMORY = 1000\nSTART = TARGET.IsLong =?= true\n"});
  // Each node detects (23000 + 1000) / 1.5 = 16000 MiB.
  CHECK_THAT(site.scenario, Has("count: 2, cpus: 8, memory: 15000MiB") && Has("system_memory: 1000MiB"));
  CHECK(site.get_job("1.0").get_text("IsLong") == "true");
  CHECK(site.get_job("1.0").cells.count("Args") == 0);
}

TEST_CASE("an import overwrites only what an import wrote") {
  const Sandbox sandbox;
  const std::string history = sandbox.write_file("history", make_job_ad(1));
  import_into(sandbox, {history});
  SECTION("an edited scenario stays") {
    sandbox.write_file("site/scenario.yaml", "mine");
    CHECK(import_into(sandbox, {history}).scenario == "mine");
    CHECK_THAT(sandbox.read_file("site/scenario.new.yaml"), Has("pool:"));
  }
  SECTION("edited jobs stay") {
    sandbox.write_file("site/jobs.csv", "mine");
    CHECK(import_into(sandbox, {history}).status == 2);
    CHECK(sandbox.read_file("site/jobs.csv") == "mine");
  }
  SECTION("an input stays") { CHECK(import_into(sandbox, {sandbox.get_path("site/jobs.csv")}).status == 2); }
  SECTION("untouched files are renewed") {
    CHECK(
        import_into(sandbox, {sandbox.write_file("history", make_job_ad(1) + make_job_ad(2))}).jobs.size() ==
        2);
  }
}

TEST_CASE("a file that cannot be read says what to do") {
  CHECK_THAT(import_texts({"4 45 ann 1700000000\n"}).err, Has("input0:1") && Has("--columns"));
  CHECK_THAT(import_texts({" ID OWNER SUBMITTED RUN_TIME ST COMPLETED CMD\n"}).err, Has("-long"));
  CHECK(import_texts({"START = true\n"}).status == 2);
}

}  // namespace
}  // namespace headroom::test
