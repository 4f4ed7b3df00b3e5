// Edge cases of the configuration and submit languages. Expected values are HTCondor 25's.
#include <nlohmann/json.hpp>

#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {
namespace {

nlohmann::json run_check(const std::string& name, const std::string& text) {
  const Sandbox sandbox;
  return nlohmann::json::parse(run_headroom({"check", "--json", sandbox.write_file(name, text)}).out);
}

TEST_CASE("conditions know templates and one-character booleans") {
  const auto holds = [](const std::string& test) {
    return run_check("c", "A = 0\nif " + test + "\nA = 1\nendif\n")["knobs"]["A"] == "1";
  };
  CHECK(holds("t"));
  CHECK(!holds("f"));
  CHECK(holds("defined use POLICY : Preempt_If"));
  CHECK(!holds("defined use POLICY : Nothing"));
}

TEST_CASE("an assignment with += replaces the value, and gives a warning") {
  const auto result = run_check("c", "START = false\nSTART += Memory > 1\n");
  CHECK(result["knobs"]["START"] == "Memory > 1");
  CHECK_THAT(result["findings"].dump(), Has("START = $(START)"));
}

TEST_CASE("three decimals of a request count") {
  CHECK(run_check("j.sub", "request_memory = 1.0001G\n")["jobs"][0]["RequestMemory"] == "1024");
  CHECK(run_check("j.sub", "request_memory = 1.001G\n")["jobs"][0]["RequestMemory"] == "1026");
}

TEST_CASE("a random integer stays within its range and on its step") {
  const auto knobs = run_check("c", "A = $RANDOM_INTEGER(1,1)\nB = $RANDOM_INTEGER(0,30,10)\n")["knobs"];
  CHECK(knobs["A"] == "1");
  CHECK(knobs["B"] == "10");
}

TEST_CASE("a block for one daemon applies to that daemon alone") {
  const auto started = [](const std::string& daemon) {
    return run_scenario("pool: {cpus: 1, memory: 1GiB}\npolicy: {config: \"if $(Is" + daemon +
                            ")\\nSTART = false\\nendif\"}\n",
                        "runtime_s,peak_memory_mib\n60,100\n")
        .attempts.size();
  };
  CHECK(started("Schedd") == 1);
  CHECK(started("Startd") == 0);
}

TEST_CASE("scripts in a configuration directory are skipped") {
  const Sandbox sandbox;
  sandbox.write_file("10-policy", "START = true\n");
  sandbox.write_file("make.sh", "echo hello\n");
  CHECK(run_headroom({"check", sandbox.get_path("")}).status == 0);
}

TEST_CASE("a queue's items can be sliced and counted") {
  const auto jobs = run_check(
      "j.sub",
      "request_memory = $(m)\n+A = $(ItemIndex)\n+B = $(MY.A)\nqueue m in [:-1] (100, 200, 300)\n")["jobs"];
  REQUIRE(jobs.size() == 2);
  CHECK(jobs[1]["RequestMemory"] == "200");
  CHECK(jobs[1]["B"] == "1");
}

TEST_CASE("submit commands that change scheduling are followed or named") {
  const auto job =
      run_check("j.sub", "preferences = Memory\nsuccess_exit_code = 1\nnice_user = true\n")["jobs"][0];
  CHECK(job["Rank"] == "Memory");
  CHECK(job["MaxJobRetirementTime"] == "0");
  CHECK(job["OnExitRemove"] == "NumJobCompletions > JobMaxRetries || ExitCode =?= JobSuccessExitCode");
  for (const std::string command : {"request_licenses = 1", "universe = local", "cron_minute = 0"})
    CHECK_THAT(
        get_run_error("pool: {cpus: 1, memory: 1GiB}\n", "runtime_s,peak_memory_mib,submit\n1,1," + command),
        Has("not simulated"));
  CHECK_THAT(run_check("j.sub", "request_gpu = 0\n").dump(), Has("did you mean `request_gpus`"));
}

}  // namespace
}  // namespace headroom::test
