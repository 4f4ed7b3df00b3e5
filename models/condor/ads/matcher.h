#pragma once

#include "models/classad/references.h"
#include "models/condor/ads/dynamic_slot_sizer.h"

namespace headroom::condor {

// Evaluates START and Requirements for a job and a slot. CPUs and memory are compared by the indexes.
class Matcher {
 public:
  Matcher(AdEvaluator& evaluator, DynamicSlotSizer& sizer);

  // Jobs with the same id match the same slots. Zero means that no job attribute affects matching.
  uint32_t get_autocluster_id(const QueuedJob& job);

  bool is_match(const QueuedJob& job, const SlotAd& slot);

  // The same for an unclaimed slot. Caches a rejection for as long as it provably holds.
  bool is_match(const QueuedJob& job, Slot& slot);

  bool may_ever_match(const QueuedJob& job, const SlotAd& partial_slot);

  // The maximum memory of the slots that may ever match the job's autocluster.
  Mib find_max_slot_memory(const QueuedJob& job);

  // Whether the clock alone can turn a rejection into a match.
  bool depends_on_time() const { return depends_on_time_; }

 private:
  bool may_match_dynamic_slot(const QueuedJob& job, const SlotAd& parent, Expr start,
                              const TimeInterval& interval);
  bool may_match(const QueuedJob& job, const SlotAd& slot, Expr start, const TimeInterval& interval);
  Expr get_start_expression(const Slot& slot) const;
  const classad::References& get_references(Expr expr);
  void update_time_dependence(const classad::References& references);

  AdEvaluator& evaluator_;
  DynamicSlotSizer& sizer_;
  std::vector<classad::Name> significant_attributes_;  // The job attributes that the pool's expressions read.
  bool has_opaque_references_ = false;
  bool has_added_requirements_ = false;
  bool depends_on_time_ = false;
  absl::flat_hash_map<Expr, classad::References> references_;
  absl::flat_hash_map<std::vector<classad::Value>, uint32_t> autocluster_ids_;

  // Scratch buffers of get_autocluster_id().
  std::vector<classad::Name> names_;
  std::vector<classad::Value> signature_;
};

}  // namespace headroom::condor
