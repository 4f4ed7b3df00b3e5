#include "models/condor/state/sampler.h"

#include "tests/support/catch.h"

namespace headroom::test {
namespace {

using namespace std::chrono_literals;

// Reports are at 8, 308, 608 and 908 s. The spike from 100 to 110 s lies between two of them.
struct SamplerFixture {
  explicit SamplerFixture(condor::Cgroups cgroups = condor::Cgroups::kV2,
                          sim::Duration snapshot_interval = 5s)
      : policy{.cgroups = cgroups,
               .first_report = 8s,
               .report_interval = 300s,
               .snapshot_interval = snapshot_interval} {
    process.start(curve, {1000s, 900}, 1, {}, {});
    sampler.start(process, policy, sim::Kib::unlimited());
  }

  // ResidentSetSize and ImageSize in KiB, or zeros before the first report.
  std::pair<int64_t, int64_t> get_report_at(sim::Time time) {
    sampler.sample_through(time);
    const condor::MemoryUsageSample sample = sampler.get_last_report().value_or(condor::MemoryUsageSample{});
    return {sample.resident.count, sample.image.count};
  }

  const workload::Curve curve{
      {{0s, 100s, 110s, 303s, 400s, 700s, 1000s}, {100, 900, 200, 300, 500, 150, 150}}};
  const condor::StarterPolicy policy;
  condor::JobProcess process;
  condor::Sampler sampler;
};
using Report = std::pair<int64_t, int64_t>;

}  // namespace

TEST_CASE("ResidentSetSize is the maximum over reports and ImageSize over snapshots") {
  SamplerFixture fixture;
  CHECK(fixture.get_report_at(7999ms) == Report{0, 0});
  CHECK(fixture.get_report_at(8s) == Report{100, 100});
  CHECK(fixture.get_report_at(307s) == Report{100, 100});
  CHECK(fixture.get_report_at(308s) == Report{300, 900});
  CHECK(fixture.get_report_at(908s) == Report{500, 900});
  CHECK(SamplerFixture().get_report_at(908s) == Report{500, 900});
}

TEST_CASE("without cgroups a report carries the last process snapshot") {
  // Snapshots at 90 and 120 s miss the spike, and the one at 300 s precedes the step at 303 s.
  CHECK(SamplerFixture(condor::Cgroups::kNone, 30s).get_report_at(308s) == Report{200, 200});
}

TEST_CASE("reports exclude swapped memory from the time when it is swapped") {
  SamplerFixture fixture;
  fixture.sampler.set_non_resident({150}, 400s);
  CHECK(fixture.sampler.get_last_report().value_or(condor::MemoryUsageSample{}).resident.count == 300);
  CHECK(fixture.get_report_at(608s) == Report{500 - 150, 900});
}

TEST_CASE("the range of a metric covers every report in the interval") {
  SamplerFixture fixture;
  const auto get_range = [&](sim::Time from, sim::Time to) {
    const auto range =
        fixture.sampler.get_range(&condor::MemoryUsageSample::resident, condor::TimeInterval::over(from, to));
    return range ? std::vector<int64_t>{range->low.count, range->high.count, range->may_be_missing}
                 : std::vector<int64_t>{};
  };
  CHECK(get_range(0s, 7s).empty());
  CHECK(get_range(0s, 307s) == std::vector<int64_t>{0, 100, true});
  fixture.sampler.sample_through(308s);
  CHECK(get_range(309s, 607s) == std::vector<int64_t>{300, 300, false});
  CHECK(get_range(309s, 608s) == std::vector<int64_t>{300, 500, false});
}

}  // namespace headroom::test
