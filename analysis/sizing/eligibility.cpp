#include "analysis/sizing/eligibility.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/metrics/submitted_ad.h"
#include "io/condor/job_predicates.h"
#include "models/classad/evaluator.h"

namespace headroom::analysis {
namespace {

using namespace classad::literals;

// A job's own hold or remove policy must not react to a smaller request, or to a retry.
constexpr std::string_view kCompatiblePolicyTest =
    R"(regexp("Memory|ResidentSet|Hold|Starts|RunCount|JobStatus[^0-9]*5[ )]*[|]", )"
    R"(strcat(unparse(PeriodicHold), "|", unparse(PeriodicRemove), "|"), "i") =!= true)";

// The submitted attributes over the defaults that condor_submit adds.
class DefaultedAd final : public classad::Ad {
 public:
  DefaultedAd(const SubmittedAd& submitted, const classad::Attributes& defaults)
      : submitted_(submitted), defaults_(defaults) {}

  classad::Value find(classad::Name name) const override {
    if (const classad::Value value = submitted_.find(name); !value.is(classad::Type::kAbsent)) return value;
    return name == "ImageSize"_name ? classad::Value::from_integer(1) : defaults_.find(name);
  }

 private:
  const SubmittedAd& submitted_;
  const classad::Attributes& defaults_;
};

}  // namespace

bool has_retry_transform(const condor::ScheddPolicy& schedd) {
  const classad::Name first_request = classad::hash_name(io::kFirstRequestAttribute);
  return std::ranges::any_of(schedd.transforms, [&](const classad::Transform& transform) {
    return std::ranges::any_of(transform.steps, [&](const classad::Transform::Step& step) {
      return step.name == first_request || step.destination == first_request;
    });
  });
}

std::string format_eligibility_test(const condor::ScheddPolicy& schedd, int max_request_mib) {
  std::string is_fixed = io::format_fixed_request_test(schedd);
  if (has_retry_transform(schedd))
    is_fixed = fmt::format("(({}) || ({}))", is_fixed,
                           io::format_fixed_request_test(schedd, io::kFirstRequestAttribute));
  // A factory has JobFactoryId while it is transformed; its jobs are transformed one by one afterwards.
  return fmt::format("JobFactoryId =?= undefined && {} && {} && {} && RequestMemory <= {}",
                     io::format_ordinary_job_test(), is_fixed, kCompatiblePolicyTest, max_request_mib);
}

std::vector<bool> find_eligible_jobs(const workload::Workload& workload, const condor::ScheddPolicy& schedd,
                                     int max_request_mib) {
  classad::Evaluator evaluator;
  const classad::Expr test = evaluator.compile(format_eligibility_test(schedd, max_request_mib));
  std::vector<bool> is_eligible;
  is_eligible.reserve(workload.jobs.size());
  for (const workload::Job& job : workload.jobs) {
    const SubmittedAd submitted(*workload.catalog, job);
    is_eligible.push_back(evaluator.evaluates_to_true(test, {DefaultedAd(submitted, schedd.job_defaults)}));
  }
  return is_eligible;
}

bool has_plain_request(const workload::Catalog& catalog, const workload::Job& job) {
  const workload::Submission& submission = catalog.submissions[job.submission];
  const classad::Value request = SubmittedAd(catalog, job).find("RequestMemory"_name);
  return job.request_mib > 0 && request.to_integer() == job.request_mib && !submission.on_evict;
}

std::vector<bool> find_measured_jobs(const workload::Workload& workload, const workload::Workload& recorded) {
  const std::vector<workload::Censoring>& bounds = recorded.catalog->censoring;
  const bool has_peaks = std::ranges::any_of(recorded.jobs, &workload::Job::peak_kib);
  std::vector<bool> is_row_measured(workload.catalog->get_row_count(), has_peaks);
  for (const workload::Job& job : recorded.jobs) {
    const workload::Censoring bound = job.row < bounds.size() ? bounds[job.row] : workload::Censoring::kNone;
    if (bound == workload::Censoring::kUnmeasured ||
        (bound != workload::Censoring::kNone && job.peak_kib == 0))
      is_row_measured[job.row] = false;
  }
  std::vector<bool> is_measured;
  is_measured.reserve(workload.jobs.size());
  for (const workload::Job& job : workload.jobs) is_measured.push_back(is_row_measured[job.row]);
  return is_measured;
}

}  // namespace headroom::analysis
