#pragma once

#include "models/condor/ads/job_ad.h"

namespace headroom::condor {

// The ad of a static or partitionable slot, or of a claim's dynamic slot.
class SlotAd final : public classad::Ad {
 public:
  // Selects what a partial ad defines; the rest is unknown. A proof about a partial ad holds at any time for
  // every slot that agrees with it.
  struct Partial {
    bool is_node_known = false;
    bool is_free_size_known = false;
    bool is_claimed = false;  // Represents any claim on the slot, instead of the unclaimed slot.
  };

  SlotAd(AdEvaluator& evaluator, const Slot& slot, const TimeInterval& interval)
      : evaluator_(evaluator), slot_(slot), claim_(slot.static_claim), interval_(interval) {}
  SlotAd(AdEvaluator& evaluator, const Claim& claim, const TimeInterval& interval)
      : evaluator_(evaluator), slot_(*claim.slot), claim_(&claim), interval_(interval) {}
  SlotAd(AdEvaluator& evaluator, const Slot& slot)
      : SlotAd(evaluator, slot, evaluator.get_current_instant()) {}
  SlotAd(AdEvaluator& evaluator, const Claim& claim)
      : SlotAd(evaluator, claim, evaluator.get_current_instant()) {}
  SlotAd(AdEvaluator& evaluator, const Slot& slot, Partial partial)
      : evaluator_(evaluator),
        slot_(slot),
        claim_(nullptr),
        interval_(evaluator.get_current_instant()),
        partial_(partial) {}

  classad::Value find(classad::Name name) const override;
  uint64_t get_identity() const override { return slot_.id + 1; }

  const Slot& get_slot() const { return slot_; }
  bool is_partitionable() const { return !claim_ && slot_.config->partitionable; }

  // The slot's RANK of `job`. A value that is not a number counts as 0.
  double evaluate_rank(const QueuedJob& job) const {
    const classad::Value rank =
        evaluator_.evaluate(slot_.config->policy->rank, *this, JobAd(evaluator_, job));
    return rank.is_number() ? rank.get_number() : 0;
  }

 private:
  classad::Value find_hardware_attribute(classad::Name name) const;
  classad::Value find_state_attribute(classad::Name name) const;
  classad::Value find_job_attribute(classad::Name name) const;
  classad::Value find_for_any_claim(classad::Name name) const;
  bool is_copied_from_job(classad::Name name) const;
  classad::Value get_polled_image_size() const;
  classad::Value get_resource(int64_t claimed, int64_t free, int64_t total) const;
  std::string_view get_state_name() const;
  std::string_view get_activity_name() const;
  bool is_dynamic() const { return claim_ && slot_.config->partitionable; }

  AdEvaluator& evaluator_;
  const Slot& slot_;
  const Claim* claim_;
  TimeInterval interval_;
  std::optional<Partial> partial_;
};

// Evaluates a startd expression with the claimed slot as MY and its job as TARGET.
inline classad::Value evaluate_for_claim(AdEvaluator& evaluator, Expr expr, const Claim& claim) {
  return evaluator.evaluate(expr, SlotAd(evaluator, claim), JobAd(evaluator, *claim.job));
}

// TotalJobRunTime: the seconds for which the claim's job has run, excluding suspensions.
classad::Value get_job_run_time(const Claim& claim, const TimeInterval& interval);

// Whether SLOT_WEIGHT is `Cpus`, the default.
bool is_weighted_by_cpus(const SlotConfig& config);

// Converts the value of SLOT_WEIGHT. The result is a multiple of 1/1024, so that sums of weights are exact.
double to_slot_weight(classad::Value value);
inline double clamp_slot_weight(double weight) { return weight >= 0 ? std::min(weight, 1e9) : 1; }

}  // namespace headroom::condor
