// The recorder on mock cgroup trees. Polls are 2 s apart, from Unix time 1700000000.
#include "io/record/recorder.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>

#include "tests/support/catch.h"
#include "tests/support/import.h"

namespace headroom::test {
namespace {

constexpr int64_t kRecordingStartMs = 1'700'000'000'000, kMibBytes = 1 << 20;
constexpr const char* kV2Cgroup = "system.slice/condor.service/htcondor/_execute_slot1_1@node.slice";
constexpr const char* kV1Cgroup = "memory/htcondor/condor_execute_slot1_1@node";

struct MockUsage {  // In MiB, except the counts.
  int64_t anon = 0, shmem = 0, cache = 0, swap = 0, peak = 0;
  int64_t fault_count = 0, huge_fault_count = 0, charge_count = 0;
};

class MockNode {
 public:
  MockNode() { std::filesystem::create_directory(sandbox.get_path("cgroup")); }

  void write_file(const std::string& cgroup, const std::string& name, const std::string& text) const {
    std::filesystem::create_directories(sandbox.get_path("cgroup/" + cgroup));
    sandbox.write_file("cgroup/" + cgroup + "/" + name, text + "\n");
  }

  void set_v2_usage(const MockUsage& usage, const std::string& cgroup = kV2Cgroup) const {
    write_file(cgroup, "memory.stat",
               fmt::format("anon {}\nfile {}\nshmem {}\ninactive_anon 7\npgfault {}\nthp_fault_alloc {}",
                           usage.anon * kMibBytes, (usage.cache + usage.shmem) * kMibBytes,
                           usage.shmem * kMibBytes, usage.fault_count, usage.huge_fault_count));
    write_file(cgroup, "memory.current",
               std::to_string((usage.anon + usage.shmem + usage.cache) * kMibBytes));
    write_file(cgroup, "memory.swap.current", std::to_string(usage.swap * kMibBytes));
    if (usage.peak > 0) write_file(cgroup, "memory.peak", std::to_string(usage.peak * kMibBytes));
  }

  // As on Linux 3.10, there is no shmem counter.
  void set_v1_usage(const MockUsage& usage) const {
    write_file(kV1Cgroup, "memory.stat",
               fmt::format("cache 0\nrss 0\ntotal_cache {}\ntotal_rss {}\ntotal_swap {}\ntotal_pgpgin {}\n"
                           "total_pgfault {}\ntotal_active_anon {}\ntotal_inactive_file {}",
                           (usage.cache + usage.shmem) * kMibBytes, usage.anon * kMibBytes,
                           usage.swap * kMibBytes, usage.charge_count, usage.fault_count,
                           (usage.anon + usage.shmem) * kMibBytes, usage.cache * kMibBytes));
    write_file(kV1Cgroup, "memory.usage_in_bytes",
               std::to_string((usage.anon + usage.shmem + usage.cache) * kMibBytes));
    write_file(kV1Cgroup, "memory.max_usage_in_bytes", std::to_string(usage.peak * kMibBytes));
  }

  void remove_cgroup(const std::string& cgroup = kV2Cgroup) const {
    std::filesystem::remove_all(sandbox.get_path("cgroup/" + cgroup));
  }

  void poll(int poll_count = 1) {
    if (!recorder) recorder.emplace(sandbox.get_path("cgroup"), sandbox.get_path("out"), "node", time_ms_);
    for (int index = 0; index < poll_count; ++index, time_ms_ += 2000) recorder->poll(time_ms_);
  }

  ImportResult import_recordings() const { return import_into(sandbox, {sandbox.get_path("out")}); }

  // Imports the recordings, and returns the curves as `t_s:rss_mib` or `t_s:rss_mib+cache_mib`.
  std::string import_curves() const {
    REQUIRE(import_recordings().status == 0);
    std::string text;
    for (const Row& row : read_rows(sandbox.get_path("site/curves.csv"), "curve"))
      text += fmt::format("{}{}:{}{}", text.empty() ? "" : " ", row["t_s"], row["rss_mib"],
                          row["cache_mib"] > 0 ? "+" + row.get_text("cache_mib") : "");
    return text;
  }

  Sandbox sandbox;
  std::optional<io::record::Recorder> recorder;

