#pragma once

#include "models/condor/ads/ad_evaluator.h"
#include "models/condor/ads/attribute_names.h"

namespace headroom::condor {

// A job's ad in the schedd or, while the job runs, in its shadow and startd.
class JobAd final : public classad::Ad {
 public:
  JobAd(AdEvaluator& evaluator, const QueuedJob& job, const TimeInterval& interval)
      : evaluator_(evaluator), job_(job), interval_(interval) {}
  JobAd(AdEvaluator& evaluator, const QueuedJob& job)
      : JobAd(evaluator, job, evaluator.get_current_instant()) {}

  classad::Value find(classad::Name name) const override;
  uint64_t get_identity() const override { return job_.workload_index + 1; }

  // Looks only at edits, submit commands, workload columns and site defaults. Faster than find().
  [[gnu::always_inline]] classad::Value find_declared(classad::Name name) const {
    return get_declared_names().may_contain(name) ? find_explicit_or_default(name)
                                                  : classad::Value::make_absent();
  }
  template <size_t kCount>
  bool declares_any(const classad::Name (&names)[kCount]) const {
    const classad::NameFilter filter = get_declared_names();
#pragma GCC unroll 8
    for (const classad::Name name : names)
      if (filter.may_contain(name) && !find_explicit_or_default(name).is(classad::Type::kAbsent)) return true;
    return false;
  }
  classad::Value find_request_memory() const;
  classad::Value find_request_cpus() const;

  // Whether new jobs with the same owner, submit commands and requests may differ in the attribute.
  bool varies_per_job(classad::Name name) const;

 private:
  classad::NameFilter get_declared_names() const {
    return job_.attributes->get_names() | evaluator_.common_job_attributes;
  }
  classad::Value find_explicit_or_default(classad::Name name) const;
  classad::Value find_explicit(classad::Name name) const;
  classad::Value find_managed(classad::Name name) const;
  classad::Value find_exit_attribute(classad::Name name) const;
  classad::Value find_standard(classad::Name name) const;
  classad::Value get_reported_usage(Kib MemoryUsageSample::* metric, bool is_raw) const;
  classad::Value get_memory_usage() const;
  classad::Value get_holds_by_reason() const;
  bool is_running() const { return job_.status == JobStatus::kRunning; }

  AdEvaluator& evaluator_;
  const QueuedJob& job_;
  TimeInterval interval_;
};

// The value of HoldReason. Absent if `hold` has none.
classad::Value format_hold_reason(AdEvaluator& evaluator, const Hold& hold);

}  // namespace headroom::condor
