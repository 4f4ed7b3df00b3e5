#include "tests/support/catch.h"
#include "tests/support/synthetic_site.h"

namespace headroom::test {
namespace {

// A job with a ResidentSetSize_RAW of 1,000 MiB in a slot of 2,048.
std::string make_sampled_ad(int cluster, const std::string& version, int image_mib,
                            const std::string& extra = "") {
  return make_job_ad(cluster,
                     fmt::format("CondorVersion = \"$CondorVersion: {} $\"\nMemoryProvisioned = 2048\n"
                                 "ImageSize_RAW = {}\n{}",
                                 version, image_mib * 1024, extra));
}

double import_peak_mib(const std::vector<std::string>& texts) {
  return import_texts(texts).get_job("1.0")["peak_memory_mib"];
}

TEST_CASE("ImageSize is the peak where the release polls the cgroup") {
  const Row job = import_texts({make_sampled_ad(1, "25.0.4", 1700)}).get_job("1.0");
  CHECK(job["peak_memory_mib"] == 1700);
  CHECK(job["sustained_memory_mib"] == 1000);
  CHECK(job["sample_interval_s"] == 5);
}

TEST_CASE("ImageSize is not the peak where it may be virtual size or include the page cache") {
  CHECK(import_peak_mib({make_sampled_ad(1, "25.0.4", 1700), "BASE_CGROUP =\n"}) == 1000);
  CHECK(import_peak_mib({make_sampled_ad(1, "25.0.4", 9000)}) == 1000);
  CHECK(import_peak_mib({make_sampled_ad(1, "23.0.2", 1700)}) == 1000);
  CHECK(import_peak_mib({make_sampled_ad(1, "9.0.17", 1700)}) == 1000);
  // The second job's ImageSize equals its resident size, which shows cgroups.
  CHECK(import_peak_mib({make_sampled_ad(1, "9.0.17", 1700) + make_sampled_ad(2, "9.0.17", 1000)}) == 1700);
}

TEST_CASE("a job that completed under a hard limit has no peak above it") {
  CHECK(import_peak_mib({make_sampled_ad(1, "25.0.4", 2197) + make_sampled_ad(2, "25.0.4", 1000)}) == 2048);
  // The schedd rounds 2,048 MiB up to 2,250,000 KiB.
  const std::string rounded =
      make_sampled_ad(1, "25.0.4", 0, "ResidentSetSize_RAW = 0\nResidentSetSize = 2250000\n");
  CHECK(import_peak_mib({rounded}) == 2048);
  CHECK(import_peak_mib({rounded, "CGROUP_MEMORY_LIMIT_POLICY = none\n"}) > 2197);
}

TEST_CASE("a victim of a full node is not a job over its limit") {
  const std::string on_node = "LastRemoteHost = \"slot1_1@w1\"\n";
  const std::string history =
      make_sampled_ad(1, "25.0.4", 1000,
                      on_node +
                          "JobStatus = 5\nHoldReasonCode = 34\nHoldReasonSubCode = 102\n"
                          "HoldReason = \"Job has gone over cgroup memory limit of 2048 megabytes.\"\n") +
      make_sampled_ad(2, "25.0.4", 1000, on_node);
  CHECK(import_peak_mib({history, SyntheticSite{.detected_mib = 2100}.format_status()}) == 1000);
  CHECK(import_peak_mib({history, SyntheticSite{.detected_mib = 8000}.format_status()}) == 2049);
}

TEST_CASE("a job that took the default counts as above its request") {
  const Sandbox sandbox;
  const ImportResult site = SyntheticSite{.job_count = 20,
                                          .request_mib = 2000,
                                          .peak_mib = 2600,
                                          .config = "JOB_DEFAULT_REQUESTMEMORY = 2000\n"}
                                .import_files(sandbox);
  CHECK_THAT(site.out, Catch::Matches(R"([\s\S]*130% +20\n[\s\S]*)"));
}

}  // namespace
}  // namespace headroom::test
