#include "models/condor/schedd/idle_job_index.h"

#include "tests/support/catch.h"

namespace headroom::test {

TEST_CASE("IdleJobIndex tracks the minimum request of each CPU count and detects a stale entry") {
  using condor::Resources;
  sim::ObjectPool<condor::QueuedJob> jobs;
  condor::Submitter submitter;
  condor::IdleJobIndex index;
  const auto insert_job = [&](Resources request, uint32_t autocluster_id) {
    condor::QueuedJob& job = jobs.acquire();
    job.workload_index = job.id;
    job.submitter = &submitter;
    job.request = request;
    return index.insert(job, autocluster_id, [] { return condor::AutoCluster{{4000}, {}}; });
  };
  const auto list_min_requests = [&](sim::Time advertised_before) {
    std::vector<Resources> requests;
    index.list_min_requests(advertised_before, requests);
    return requests;
  };
  CHECK(insert_job({1, {3000}}, 0));
  CHECK(insert_job({1, {1000}}, 7));
  CHECK(insert_job({8, {2000}}, 0));
  CHECK_FALSE(insert_job({8, {4001}}, 0));
  CHECK(list_min_requests(sim::kNever) == std::vector<Resources>{{1, {1000}}, {8, {2000}}});
  CHECK(list_min_requests(submitter.advertise_time).empty());
  CHECK(index.erase(jobs[1], jobs));
  CHECK(list_min_requests(sim::kNever) == std::vector<Resources>{{1, {3000}}, {8, {2000}}});
  CHECK(submitter.idle->core_count == 1 + 8);

  CHECK_NOTHROW(index.check_invariants(jobs));
  jobs[0].request.cpus = 2;
  CHECK_THROWS_WITH(index.check_invariants(jobs), Has("core_count"));
}

}  // namespace headroom::test
