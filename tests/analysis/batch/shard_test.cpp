#include "tests/analysis/batch/site.h"

namespace headroom::test {
namespace {

namespace fs = std::filesystem;

// Runs the shards in reverse order, and returns their directories.
Arguments run_shards(const SweepSandbox& site, int count, const Arguments& options = {}) {
  Arguments directories;
  for (int shard = count; shard > 0; --shard) {
    const std::string directory = fmt::format("parts/{}", shard);
    require_success(site.make_run_arguments(directory) +
                    Arguments{"--shard", fmt::format("{}/{}", shard, count)} + options);
    directories.push_back(site.get_path(directory));
  }
  return directories;
}

std::string get_comparison_text(const Output& output) {
  return output.out.substr(0, output.out.rfind("Results are in"));
}

TEST_CASE("Merged shards equal one run, even after the inputs are deleted") {
  const SweepSandbox site;
  const auto [count, options] = GENERATE(table<int, Arguments>({
      {1, {}},
      {5, {"--attempts", "--breakdown", "--set", "seed=7"}},
      {15, {"--attempts", "--anonymize"}},
      {3, {"--attempts", "--no-report", "--set", "precision=20%", "--set", "max_replications=14"}},
      {2, {"--set", "precision=0.001%", "--set", "max_replications=12"}},
  }));
  const Output unsharded = require_success(site.make_run_arguments("whole") + options);
  const Arguments directories = run_shards(site, count, options);
  fs::remove_all(site.get_path("site"));
  fs::remove_all(site.get_path("other"));

  const Output merged = require_success(Arguments{"merge", "-o", site.get_path("merged")} + directories);
  check_same_files(site.read_directory("merged"), site.read_directory("whole"));
  CHECK(get_comparison_text(merged) == get_comparison_text(unsharded));
  CHECK(merged.err == unsharded.err);

  fs::rename(site.get_path("parts"), site.get_path("carried"));
  require_success({"merge", site.get_path("carried"), "-o", site.get_path("again")});
  check_same_files(site.read_directory("again"), site.read_directory("whole"));
}

TEST_CASE("A shard's summary.csv has only its own runs") {
  const SweepSandbox site;
  run_shards(site, 5);
  // With 12 runs assigned round-robin to 5 shards, the first two shards have three.
  CHECK(read_rows(site.get_path("parts/2/summary.csv"), "variant").size() == 3);
  CHECK(read_rows(site.get_path("parts/3/summary.csv"), "variant").size() == 2);
}

TEST_CASE("Shards may be run from copies of the inputs at other paths") {
  const SweepSandbox site, other_site;
  require_success(site.make_run_arguments("whole"));
  require_success(site.make_run_arguments("one") + Arguments{"--shard", "1/2"});
  require_success(other_site.make_run_arguments("two") + Arguments{"--shard", "2/2"});
  require_success({"merge", other_site.get_path("two"), site.get_path("one"), "-o", site.get_path("merged")});
  check_same_files(site.read_directory("merged"), site.read_directory("whole"));
}

TEST_CASE("Merge rejects shards that do not form one sweep") {
  const SweepSandbox site;
  const Arguments directories = run_shards(site, 3, {"--attempts"});
  const Arguments merge = {"merge", "-o", site.get_path("merged")};
  const auto check_second_rejected = [&](const Arguments& options, const std::string& expected_message) {
    require_success(site.make_run_arguments("parts/2") + options);
    check_rejected(merge + directories, expected_message);
  };
  const Arguments second = {"--shard", "2/3", "--attempts"};

  SECTION("missing") {
    check_rejected(merge + Arguments{directories[1]}, "missing shard(s) 1/3, 3/3");
    fs::remove_all(directories[1]);
    check_rejected(merge + directories, "missing shard(s) 2/3");
  }
  SECTION("twice") { check_rejected(merge + directories + Arguments{directories[0]}, "both shard 3/3"); }
  SECTION("another count") { check_second_rejected({"--shard", "2/4", "--attempts"}, "2/4"); }
  SECTION("another --set") { check_second_rejected(second + Arguments{"--set", "seed=2"}, "seed=2"); }
  SECTION("no attempts") { check_second_rejected({"--shard", "2/3"}, "--attempts"); }
  SECTION("another scenario") {
    site.append_file("site/site.yaml", "seed: 2\n");
    check_second_rejected(second, "scenarios are different");
  }
  SECTION("another include") {
    site.append_file("other/more.config", "NEGOTIATOR_INTERVAL = 31\n");
    check_second_rejected(second, "input files");
  }
  SECTION("another build") {
    // The test executable has a different build ID from HEADROOM_PROGRAM.
    REQUIRE(std::system(fmt::format("'{}' run '{}' --shard 2/3 --attempts -o '{}' >/dev/null 2>&1",
                                    HEADROOM_PROGRAM, site.get_path("site/site.yaml"), directories[1])
                            .c_str()) == 0);
    check_rejected(merge + directories, "different builds");
  }
  SECTION("any truncated file") {
    for (const auto& [name, text] : site.read_directory("parts/1")) {
      if (text.empty() || name == ".headroom-files") continue;
      site.write_file("parts/1/" + name, text.substr(0, text.size() / 2));
      check_rejected(merge + directories, "truncated");
      site.write_file("parts/1/" + name, text);
    }
  }
  SECTION("not a shard") {
    check_rejected(merge + directories + Arguments{site.get_path("site")}, "no finished shard");
  }
  CHECK(!fs::exists(site.get_path("merged/summary.csv")));
}

TEST_CASE("Neither another shard nor a merge overwrites a shard") {
  const SweepSandbox site;
  const Arguments directories = run_shards(site, 2);
  const FileContents before = site.read_directory("parts");
  check_rejected(site.make_run_arguments("parts/1") + Arguments{"--shard", "2/2"}, "has shard 1/2");
  check_rejected(Arguments{"merge", "-o", directories[0]} + directories, "is an input");
  check_same_files(site.read_directory("parts"), before);
}

TEST_CASE("The --shard option rejects a value that is not I/N") {
  const SweepSandbox site;
  for (const char* shard : {"0/2", "3/2", "1", "1/0", "a/b", "1/2/3", "1/99999999999"})
    check_rejected(site.make_run_arguments("out") + Arguments{"--shard", shard}, "I/N");
}

TEST_CASE("An HTCondor DAG's jobs give the results of one run") {
  const std::string script = get_source_path("tests/analysis/batch/dag_test.sh");
  CHECK(std::system(fmt::format("bash '{}' '{}'", script, HEADROOM_PROGRAM).c_str()) == 0);
}

TEST_CASE("Submit keeps job files that were edited") {
  const SweepSandbox site;
  const Arguments submit = {"submit",
                            site.get_path("site/site.yaml"),
                            "--to",
                            "slurm",
                            "--shards",
                            "2",
                            "--dry-run",
                            "-o",
                            site.get_path("out")};
  require_success(submit);
  require_success(submit);
  CHECK(!fs::exists(site.get_path("out/slurm-2")));
  site.append_file("out/slurm/shard.sbatch", "# mine\n");
  require_success(submit);
  CHECK(site.read_file("out/slurm/shard.sbatch").ends_with("# mine\n"));
  CHECK(fs::exists(site.get_path("out/slurm-2/shard.sbatch")));
}

}  // namespace
}  // namespace headroom::test