 private:
  int64_t time_ms_ = kRecordingStartMs;
};

class MockJobProcess {
 public:
  MockJobProcess(const MockNode& node, const std::string& name, const std::string& ad) {
    std::string program = "cat", secret = "TOKEN=secret-token",
                ad_variable = "_CONDOR_JOB_AD=" + node.sandbox.write_file(name, ad);
    char* const arguments[] = {program.data(), nullptr};
    char* const environment[] = {secret.data(), ad_variable.data(), nullptr};
    // The child echoes a byte, which shows that its environment is in place.
    int input[2], output[2];
    REQUIRE((pipe(input) == 0 && pipe(output) == 0));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    REQUIRE(posix_spawnp(&id_, "cat", &actions, nullptr, arguments, environment) == 0);
    posix_spawn_file_actions_destroy(&actions);
    char byte = 0;
    REQUIRE((write(input[1], &byte, 1) == 1 && read(output[0], &byte, 1) == 1));
    for (const int descriptor : {input[0], input[1], output[0], output[1]}) close(descriptor);
    node.write_file(std::string(kV2Cgroup) + "/job.scope", "cgroup.procs", std::to_string(id_));
  }
  MockJobProcess(const MockJobProcess&) = delete;
  ~MockJobProcess() {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

 private:
  pid_t id_ = 0;
};

std::string record_v2_samples(std::initializer_list<MockUsage> samples) {
  MockNode node;
  for (const MockUsage& usage : samples) {
    node.set_v2_usage(usage);
    node.poll();
  }
  return node.import_curves();
}

TEST_CASE("a recorded curve is anonymous memory, shared memory and swap, with cache apart") {
  MockNode node;
  node.poll();
  node.set_v2_usage({.anon = 100, .shmem = 20, .cache = 50});
  node.poll(3);
  node.set_v2_usage({.anon = 300, .shmem = 20, .cache = 10, .swap = 40});
  node.poll(2);
  node.remove_cgroup();
  node.poll();
  CHECK(node.import_curves() == "0:120+50 6:360+10 10:360+10");
  const Row job = node.import_recordings().get_job("_execute_slot1_1@node.slice");
  CHECK(job["runtime_s"] == 10);
  CHECK(job["peak_memory_mib"] == 360);
  CHECK(job.get_text("lower_bound").empty());
}

TEST_CASE("the peak counter shows a spike between polls, less the cache") {
  CHECK(record_v2_samples({{.anon = 100, .cache = 50, .peak = 150},
                           {.anon = 100, .cache = 50, .peak = 550}}) == "0:100+50 1:500+50 2:100+50");
  // 200 huge pages of 2 MiB explain the 400 MiB.
  CHECK(record_v2_samples({{.anon = 100, .peak = 100, .fault_count = 25600},
                           {.anon = 100, .peak = 500, .fault_count = 25800, .huge_fault_count = 200}}) ==
        "0:100 1:500 2:100");
}

TEST_CASE("page cache is never recorded as a spike") {
  CHECK(record_v2_samples({{.anon = 100, .peak = 100}, {.anon = 100, .cache = 400, .peak = 500}}) ==
        "0:100 2:100+400");
  // A file that is written and deleted between two polls causes no page faults.
  CHECK(record_v2_samples({{.anon = 100, .peak = 100, .fault_count = 25600},
                           {.anon = 100, .peak = 500, .fault_count = 25610},
                           {.anon = 90, .peak = 500, .fault_count = 25610}}) == "0:100 4:90");
  CHECK(record_v2_samples({{.anon = 100, .cache = 200, .peak = 300}, {.anon = 100, .peak = 500}}) ==
        "0:100+200 2:100");
  // The peak that precedes the recorder may have been cache.
  CHECK(record_v2_samples({{.anon = 100, .peak = 900}, {.anon = 90, .peak = 900}}) == "0:100 2:90");
}

TEST_CASE("cgroup v1 gives the same quantities, and tells temporary cache from a spike") {
  MockNode node;
  MockUsage usage{.anon = 100, .shmem = 20, .cache = 30, .swap = 5, .peak = 150};
  node.set_v1_usage(usage);
  node.poll();
  usage.peak = 350;  // 51200 pages are charged by faults: 350 - 30 + 5 = 325.
  usage.charge_count = usage.fault_count = 51200;
  node.set_v1_usage(usage);
  node.poll();
  usage.peak = 550;  // 102400 pages are charged without faults.
  usage.charge_count += 102400;
  node.set_v1_usage(usage);
  node.poll();
  node.remove_cgroup(kV1Cgroup);
  node.poll();
  CHECK(node.import_curves() == "0:125+30 1:325+30 2:125+30 6:125+30");
}

TEST_CASE("only jobs' cgroups are recorded, each with its descendants") {
  MockNode node;
  for (const char* cgroup :
       {"system.slice", "system.slice/sshd.service", "user.slice/session-1.scope", "job_a", "job_a/child",
        "base", "base/execute_slot2@node", "base/execute_slot2@node/slot3"})
    node.set_v2_usage({.anon = 10}, cgroup);
  node.set_v2_usage({.cache = 10}, "base/execute_slot4@node");  // Its job has ended.
  node.poll(2);
  const ImportResult site = node.import_recordings();
  REQUIRE(site.jobs.size() == 2);
  CHECK(site.get_job("job_a")["peak_memory_mib"] == 10);
  CHECK(site.get_job("execute_slot2@node")["peak_memory_mib"] == 10);
}

TEST_CASE("a cgroup that is created again between polls is another job") {
  MockNode node;
  node.set_v2_usage({.anon = 100, .peak = 100});
  node.poll(2);
  node.remove_cgroup();
  node.set_v2_usage({.anon = 30, .peak = 30});
  node.poll(2);
  node.remove_cgroup();
  node.poll();
  CHECK(node.import_curves() == "0:100 4:100 0:30 4:30");
}

TEST_CASE("unchanged usage adds only heartbeats, and a restarted recorder continues the job") {
  MockNode node;
  node.poll();
  node.set_v2_usage({.anon = 1000});
  node.poll();
  node.set_v2_usage({.anon = 1004});  // Within 0.5%.
  node.poll(100);
  const Rows rows = read_rows(node.recorder->get_output_path(), "event");
  CHECK(rows.size() == 11);
  CHECK(filter_rows(rows, "event", "heartbeat").size() == 10);
  CHECK(node.import_recordings().jobs.at(0).get_text("lower_bound") == "unfinished");

  node.recorder.reset();
  node.set_v2_usage({.anon = 500});
  node.poll();
  node.remove_cgroup();
  node.poll();
  CHECK(node.import_curves() == "0:1000 200:1000 202:500 204:500");
  CHECK(node.import_recordings().jobs.at(0).get_text("lower_bound").empty());
}

TEST_CASE("a job is identified by its ad, and nothing else of the ad or the environment is stored") {
  MockNode node;
  node.poll();
  node.set_v2_usage({.anon = 100});
  node.poll();
  {
    const MockJobProcess process(
        node, "first.ad",
        "Environment = \"KEY=secret-key\"\nOwnerGroup = \"x\"\nOwner = \"alice\"\n"
        "GlobalJobId = \"ap#12.3#1699999990\"\nRequestCpus = 4\nRequestMemory = 2048\n");
    node.poll(2);
  }
  // The next job reuses the cgroup.
  const MockJobProcess process(node, "second.ad", "ClusterId = 13\nProcId = 0\nOwner = \"=1+1\"\n");
  node.poll(2);
  const ImportResult site = node.import_recordings();
  REQUIRE(site.jobs.size() == 2);
  CHECK(site.get_job("12.3").get_text("owner") == "alice");
  CHECK(site.get_job("12.3")["request_cpus"] == 4);
  CHECK(site.get_job("12.3")["request_memory_mib"] == 2048);
  CHECK(site.get_job("12.3")["runtime_s"] == 6);
  CHECK(site.get_job("13.0").get_text("owner") == "user");
  CHECK_THAT(node.sandbox.read_file("out/node-1700000000.csv"), Has("ap#12.3#") && !Has("secret"));
}

TEST_CASE("record rejects invalid options and a second recorder") {
  MockNode node;
  const auto run_record = [&](const std::string& option, const std::string& value) {
    const Output output =
        run_headroom({"record", "--cgroup-root", node.sandbox.get_path("cgroup"), "--duration", "0.01s", "-o",
                      node.sandbox.get_path("out"), option, value});
    CHECK(output.status == 2);
    return output.err;
  };
  CHECK_THAT(run_record("--interval", "0"), Has("--interval"));
  CHECK_THAT(run_record("--duration", "soon"), Has("--duration"));
  CHECK_THAT(run_record("--cgroup-root", node.sandbox.get_path("missing")), Has("set --cgroup-root"));
  CHECK_THAT(run_record("-o", node.sandbox.write_file("file", "")), Has("writable directory"));
  CHECK(!std::filesystem::exists(node.sandbox.get_path("out")));
  node.poll();
  CHECK_THROWS_WITH(
      io::record::Recorder(node.sandbox.get_path("cgroup"), node.sandbox.get_path("out"), "node", 0),
      Has("another `headroom record`"));
}

}  // namespace
}  // namespace headroom::test
