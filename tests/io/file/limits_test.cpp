// Input beyond a limit is rejected with its location; valid input of the same size is read.
#include "io/file/limits.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include "io/file/line_reader.h"
#include "tests/support/catch.h"
#include "tests/support/import.h"

namespace headroom::test {
namespace {

const std::string kSmallPool = "pool: [{name: worker, cpus: 4, memory: 8GiB}]\n";
const std::string kOneJob = "runtime_s,peak_memory_mib\n60,100\n";

// `{0}` is each number from 1, and `{1}` the one before it.
std::string repeat_numbered(const std::string& pattern, size_t count) {
  std::string text;
  for (size_t i = 1; i <= count; ++i) text += fmt::format(fmt::runtime(pattern), i, i - 1);
  return text;
}

std::string get_check_error(const std::string& name, const std::string& text) {
  const Sandbox sandbox;
  mkfifo(sandbox.get_path("pipe").c_str(), 0600);
  const Output output = run_headroom({"check", sandbox.write_file(name, text)});
  CHECK(output.status == 2);
  return output.err;
}

TEST_CASE("a scenario over a limit is rejected") {
  const auto refused = [](const std::string& rest) {
    return get_run_error(kSmallPool + rest + "\n", kOneJob);
  };
  CHECK_THAT(refused("goal: " + std::string(100'000, '[')), Has("scenario.yaml:2") && Has("deep"));
  CHECK_THAT(refused("a0: &a0 [x, x]\n" + repeat_numbered("a{0}: &a{0} [*a{1}, *a{1}]\n", 40)),
             Has("aliases"));
  CHECK_THAT(refused(repeat_numbered("k{0}: 1\n", io::limits::kMaxMapKeyCount)), Has("keys"));
  CHECK_THAT(refused("goal: &a [*a]"), Has("scenario.yaml:2") && Has("inside"));
  CHECK_THAT(refused("? " + repeat_numbered("k.", 100'000) + "k\n: 1"), Has("parts"));
  CHECK_THAT(refused("sweep: {seed: {from: 1, to: 2000, step: 1}}\nreplications: 501"),
             Has("scenario.yaml:3") && Has("runs"));
  CHECK_THAT(refused("sweep: {seed: {from: 1, to: 1e300, step: 1}}"), Has("scenario.yaml:2") && Has("steps"));
  CHECK_THAT(get_check_error("s.yaml", ","), Has("s.yaml:1") && Has("not valid YAML"));
  CHECK_THAT(get_check_error("s.yaml", kSmallPool + "workload:\n  load: 100\n  classes:\n"
                                                    "    a: {count: 1000000, runtime: 1h, memory: 1GiB}\n"),
             Has("s.yaml:5") && Has("`load`"));
}

TEST_CASE("aliases and merges give what the plain text does") {
  const std::string plain = "pool: [{name: a, cpus: 1, memory: 1GiB}, {name: b, cpus: 2, memory: 1GiB}]\n";
  CHECK(run_scenario("pool: [&a {name: a, cpus: 1, memory: 1GiB}, {<<: *a, name: b, cpus: 2}]\n", kOneJob)
            .bytes == run_scenario(plain, kOneJob).bytes);
}

TEST_CASE("configuration over a limit is rejected") {
  const auto refused = [](const std::string& text) { return get_check_error("site.config", text); };
  CHECK_THAT(refused("A0 = x\n" + repeat_numbered("A{0} = $(A{1})$(A{1})\n", 60)), Has("repeats another"));
  CHECK_THAT(refused("A0 = $(NOTHING)\n" + repeat_numbered("A{0} = $(A{1})$(A{1})\n", 60)),
             Has("repeats another"));
  CHECK_THAT(refused("A = x\n" + repeat_numbered("A = $(A)$(A)\n", 60)), Has("longer than 1 MiB"));
  CHECK_THAT(refused("A = " + std::string(500'000, 'x') + "\n" + repeat_numbered("A = $(A)\n", 5000)),
             Has("copied"));
  CHECK_THAT(refused("START = " + repeat_numbered("$(", 200'000)),
             Has("site.config:1") && Has("MiB of text"));
  CHECK_THAT(refused("A = 1\ninclude : site.config\n"), Has("site.config:2") && Has("circular"));
  CHECK_THAT(refused(repeat_numbered("include : /dev/null\n", io::limits::kMaxFileCount)), Has("files"));
  CHECK_THAT(refused("include ifexist : pipe\n"), Has("site.config:1") && Has("pipe or a device"));
  CHECK_THAT(refused("LOCAL_CONFIG_FILE = pipe\n"), Has("site.config:1") && Has("pipe or a device"));
  CHECK_THAT(refused(repeat_numbered("if true\n", 101)), Has("site.config:101"));
}

TEST_CASE("a submit file over a limit is rejected, and a long one is not") {
  for (const char* count : {"1e18", "-1", "1.5", "nan", "many"})
    CHECK_THAT(get_check_error("job.sub", fmt::format("\nqueue {}\n", count)),
               Has("job.sub:2") && Has("whole"));
  CHECK_THAT(get_check_error("job.sub", "queue x from pipe\n"), Has("job.sub:1") && Has("pipe or a device"));
  CHECK_THAT(get_check_error("job.sub", repeat_numbered("+A{0} = 1\n", 1001)), Has("job.sub:1001"));
  const Sandbox sandbox;
  CHECK(run_headroom(
            {"check", sandbox.write_file("job.sub", repeat_numbered("arguments = {0}\nqueue\n", 5000))})
            .status == 0);
  CHECK(run_headroom({"check", sandbox.write_file("job.sub", "queue 5 * 1000000\n")}).status == 0);
}

TEST_CASE("an expression that exceeds the evaluation limit is rejected, not treated as false") {
  const std::string doubled =
      "[s0 = \"xxxxxxxx\"; " + repeat_numbered("s{0} = strcat(s{1}, s{1}); ", 30) + "].s30";
  CHECK(run_headroom({"eval", doubled}).status == 2);
  const std::string characters = '"' + std::string(2000, 'a') + '"';
  CHECK_THAT(run_headroom({"eval", fmt::format("replaceAll(\"a\", {0}, {0})", characters)}).err,
             Has("1 MiB"));
  const std::string backtracks = "regexp(\"(a+)+$\", \"" + std::string(50, 'a') + "!\")";
  CHECK_THAT(run_headroom({"eval", backtracks}).err, Has("(a+)+$"));
  CHECK_THAT(get_check_error("c", "A = " + backtracks + "\nSTART = $EVAL(A)\n"),
             Has("c:2") && Has("pattern"));
  CHECK(run_headroom({"eval", "regexp(\"^.*b|a$\", " + characters + ")"}).out == "true\n");
  CHECK(run_headroom({"eval", "A", "--my", "A=strcat(A, \"x\")"}).out == "error\n");
}

TEST_CASE("a decompression bomb is rejected before it is parsed") {
  // One zstd frame of blocks that each repeat a line feed 128 Ki times; 4,096 of them are 512 MiB.
  const auto frame = [](size_t blocks) {
    std::string bytes("\x28\xB5\x2F\xFD\x00\x38", 6);
    for (size_t i = 1; i <= blocks; ++i) bytes += std::string{i == blocks ? '\3' : '\2', '\0', '\x10', '\n'};
    return bytes;
  };
  const Sandbox sandbox;
  CHECK_THROWS_WITH(io::LineReader(sandbox.write_file("bomb", frame(4096))),
                    Has("bomb:1") && Has("decompress it first"));
  CHECK(io::read_text(io::LineReader(sandbox.write_file("dense", frame(4)))) == std::string(4 << 17, '\n'));
}

TEST_CASE("a row or line over its limit is rejected") {
  CHECK_THAT(get_run_error(kSmallPool, kOneJob + std::string(100'000, ',')),
             Has("jobs.csv:3") && Has("cells"));
  CHECK_THAT(get_run_error(kSmallPool, kOneJob + std::string(17 << 20, '1')),
             Has("jobs.csv:3") && Has("longer"));
}

TEST_CASE("JSON and XML on one line may be of any length") {
  const std::string json = R"({{"ClusterId":{0},"ProcId":0,"CommittedTime":9,"Args":")" +
                           repeat_numbered("}}}} ", 150'000) + "\"}}";
  const std::string xml = R"(<c><a n="ID"><i>{0}</i></a><a n="CommittedTime"><i>9</i></a><a n="Args"><s>)" +
                          std::string(300'000, 'x') + "</s></a></c>";
  for (const std::string& text :
       {"[" + repeat_numbered(json + ",", 60) + "]", repeat_numbered(xml, 60),
        R"({"hits":{"hits":[)" + repeat_numbered(R"({{"_source":)" + json + "}},", 60) + "]}}"}) {
    REQUIRE(text.size() > io::limits::kMaxLineBytes);
    const ImportResult site = import_texts({text});
    CHECK(site.jobs.size() == 60);
    CHECK(site.sum_column("runtime_s") == 60 * 9);
  }
}

TEST_CASE("extreme numbers are rejected in job files, curves and scenarios") {
  const std::string number = GENERATE("nan", "inf", "-inf", "1e308", "1e999", "-1", "9223372036854775808");
  CAPTURE(number);
  for (const char* column : {"submit_s", "request_cpus", "request_memory_mib"})
    CHECK_THAT(
        get_run_error(kSmallPool, fmt::format("runtime_s,peak_memory_mib,{}\n1,1,{}\n", column, number)),
        Has("jobs.csv:2"));
  for (const std::string& row : {number + ",1", "1," + number}) {
    CHECK_THAT(get_run_error(kSmallPool, kOneJob + row), Has("jobs.csv:3"));
    CHECK_THAT(get_run_error(kSmallPool, "curve\na\n", "curve,t_s,rss_mib\na," + row), Has("curves.csv:2"));
  }
  for (const char* key : {"until", "seed", "replications", "policy.overcommit", "policy.reserved_memory",
                          "pool.worker.count", "pool.worker.memory", "pool.worker.start_delay"})
    CHECK_THAT(get_run_error(fmt::format("{}{}: {}\n", kSmallPool, key, number), kOneJob),
               Has("scenario.yaml:2"));
}

TEST_CASE("an import skips a job with an out-of-range value, and reports it") {
  for (const char* line : {"ResidentSetSize_RAW = 1e308", "RequestMemory = -5", "RequestCpus = 1e18",
                           "CommittedTime = 1e300", "QDate = 99999999999"}) {
    const ImportResult site = import_texts({make_job_ad(1) + make_job_ad(2, std::string(line) + "\n")});
    CAPTURE(line);
    CHECK(site.jobs.size() == 1);
    CHECK_THAT(site.err, Has("input0:16") && Has("left out"));
  }
}

}  // namespace
}  // namespace headroom::test
