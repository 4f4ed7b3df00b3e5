#include "models/condor/ads/negotiated_ad.h"

namespace headroom::condor {

classad::Value NegotiatedAd::find(classad::Name name) const {
  using namespace classad::literals;
  using classad::Value;
  using Statistics = SubmitterStatistics;
  const auto get_number = [](const Statistics* statistics, double Statistics::* field) {
    return statistics ? Value::from_real(statistics->*field) : Value::make_unknown();
  };
  const auto get_group = [](const Statistics* statistics) {
    return statistics ? Value::from_string(statistics->group_name) : Value::make_unknown();
  };
  switch (name) {
    case "RemoteUserPrio"_name: return get_number(remote_owner_, &Statistics::priority);
    case "SubmitterUserPrio"_name:
    case "SubmittorPrio"_name: return get_number(submitter_, &Statistics::priority);
    case "RemoteUserResourcesInUse"_name: return get_number(remote_owner_, &Statistics::usage);
    case "SubmitterUserResourcesInUse"_name: return get_number(submitter_, &Statistics::usage);
    case "RemoteGroup"_name: return get_group(remote_owner_);
    case "SubmitterGroup"_name: return get_group(submitter_);
    case "RemoteGroupResourcesInUse"_name: return get_number(remote_owner_, &Statistics::group_usage);
    case "SubmitterGroupResourcesInUse"_name: return get_number(submitter_, &Statistics::group_usage);
    case "RemoteGroupQuota"_name: return get_number(remote_owner_, &Statistics::group_quota);
    case "SubmitterGroupQuota"_name: return get_number(submitter_, &Statistics::group_quota);
    default: return slot_.find(name);
  }
}

}  // namespace headroom::condor
