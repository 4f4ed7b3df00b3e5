#pragma once

#include <string>

#include "models/classad/ad.h"

namespace headroom::condor {

// The accountant's values for one submitter.
struct SubmitterStatistics {
  double priority, usage;
  const std::string* group_name;
  double group_usage, group_quota;
};

// A claimed slot's ad, with the attributes that the negotiator adds for the claim's remote owner and for the
// submitter of the candidate job. Those of a null argument are unknown.
class NegotiatedAd final : public classad::Ad {
 public:
  NegotiatedAd(const classad::Ad& slot, const SubmitterStatistics* remote_owner,
               const SubmitterStatistics* submitter)
      : slot_(slot), remote_owner_(remote_owner), submitter_(submitter) {}

  classad::Value find(classad::Name name) const override;
  uint64_t get_identity() const override { return slot_.get_identity(); }

 private:
  const classad::Ad& slot_;
  const SubmitterStatistics *remote_owner_, *submitter_;
};

}  // namespace headroom::condor
