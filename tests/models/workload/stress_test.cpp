#include "models/workload/stress.h"

#include "tests/support/catch.h"

namespace headroom::workload {
namespace {

using namespace std::chrono_literals;

TEST_CASE("an unfavourable peak grows by one sample interval, but not past the request") {
  Catalog catalog;
  catalog.recorded = {{.sample_interval_s = 300}};
  std::vector<Job> jobs = {{.runtime = 1200s, .peak_kib = 1000 * 1024},
                           {.runtime = 1200s, .peak_kib = 1000 * 1024, .request_mib = 1100},
                           {.runtime = 1200s, .peak_kib = 1000 * 1024, .curve = 1}};
  assign_unfavourable_curves(jobs, catalog);
  CHECK(jobs[0].peak_kib == 1250 * 1024);
  CHECK(jobs[0].curve == kFlatCurve);
  CHECK(jobs[1].peak_kib == 1100 * 1024);
  CHECK(jobs[2].peak_kib == 1000 * 1024);
}

TEST_CASE("an unfavourable curve exceeds the sustained usage for one report interval") {
  Catalog catalog;
  catalog.recorded = {{.sustained_mib = 500}};
  std::vector<Job> jobs = {{.runtime = 1200s, .peak_kib = 1000 * 1024}};
  assign_unfavourable_curves(jobs, catalog);
  const Curve& curve = catalog.curves[jobs[0].curve];
  CHECK(curve.get_total_area() / curve.get_length_ms() / curve.get_peak().to_double() ==
        Approx(0.75 * 0.5 + 0.25));
}

TEST_CASE("drift scales every peak, and replaces a fraction of the jobs with leaks") {
  Catalog catalog;
  std::vector<Job> jobs;
  for (uint32_t row = 0; row < 1000; ++row) jobs.push_back({.runtime = 60s, .peak_kib = 1000, .row = row});
  apply_drift(jobs, {1.5, 0.1, 9000}, catalog, {});
  const auto leak_count = std::ranges::count(jobs, 9000U, &Job::peak_kib);
  CHECK(leak_count == Approx(100).margin(30));  // Three standard deviations.
  CHECK(std::ranges::count(jobs, 1500U, &Job::peak_kib) == 1000 - leak_count);
}

}  // namespace
}  // namespace headroom::workload
