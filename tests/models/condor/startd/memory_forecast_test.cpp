#include "models/condor/startd/memory_forecast.h"

#include <deque>

#include "tests/support/catch.h"

namespace headroom::test {
namespace {

using namespace std::chrono_literals;

// A node with 3000 KiB of RAM. Each job starts at time zero with 1000 KiB, and has 2000 KiB from 3600 s.
struct ForecastFixture {
  ForecastFixture() {
    group.hardware.machine.ram = {3000};
    group.starter = {.cgroups = condor::Cgroups::kV2, .first_report = 8s, .report_interval = 300s};
    slot.node = &node;
  }

  void add_job(sim::Kib hard_limit = sim::Kib::unlimited()) {
    condor::Claim& claim = claims.emplace_back();
    claim.slot = &slot;
    claim.process.start(curve, {7200s, 2000}, 1, {}, {});
    claim.cgroup.claim = &claim;
    claim.cgroup.limits.hard = hard_limit;
    claim.cgroup.processes.emplace_back();
    condor::MemoryForecast::add_job(node, claim);
    if (hard_limit < claim.peak) node.cgroups_near_limit.push_back(&claim.cgroup);
    node.kernel.cgroups.push_back(&claim.cgroup);
    forecast.add_cgroup(node, claims.size() - 1);
  }

  sim::Time find_next_update_at(sim::Time now) {
    timers.queue.start_at(now);
    for (condor::Claim& claim : claims)
      claim.cgroup.next_step_time = claim.process.get_step_time(claim.process.get_step_at(now) + 1);
    return forecast.find_next_update(node);
  }

  const workload::Curve curve{{{0s, 3600s, 3605s, 7200s}, {1000, 2000, 1900, 1900}}};
  condor::JobBehaviour behaviour;
  condor::NodeGroup group;
  condor::Node node{0, group, 0};
  condor::Slot slot;
  std::deque<condor::Claim> claims;
  condor::Timers timers{false};
  condor::MemoryForecast forecast{behaviour, timers};
};

}  // namespace

TEST_CASE_METHOD(ForecastFixture,
                 "a node whose peaks fit needs an update only when a job reaches its limit") {
  add_job();
  CHECK(forecast.get_active_cgroups(node).empty());
  CHECK(find_next_update_at(0s) == sim::kNever);
  group.hardware.machine.ram = {4000};
  add_job({1500});
  CHECK(forecast.get_active_cgroups(node).size() == 1);
  CHECK(find_next_update_at(0s) == 3600s);
}

TEST_CASE_METHOD(ForecastFixture,
                 "a node whose peaks do not fit is updated no later than its jobs outgrow RAM") {
  add_job();
  CHECK_FALSE(forecast.is_invalid(node));
  add_job();
  CHECK(forecast.is_invalid(node));
  // The first lookahead is 1.5 x 20 min.
  CHECK(find_next_update_at(0s) == 1800s + 1ms);
  // The second, 45 min, includes the growth, so it is divided by 3.
  CHECK(find_next_update_at(1801s) == 1801s + 900s + 1ms);
  // No lookahead fits, so the next step is applied.
  CHECK(find_next_update_at(3599s) == 3600s);
  CHECK_FALSE(forecast.find_pressure_free_end(node));
}

TEST_CASE_METHOD(ForecastFixture,
                 "steps are skipped until the next report while only cold pages are swapped") {
  // The jobs use 4000 KiB, so 1000 KiB must be swapped. The next step is at 3605 s and the next report at
  // 3608 s.
  const auto [swap_kib, working_set_fraction, expected] = GENERATE(
      table<int64_t, double, sim::Time>({{1000, 0.75, 3608s}, {999, 0.75, 3605s}, {1000, 0.76, 3605s}}));
  group.hardware.machine.swap = {swap_kib};
  behaviour.working_set_fraction = working_set_fraction;
  add_job();
  add_job();
  CHECK(find_next_update_at(3601s) == expected);
}

}  // namespace headroom::test
