#include "analysis/optimize/ranking.h"

#include "tests/support/catch.h"

namespace headroom::test {
namespace {

TEST_CASE("Ranking breaks ties by the next criterion, and then by index") {
  using analysis::Summary;
  const std::vector<Summary> summaries = {{.holds = 13, .evictions = 0},
                                          {.holds = 12, .evictions = 1},
                                          {.holds = 10, .evictions = 5},
                                          {.holds = 11, .evictions = 1}};
  std::vector<analysis::Criterion> criteria = {{&Summary::holds}, {&Summary::evictions}};
  CHECK(rank_summaries(summaries, criteria) == std::vector<size_t>{2, 3, 1, 0});
  // 10, 11 and 12 holds now tie. 13 is within 2 of 12, but not of the minimum.
  criteria[0].tolerance = 2;
  CHECK(rank_summaries(summaries, criteria) == std::vector<size_t>{1, 3, 2, 0});
}

TEST_CASE("An improvement must exceed both the tolerance and the confidence interval") {
  using analysis::Summary;
  const analysis::Objective objective{analysis::get_summary_column(&Summary::completed), true};
  const std::vector<Summary> baseline = {{.completed = 10}, {.completed = 50}};
  const std::vector<Summary> steady = {{.completed = 15}, {.completed = 55}};
  CHECK(make_criterion(objective, 4).is_improvement(steady, baseline));
  CHECK_FALSE(make_criterion(objective, 5).is_improvement(steady, baseline));
  CHECK_FALSE(make_criterion(objective).is_improvement(baseline, steady));
  // Gains of 4 and 6 have the interval 5 ± 12.7.
  const std::vector<Summary> noisy = {{.completed = 14}, {.completed = 56}};
  CHECK_FALSE(make_criterion(objective).is_improvement(noisy, baseline));
}

}  // namespace
}  // namespace headroom::test
