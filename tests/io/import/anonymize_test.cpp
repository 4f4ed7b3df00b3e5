// `import --anonymize` on synthetic sites. Every private word in the inputs contains `zq`.
#include <fmt/format.h>

#include <set>

#include "tests/io/import/anonymize_support.h"
#include "tests/support/catch.h"

namespace headroom::test {
namespace {

constexpr const char* kTwoNodeStatus =
    "Machine = \"zqbig.zqdomain.edu\"\nTotalCpus = 8\nTotalMemory = 64000\n\n"
    "Machine = \"zqsmall.zqdomain.edu\"\nTotalCpus = 2\nTotalMemory = 8000\n";

// One job for each of five owners, on two nodes.
AnonymizedSite anonymize_five_owners(const Sandbox& sandbox, const std::string& config) {
  std::string history;
  int cluster = 0;
  for (const char* owner : {"zqann", "ZQann", "zq.bob", "zqcms01", "zqcms02"})
    history += make_job_ad(
        ++cluster,
        fmt::format("Owner = \"{0}\"\nCmd = \"/home/{0}/zqprog.sh\"\nzqTeam = \"t-{0}\"\n", owner));
  return {sandbox,
          {sandbox.write_file("zqhistory", history), sandbox.write_file("zqstatus", kTwoNodeStatus),
           sandbox.write_file("zqsite.config", config + "\n")}};
}

TEST_CASE("import --anonymize removes secrets, hosts, paths and names") {
  const Sandbox sandbox;
  const std::filesystem::path directory = get_source_path("tests/cases/anonymize");
  const AnonymizedSite site(
      sandbox, {directory / "history.json.gz", directory / "status.long.gz", directory / "site.config"});
  site.check_equivalent_and_private();
  CHECK(site.anonymized.get_summary()["completed"] == 3);
  for (const char* knob : {"PASSWD", "SECRET", "ACCESS_KEY", "ENVIRONMENT", "SINGULARITY", "CONDOR_HOST"})
    CHECK_THAT(site.config, !Has(knob));
}

TEST_CASE("an anonymized rule selects the same owners") {
  const auto [config, expected_job_count] = GENERATE(table<std::string, int>({
      {R"(START = Owner == "zqann")", 2},
      {R"(START = Owner =?= "zqann")", 1},
      {R"(START = toLower(Owner) =?= "zqann")", 2},
      {R"(START = User == "zq.bob@pool" /* zqcomment */)", 1},
      {"zqVIP = zq.bob, ZQann\nSTART = stringListMember(Owner, \"$(zqVIP)\")", 2},
      {R"(START = stringListIMember(Owner, "zq.bob ZQann"))", 3},
      {R"(START = regexp("^zqc[m]s\d+$", Owner))", 2},
      {R"(START = regexp("QAN", TARGET.Owner, "i"))", 2},
      {R"(START = regexp("zqnobody", Owner) || regexp("bob$", zqTeam))", 1},
      {R"(START = substr(Owner, 0, 4) == "zqcm")", 2},
      {R"(START = substr(Owner, -3) =!= "ann")", 3},
      {R"(START = Owner > "zqb")", 2},
      {R"(START = State == "Unclaimed" && OpSys == "LINUX" && regexp("^Alma", OpSysAndVer))", 5},
      {R"(START = regexp("^zqs", Machine) && Name == "slot1@zqsmall" && Owner == "zq.bob")", 1},
      {R"(START = stringListMember(string(ClusterId), "1,4"))", 2},
      {"zqAllowed = \"zqcms01\"\nSTARTD_ATTRS = zqAllowed\nSTART = Owner == eval(\"MY.zqAllowed\")", 1},
      {"zqWho = zqann\nSTARTD.zqWho = zqcms01\nSTART = Owner == \"$(zqWho)\"", 1},
      {"START = Owner == \"$ENV(zqHOME:zq.bob)\"", 1},
      {"START = false\nif $(IsSchedd)\nSTART = true\nelse\nSTART = Owner == \"zq.bob\"\nendif", 1},
      {"zqSmall = $(DETECTED_CPUS) < 4\nSTART = false\nif $INT(zqSmall)\nSTART = Owner == \"zqann\"\nendif",
       2},
      {"SUBMIT_REQUIREMENT_NAMES = zqr\nSUBMIT_REQUIREMENT_zqr = Owner != \"zqann\"\n"
       "SUBMIT_REQUIREMENT_zqr_REASON = \"Mail zq@192.0.2.1\"",
       3},
      {"JOB_TRANSFORM_NAMES = zqt\nJOB_TRANSFORM_zqt @=end\n# zqcomment\nREQUIREMENTS Owner == \"zq.bob\"\n"
       "SET zqOk \"zqyes\"\n@end\nSTART = zqOk =?= \"zqyes\"",
       1},
      {"JOB_TRANSFORM_NAMES = zqt\nJOB_TRANSFORM_zqt = [copy_Owner = \"zqCopy\"; set_zqOne = 1]\n"
       "START = zqCopy == \"zqann\" && zqOne == 1",
       2},
  }));
  INFO(config);
  const Sandbox sandbox;
  const AnonymizedSite site = anonymize_five_owners(sandbox, config);
  site.check_equivalent_and_private();
  CHECK(site.anonymized.get_summary()["completed"] == expected_job_count);
  CHECK_THAT(site.imported.err, !Has("may change"));
}

TEST_CASE("an anonymized pilot is still recognizable") {
  const ImportResult imported =
      import_texts({make_job_ad(1, "Cmd = \"/zqdir/glidein_startup.sh\"\nGlideinName = \"zqfactory\"\n")},
                   {"--anonymize"});
  CHECK(imported.get_job("1.0").get_text("Cmd") == "/name3/glidein_startup.name2");
  CHECK_THAT(imported.get_job("1.0").get_text("submit"), Has("+GlideinName = \"name4\""));
}

TEST_CASE("owners that differ only in case stay distinct") {
  const Sandbox sandbox;
  std::set<std::string> owners;
  for (const Row& job : anonymize_five_owners(sandbox, "START = true").imported.jobs)
    owners.insert(job.get_text("owner"));
  CHECK(owners.size() == 5);
}

TEST_CASE("an anonymized release rule matches the same hold reasons") {
  const auto [pattern, expected_job_count] = GENERATE(
      table<std::string, int>({{"zqwik", 5}, {"[Mm]emory", 4}, {"zqnothing", 3}, {"HOLD_zqrule", 4}}));
  INFO(pattern);
  const Sandbox sandbox;
  // Both rules hold a job once. Only the first has a reason of its own.
  const AnonymizedSite site =
      anonymize_five_owners(sandbox, fmt::format(R"(SYSTEM_PERIODIC_HOLD_NAMES = zqfirst zqrule
SYSTEM_PERIODIC_HOLD_zqfirst = Owner == "zqcms01" && NumHolds =?= undefined
SYSTEM_PERIODIC_HOLD_zqfirst_REASON = "Memory; see zqwiki"
SYSTEM_PERIODIC_HOLD_zqrule = Owner == "zqcms02" && NumHolds =?= undefined && Owner != "zqwiki"
SYSTEM_PERIODIC_RELEASE = regexp("{}", HoldReason))",
                                                 pattern));
  site.check_equivalent_and_private();
  CHECK(site.anonymized.get_summary()["completed"] == expected_job_count);
}

TEST_CASE("an anonymized MEMORY still follows the node's size") {
  const Sandbox sandbox;
  const AnonymizedSite site = anonymize_five_owners(
      sandbox, "zqFactor = 1.5\nzqTotal = $(DETECTED_MEMORY) * $(zqFactor)\nMEMORY = $INT(zqTotal)");
  site.check_equivalent_and_private();
  CHECK_THAT(site.config, Has("MEMORY = $INT($(DETECTED_MEMORY) * 1.5)"));
}

TEST_CASE("a scenario still replaces a generated rule that the site has installed") {
  const Sandbox sandbox;
  const AnonymizedSite site =
      anonymize_five_owners(sandbox,
                            "OVER_MEMORY_REQUEST = JobStatus == 2 && Owner == "
                            "\"zqann\"\nSYSTEM_PERIODIC_HOLD = $(OVER_MEMORY_REQUEST)");
  site.check_equivalent_and_private();
  CHECK(site.anonymized.get_summary()["held"] == 2);
  CHECK(sandbox.run_file(sandbox.get_path("site/scenario.yaml"), {"--set", "policy.hold_above=3"})
            .get_summary()["held"] == 0);
}

TEST_CASE("anonymizing keeps a wrapper's limits, and names the knobs that are not simulated") {
  const Sandbox sandbox;
  const std::string wrapper =
      sandbox.write_file("zqwrapper", "#!/bin/sh\nexport KEY=zqkey\nulimit -v 500000 # zq\n");
  sandbox.write_file("zqmore.config",
                     "FLOCK_TO = zqcm.zqdomain.edu\nCONCURRENCY_LIMIT_DEFAULT_zqlicense = 3\n");
  const AnonymizedSite site =
      anonymize_five_owners(sandbox, "include : zqmore.config\nUSER_JOB_WRAPPER = " + wrapper);
  site.check_equivalent_and_private();
  CHECK(site.anonymized.get_summary()["failed"] == 5);  // Each job needs 1,000 MiB.
  CHECK_THAT(site.imported.scenario, Has("\"FLOCK_TO\"") && Has("CONCURRENCY_LIMIT_DEFAULT_"));
}

TEST_CASE("anonymizing names each expression that it cannot preserve") {
  const Sandbox sandbox;
  const AnonymizedSite site =
      anonymize_five_owners(sandbox, "START = size(Owner) > 5\nRANK = strcat(\"zq\", Owner) == \"zqzqann\"");
  for (const std::string& text : {site.imported.err, site.config})
    CHECK_THAT(text, Has("START calls size()") && Has("RANK calls strcat()"));
  CHECK_THAT(site.all_output, !Has("zq"));
}

TEST_CASE("anonymizing a job file covers ids, curves, column names and submit commands") {
  const Sandbox sandbox;
  const std::string jobs = sandbox.write_file(
      "zqjobs.csv",
      "job_id,owner,curve,request_memory_mib,zqSite,submit\n"
      "zqjob,Idle,zqcurve,200,192.0.2.7,\"arguments = zqsecret 192.0.2.9; accounting_group = zqg.zqh\"\n"
      "192.0.2.8,12,zqcurve,200,zqb,\"+zqWho = \"\"12\"\"; requirements = Owner != zqWho; +zqIp = "
      "\"\"192.0.2.3\"\"\"\n"
      "7.1,,zqcurve,200,007,\"zqm = 300; request_memory = $(zqm); batch_name = zqbatch\"\n");
  const std::string curves =
      sandbox.write_file("zqcurves.csv", "curve,t_s,rss_mib\nzqcurve,0,100\nzqcurve,60,150\n");
  const std::string config = sandbox.write_file(
      "zq.config", "START = Activity == \"Idle\" && (Owner == \"Idle\" || zqSite =!= \"192.0.2.7\")\n");
  const AnonymizedSite site(sandbox, {jobs, curves, config});
  site.check_equivalent_and_private();
  CHECK(site.anonymized.get_summary()["completed"] == 2);
  CHECK(filter_rows(site.imported.jobs, "owner", "Idle").empty());
  CHECK(filter_rows(site.imported.jobs, "owner", "12").empty());
}

TEST_CASE("import --anonymize rejects a directory in which real names would stay") {
  const Sandbox sandbox;
  const std::string history = sandbox.write_file("history", make_job_ad(1, "Owner = \"zqann\"\n"));
  import_into(sandbox, {history});
  sandbox.write_file("site/scenario.yaml", "name: zqsite\n");
  const ImportResult imported = import_into(sandbox, {history, "--anonymize"});
  CHECK(imported.status == 2);
  CHECK_THAT(imported.err, Has("scenario.yaml") && Has("real names"));
  CHECK_THAT(sandbox.read_file("site/jobs.csv"), Has("zqann"));
}

}  // namespace
}  // namespace headroom::test
