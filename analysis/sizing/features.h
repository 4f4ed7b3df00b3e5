#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "models/condor/config/releases.h"
#include "models/workload/workload.h"

namespace headroom::analysis {

// Indexes into a workload's jobs, in ascending order.
using JobList = std::vector<uint32_t>;

// An attribute that is known when a job is submitted, with its value for every job.
struct Feature {
  static constexpr uint32_t kMissing = UINT32_MAX;

  std::string name;                    // As in the job file and in --by.
  std::string attribute = name;        // The job attribute that a transform tests.
  std::string derivation{};            // The expression for `attribute`, if real job ads lack it.
  bool is_custom = false;              // HTCondor does not set it, so the submitter must.
  std::vector<uint32_t> categories{};  // Empty if nearly every job has a distinct value.
  std::vector<std::string> labels{};   // Each category as a ClassAd expression.
  std::vector<double> numbers{};       // Empty unless it is numeric; NaN where missing.
};

struct Features {
  std::vector<Feature> predictors;   // The sizing tree may split on these.
  std::vector<std::string> ignored;  // Their names suggest that they are measured while the job runs.
  std::vector<Feature> identities;   // The owner and the program, with categories.
  std::vector<Feature> requests;     // RequestCpus and RequestMemory, with numbers.
};

// `first_requests_mib` has each job's RequestMemory after the site's defaults and transforms.
// The predictors are `predictor_names` or, if that is empty, all attributes that do not look like outcomes.
Features extract_features(const workload::Workload& workload, std::span<const int32_t> first_requests_mib,
                          std::span<const std::string> predictor_names, const condor::Release& release);

// The jobs for which the ClassAd `expression` of --learn-from is true; all jobs if it is empty.
JobList select_jobs(const workload::Workload& workload, const std::string& expression);

// Whether the `Task` column is the base name of the `Cmd` column, and so absent from real job ads.
bool is_task_derived(const workload::Catalog& catalog);

}  // namespace headroom::analysis
