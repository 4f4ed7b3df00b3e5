#pragma once

#include <span>
#include <vector>

#include "models/condor/config/central_config.h"

namespace headroom::condor {

// For each group, the weight to which it and its descendants are entitled.
std::vector<double> compute_subtree_quotas(const NegotiatorPolicy& policy, double pool_weight);

// For each group, the quota of its own submitters: its subtree's quota minus its children's.
std::vector<double> compute_own_quotas(std::span<const AccountingGroup> groups,
                                       const std::vector<double>& subtree_quotas);

// For each group, the weight that its own submitters may use. A group gets its quota, up to its demand. Its
// surplus goes first to its own subtree and then upwards, to groups that accept surplus, in proportion to
// their quotas.
std::vector<double> allocate_quotas(std::span<const AccountingGroup> groups, std::span<const double> quotas,
                                    std::span<const double> demands);

}  // namespace headroom::condor
