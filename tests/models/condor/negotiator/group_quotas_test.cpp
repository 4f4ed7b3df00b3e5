#include "models/condor/negotiator/group_quotas.h"

#include "tests/support/catch.h"

namespace headroom::test {

using Weights = std::vector<double>;

TEST_CASE("dynamic quotas divide the weight that static quotas leave") {
  const condor::NegotiatorPolicy policy{
      .groups = {{"<none>"}, {"a", 0, 40}, {"b", 0, 0.5, true}, {"b.x", 2, 0.25, true}}};
  const Weights subtree_quotas = condor::compute_subtree_quotas(policy, 100);
  CHECK(subtree_quotas == Weights{100, 40, 30, 7.5});
  CHECK(condor::compute_own_quotas(policy.groups, subtree_quotas) == Weights{30, 40, 22.5, 7.5});
}

TEST_CASE("quotas that exceed the pool are scaled down unless they are static and may oversubscribe") {
  condor::NegotiatorPolicy policy{.groups = {{"<none>"}, {"a", 0, 80}, {"b", 0, 120}}};
  CHECK(condor::compute_subtree_quotas(policy, 100) == Weights{100, 80, 120});
  policy.allows_oversubscription = false;
  CHECK(condor::compute_subtree_quotas(policy, 100) == Weights{100, 40, 60});
  policy.groups = {{"<none>"}, {"a", 0, 0.9, true}, {"b", 0, 0.6, true}};
  CHECK_THAT(condor::compute_subtree_quotas(policy, 100), Catch::Approx(Weights{100, 60, 40}));
}

TEST_CASE("surplus is distributed in proportion to quotas among the groups that accept it") {
  std::vector<condor::AccountingGroup> groups = {{"<none>"}, {"a"}, {"b"}, {"c"}};
  const Weights quotas = {0, 10, 30, 60};
  // c uses 20 of its 60, and a and b divide the other 40 in the ratio 1:3.
  CHECK_THAT(condor::allocate_quotas(groups, quotas, Weights{0, 100, 100, 20}),
             Catch::Approx(Weights{0, 20, 60, 20}));
  CHECK_THAT(condor::allocate_quotas(groups, quotas, Weights{0, 12, 100, 20}),
             Catch::Approx(Weights{0, 12, 68, 20}));
  groups[1].accepts_surplus = false;
  CHECK_THAT(condor::allocate_quotas(groups, quotas, Weights{0, 100, 100, 20}),
             Catch::Approx(Weights{0, 10, 70, 20}));
}

TEST_CASE("surplus goes to siblings before it leaves their subtree") {
  const std::vector<condor::AccountingGroup> groups = {{"<none>"}, {"p"}, {"p.x", 1}, {"p.y", 1}, {"q"}};
  const Weights quotas = {0, 0, 20, 20, 60};
  CHECK_THAT(condor::allocate_quotas(groups, quotas, Weights{0, 0, 5, 100, 100}),
             Catch::Approx(Weights{0, 0, 5, 35, 60}));
  CHECK_THAT(condor::allocate_quotas(groups, quotas, Weights{0, 0, 5, 25, 100}),
             Catch::Approx(Weights{0, 0, 5, 25, 70}));
}

}  // namespace headroom::test
