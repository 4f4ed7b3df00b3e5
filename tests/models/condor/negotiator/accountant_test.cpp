#include "models/condor/negotiator/accountant.h"

#include "tests/support/catch.h"

namespace headroom::test {

TEST_CASE("a real priority halves its distance to the usage in each half-life") {
  constexpr sim::Duration kHalfLife = std::chrono::seconds(8192);
  const condor::NegotiatorPolicy policy{.half_life = kHalfLife, .groups = {{"<none>"}}};
  const std::map<std::string, double> factors;
  // The second start time puts the decay factor's restart, at 64 half-lives, inside the test.
  for (const sim::Time start : {0 * kHalfLife, 63 * kHalfLife}) {
    condor::Accountant accountant(policy, factors);
    condor::Submitter& submitter = accountant.get_submitter("a", false);
    const auto get_priority = [&](int half_lives) {
      return accountant.get_effective_priority(submitter, start + half_lives * kHalfLife);
    };
    accountant.add_usage(submitter, 10, start);
    CHECK(get_priority(0) == Approx(0.5 * 1000));
    CHECK(get_priority(1) == Approx((10 - 9.5 / 2) * 1000));
    CHECK(get_priority(2) == Approx((10 - 9.5 / 4) * 1000));
    accountant.add_usage(submitter, -10, start + 2 * kHalfLife);
    CHECK(get_priority(3) == Approx(7.625 / 2 * 1000));
    CHECK(get_priority(6) == 0.5 * 1000);  // 7.625 / 16 is below the minimum of 0.5.
  }
}

TEST_CASE("a submitter belongs to its deepest group and has the most specific priority factor") {
  const condor::NegotiatorPolicy policy{
      .half_life = std::chrono::days(1),
      .nice_factor = 1e10,
      .groups = {{"<none>"}, {.name = "cms", .priority_factor = 200}, {.name = "cms.prod", .parent = 1}}};
  const std::map<std::string, double> factors = {{"b", 50}, {"cms.prod.b", 20}};
  condor::Accountant accountant(policy, factors);
  for (const auto& [name, group, factor] : {std::tuple{"a", 0U, 1000},
                                            {"cms", 0U, 1000},
                                            {"CMS.a", 1U, 200},
                                            {"cms.b", 1U, 50},
                                            {"cms.prod.b", 2U, 20}}) {
    INFO(name);
    condor::Submitter& submitter = accountant.get_submitter(name, false);
    CHECK(submitter.group_index == group);
    CHECK(submitter.account->priority_factor == factor);
    accountant.add_usage(submitter, 1 + group, {});
  }
  CHECK(accountant.get_submitter("nice-user.b", true).account->priority_factor == 1e10);
  CHECK(accountant.get_group_usage(1) == 2 + 2);
  CHECK(accountant.get_subtree_usage(1) == 2 + 2 + 3);
  CHECK(accountant.get_total_usage() == 1 + 1 + 2 + 2 + 3);
  // No claim accounts for this usage.
  CHECK_THROWS_AS(accountant.check_invariants({}), std::logic_error);
}

}  // namespace headroom::test
