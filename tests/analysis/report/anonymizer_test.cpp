#include "analysis/report/context/anonymizer.h"

#include "io/text/text.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {
namespace {

TEST_CASE("a report's code keeps HTCondor's and Headroom's words and replaces all others") {
  analysis::report::ReportAnonymizer names(true);
  names.register_names("zqann", "owner");
  for (const char* code :
       {"policy.retry={factor: 2, max: 16GiB}", "workload.load=1.5", "policy.enforcement=hard",
        "request_memory = 2GB", "START = Activity == \"Idle\" && MemoryUsage > 1.5e+3\n"})
    CHECK(names.anonymize_code(code) == code);
  CHECK(names.anonymize_code("# zqcomment\nzqKEY = zqsecret 192.0.2.1\nRANK = Owner == \"zqann\"") ==
        "nAme1 = name2 03.04.05.06\nRANK = Owner == \"owner1\"");
  CHECK(
      names.anonymize_text("Jobs of zqann fire SYSTEM_PERIODIC_HOLD_zqrule on zqhost.org, e.g. 1.5 times.") ==
      "Jobs of owner1 fire SYSTEM_PERIODIC_HOLD_name7 on name8.name9, e.g. 1.5 times.");
}

TEST_CASE("an anonymized report hides the command line, paths and configuration") {
  const Sandbox sandbox;
  sandbox.write_file("zqdir/zqsite.config", "zqPASSWORD = zqsecret\nFLOCK_TO = zqcm.edu\n");
  sandbox.write_file("zqdir/zqjobs.csv",
                     "job_id,owner,runtime_s,peak_memory_mib,request_memory_mib\n"
                     "zq1,zq.ann,900,900,500\nzq2,zqbob,900,900,2000\n");
  const std::string scenario = sandbox.write_file("zqscenario.yaml", R"(
name: zqsite
pool: [{name: zqrack, cpus: 2, memory: 8GiB}]
workload: {jobs: missing.csv}
policy: {ignore: [FLOCK_TO, CONCURRENCY_LIMIT_DEFAULT_ZQLICENSE]}
variants:
  today: {}
  lenient:
    policy.config: |
      zqTOKEN = zqhunter2 192.0.2.1
      CGROUP_MEMORY_LIMIT_POLICY = none
      SYSTEM_PERIODIC_HOLD_NAMES = zqrule
      SYSTEM_PERIODIC_HOLD_zqrule = JobStatus == 2 && regexp("^zqb", Owner) && NumHolds =?= undefined
      SYSTEM_PERIODIC_HOLD_zqrule_REASON = "Mail zqadmin at zqsite"
      SYSTEM_PERIODIC_RELEASE = true
)");
  const Output output =
      run_headroom({"run", scenario, "-o", sandbox.get_path("zqout"), "--anonymize", "--set",
                    "workload.jobs=" + sandbox.get_path("zqdir/zqjobs.csv"), "--set",
                    "policy.config_files=[" + sandbox.get_path("zqdir/zqsite.config") + "]", "--set",
                    "users.priority_factors.zqgone=10"});
  INFO(output.err);
  REQUIRE(output.status == 0);
  const std::string markdown = io::to_lower(sandbox.read_file("zqout/report.md"));
  CHECK_THAT(markdown, Has("--set") && Has("workload.jobs="));
  CHECK_THAT(markdown, !Has("zq") && !Has("192.0"));
  // The page's minified scripts have two-letter names of their own.
  const std::string html = io::to_lower(sandbox.read_file("zqout/report.html"));
  for (const char* word : {"zqdir", "zqsite", "zqtoken", "zqhunter", "zqrule", "zqadmin", "zqgone",
                           "zqlicense", "zqrack", "zq.ann", "zqbob", "192.0.2"}) {
    INFO(word);
    CHECK(html.find(word) == std::string::npos);
  }
}

}  // namespace
}  // namespace headroom::test
