#include "models/condor/negotiator/group_quotas.h"

#include <algorithm>

namespace headroom::condor {
namespace {

constexpr double kQuotaEpsilon = 1e-6;

class QuotaAllocator {
 public:
  QuotaAllocator(std::span<const AccountingGroup> groups, std::span<const double> quotas,
                 std::span<const double> demands)
      : allocations(groups.size()),
        groups_(groups),
        quotas_(quotas),
        demands_(demands),
        children_(groups.size()),
        subtree_quotas_(quotas.begin(), quotas.end()) {
    for (size_t group = groups.size(); group-- > 1;) {
      children_[groups[group].parent].push_back(group);
      subtree_quotas_[groups[group].parent] += subtree_quotas_[group];
    }
  }

  // Returns the surplus that the subtree cannot use.
  double allocate_subtree(size_t group) {
    allocations[group] = std::min(quotas_[group], demands_[group]);
    double surplus = quotas_[group] - allocations[group];
    for (const size_t child : children_[group]) surplus += allocate_subtree(child);
    return distribute_surplus(group, surplus);
  }

  std::vector<double> allocations;

 private:
  double get_unmet_demand(size_t group) const {
    double total = demands_[group] - allocations[group];
    for (const size_t child : children_[group])
      total += groups_[child].accepts_surplus ? get_unmet_demand(child) : 0;
    return total;
  }

  // Distributes among the group's own submitters and its children. Returns the remaining surplus.
  double distribute_surplus(size_t group, double surplus) {
    while (surplus > kQuotaEpsilon && get_unmet_demand(group) > kQuotaEpsilon) {
      std::vector<std::pair<size_t, double>> recipients;
      if (demands_[group] > allocations[group]) recipients.emplace_back(group, quotas_[group]);
      for (const size_t child : children_[group])
        if (groups_[child].accepts_surplus && get_unmet_demand(child) > 0)
          recipients.emplace_back(child, subtree_quotas_[child]);
      double total_quota = 0;
      for (const auto& recipient : recipients) total_quota += recipient.second;
      const double offered = surplus;
      for (const auto& [recipient, quota] : recipients) {
        const double part =
            offered * (total_quota > 0 ? quota / total_quota : 1.0 / static_cast<double>(recipients.size()));
        const double accepted = recipient == group ? std::min(part, demands_[group] - allocations[group])
                                                   : part - distribute_surplus(recipient, part);
        if (recipient == group) allocations[group] += accepted;
        surplus -= accepted;
      }
      if (offered - surplus < kQuotaEpsilon) break;
    }
    return surplus;
  }

  std::span<const AccountingGroup> groups_;
  std::span<const double> quotas_, demands_;
  std::vector<std::vector<size_t>> children_;
  std::vector<double> subtree_quotas_;
};

}  // namespace

std::vector<double> compute_subtree_quotas(const NegotiatorPolicy& policy, double pool_weight) {
  const std::vector<AccountingGroup>& groups = policy.groups;
  std::vector<double> static_sums(groups.size()), dynamic_sums(groups.size()), subtree_quotas(groups.size());
  for (size_t group = 1; group < groups.size(); ++group)
    (groups[group].is_quota_dynamic ? dynamic_sums : static_sums)[groups[group].parent] +=
        groups[group].quota;
  subtree_quotas[0] = pool_weight;
  for (size_t group = 1; group < groups.size(); ++group) {
    const size_t parent = groups[group].parent;
    // Static quotas are subtracted first; dynamic quotas divide the remainder.
    if (groups[group].is_quota_dynamic) {
      subtree_quotas[group] = groups[group].quota / std::max(1.0, dynamic_sums[parent]) *
                              std::max(0.0, subtree_quotas[parent] - static_sums[parent]);
    } else {
      const bool is_scaled = !policy.allows_oversubscription && static_sums[parent] > subtree_quotas[parent];
      subtree_quotas[group] =
          groups[group].quota * (is_scaled ? subtree_quotas[parent] / static_sums[parent] : 1);
    }
  }
  return subtree_quotas;
}

std::vector<double> compute_own_quotas(std::span<const AccountingGroup> groups,
                                       const std::vector<double>& subtree_quotas) {
  std::vector<double> own_quotas = subtree_quotas;
  for (size_t group = 1; group < groups.size(); ++group)
    own_quotas[groups[group].parent] =
        std::max(0.0, own_quotas[groups[group].parent] - subtree_quotas[group]);
  return own_quotas;
}

std::vector<double> allocate_quotas(std::span<const AccountingGroup> groups, std::span<const double> quotas,
                                    std::span<const double> demands) {
  QuotaAllocator allocator(groups, quotas, demands);
  allocator.allocate_subtree(0);
  return std::move(allocator.allocations);
}

}  // namespace headroom::condor
