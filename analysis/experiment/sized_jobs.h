#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "io/scenario/scenario.h"
#include "io/workload/ladder_policy.h"
#include "io/workload/requests_file.h"

namespace headroom::analysis {

// Applies each scenario's `requests` file to its jobs, and reads each file once. Thread-safe.
class SizedJobs {
 public:
  // Returns warnings. Throws InputError if the file lists none of the catalog's jobs.
  std::vector<std::string> check_requests(const io::Scenario& scenario, const workload::Catalog& catalog);

  // A copy of `jobs` in which each listed job has its ladder's submit commands. This object must outlive it.
  std::shared_ptr<const workload::Workload> apply_requests(const io::Scenario& scenario,
                                                           const condor::Pool& pool,
                                                           const workload::Workload& jobs);

 private:
  struct RequestsFile {
    std::optional<uint32_t> find_ladder(std::string_view job_id) const;

    std::vector<io::RetrySchedule> ladders;  // Distinct.
    absl::flat_hash_map<std::string, uint32_t> ladder_by_job;
    // One for each of `ladders`.
    std::map<std::pair<io::RetrySchedulePolicy, classad::Dialect>, std::vector<workload::Submission>>
        submissions;
  };

  RequestsFile& load_file(const io::Scenario& scenario);
  const std::vector<workload::Submission>& compile_ladders(RequestsFile& file, const condor::Pool& pool);

  std::mutex mutex_;
  classad::Arena arena_;
  std::map<std::filesystem::path, RequestsFile> files_;
};

}  // namespace headroom::analysis
