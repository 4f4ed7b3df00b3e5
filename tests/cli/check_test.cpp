#include <nlohmann/json.hpp>

#include <set>

#include "io/file/line_reader.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {
namespace {

using nlohmann::json;

json run_check(const std::string& path) {
  return json::parse(run_headroom({"check", "--json", "--memory", "256000", path}).out);
}

std::string remove_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

std::set<int> get_diagnostic_lines(const json& result) {
  std::set<int> lines;
  for (const json& finding : result["findings"])
    if (finding["severity"] != "note") lines.insert(finding["line"].get<int>());
  return lines;
}

std::string get_findings(const std::string& name, const std::string& text) {
  return run_check(Sandbox().write_file(name, text))["findings"].dump();
}

}  // namespace

TEST_CASE("configuration and submit files expand as HTCondor expands them with no false positive") {
  int file_count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(get_source_path("tests/cases/config"))) {
    std::filesystem::path path = entry.path();
    if (path.extension() == ".json") continue;
    INFO(path.filename());
    ++file_count;
    const json result = run_check(path);
    if (path.stem() != "16-common-mistakes") CHECK(get_diagnostic_lines(result).empty());
    const json expected =
        json::parse(io::read_text(io::LineReader(path.replace_extension(".expected.json"))));
    for (const char* section : {"knobs", "defaults"})
      if (expected.contains(section))
        for (const auto& knob : expected[section].items())
          CHECK(result["knobs"].at(knob.key()) == knob.value());
    if (!expected.contains("jobs")) continue;
    REQUIRE(result["jobs"].size() == expected["jobs"].size());
    // The model ignores the other clauses of Requirements, and these default attributes.
    const std::set<std::string> unused = {"ProcId", "JobUniverse", "Rank", "ImageSize", "RequestDisk"};
    for (size_t job = 0; job < result["jobs"].size(); ++job) {
      for (const auto& attribute : expected["jobs"][job].items()) {
        if (attribute.key() == "Requirements" ||
            (unused.contains(attribute.key()) && !result["jobs"][job].contains(attribute.key())))
          continue;
        CHECK(remove_spaces(result["jobs"][job].at(attribute.key())) == remove_spaces(attribute.value()));
      }
    }
  }
  CHECK(file_count == 21);
}

TEST_CASE("check finds each of the common mistakes on its line") {
  const std::string path = get_source_path("tests/cases/config/16-common-mistakes.config");
  CHECK(get_diagnostic_lines(run_check(path)) == std::set{5, 9, 12, 15, 18, 21, 24, 27});
  CHECK(run_headroom({"check", path}).status == 2);
}

TEST_CASE("check finds the errors in old recipes") {
  const std::pair<const char*, const char*> recipes[] = {
      {"STARTD_SLOT_ATTRS = ImageSize\nSTART = (slot1_ImageSize ?: 0) < TotalMemory", "KiB against MiB"},
      {"STARTD_SLOT_ATTRS = ImageSize\nSTART = (0 + slot1_ImageSize + slot2_ImageSize) / 1024 < TotalMemory",
       "empty node"},
      {"STARTD_JOB_EXPRS = ImageSize\nSTART = (slot1_ImageSize ?: 0) / 1024 < TotalMemory",
       "STARTD_SLOT_ATTRS"},
      {"TotalMemoryUsed = 5\nSTART = TotalMemoryUsed < TotalMemory", "is a macro"},
      {"START = SlotID == 1 || SlotID == 2\nSTART = $(START) && Memory > 10", "parentheses"},
      {"PREEMPT = ImageSize / 1024 > VirtualMemory * 0.9", "KiB against MiB"},
      {"MemString = \"$$(Memory)\"\nSUBMIT_ATTRS = MemString\nSYSTEM_PERIODIC_HOLD = MATCH_EXP_Mem =!= "
       "UNDEFINED",
       "MATCH_EXP_MemString"},
      {"WANT_HOLD = MemoryUsage > Memory", "without PREEMPT"},
      {"WANT_SUSPEND = True\nPREEMPT = MemoryUsage > Memory", "never tested"},
      {"START = TotalMemory >= 4 * 1024", "sold as 4 GB"},
      {"START = VirtualMachineID == 1", "SlotID"},
      {"CGROUP_MEMORY_LIMIT_POLICY = soft", "no memory limit at all"},
      {"CGROUP_MEMORY_LIMIT_POLICY = hard\nSYSTEM_PERIODIC_HOLD = JobStatus == 2 && MemoryUsage > 3 * "
       "RequestMemory",
       "kills the job"},
      {"SYSTEM_PERIODIC_RELEASE = JobStatus == 2", "never be true"},
      {"SYSTEM_PERIODIC_HOLD = JobStatus == 2 && MemoryUsage > Allowance", "always undefined"},
  };
  for (const auto& [config, expected_message] : recipes)
    CHECK_THAT(get_findings("site.config", config), Has(expected_message));

  const std::pair<const char*, const char*> submits[] = {
      {"requirements = (Memory > 0)", "no effect"},
      {"+MyImageSize = 10000\nrequirements = TARGET.Memory >= MyImageSize", "KiB against MiB"},
      {"request_memory = 1000 * pow(2, NumHolds ?: 0)", "NumHolds"},
      {"request_memory = 1000\nperiodic_release = HoldReasonCode == 34 && NumJobStarts < 3", "cannot grow"},
  };
  for (const auto& [commands, expected_message] : submits)
    CHECK_THAT(get_findings("job.sub", std::string(commands) + "\nqueue\n"), Has(expected_message));
}

TEST_CASE("check finds requests that fit no node") {
  const Sandbox sandbox;
  const std::string scenario = sandbox.write_scenario(
      "pool: [{cpus: 4, memory: 8GiB}]", "job_id,request_memory,runtime_s,peak_memory_mib\nbig,9GB,60,10\n");
  CHECK_THAT(run_headroom({"check", scenario}).out, Has("fit no node") && Has("job big") && Has("9216"));
}

TEST_CASE("directories and includes and conditionals and prefixes are read as HTCondor reads them") {
  const Sandbox sandbox;
  sandbox.write_file("config.d/20-b",
                     "X = $(X) b\nif version >= 23.0\n  include : ../extra\nelse\n  X = old\nendif\n");
  sandbox.write_file("config.d/10-a", "X = a\nSTARTD.NUM_CPUS = 2\n");
  sandbox.write_file("config.d/30-c.rpmsave", "X = leftover\n");
  sandbox.write_file("extra", "include ifexist : missing\nX = $(X) $(UNSET:c)\n");
  CHECK(run_check(sandbox.get_path("config.d"))["knobs"]["X"] == "a b c");
  const std::string scenario =
      sandbox.write_scenario("pool: [{cpus: 4, memory: 8GiB}]\npolicy: {config_files: config.d}",
                             "runtime_s,peak_memory_mib\n3600,10\n");
  CHECK(sandbox.run_file(scenario).get_summary()["capacity_core_hours"] == 2);
}

}  // namespace headroom::test
