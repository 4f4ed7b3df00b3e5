#include <functional>

#include "analysis/sizing/rule_set.h"
#include "tests/support/catch.h"
#include "tests/support/test_rng.h"

namespace headroom::test {
namespace {

// 200 one-hour jobs with flat curves. `Step` alternates between two categories, and `Input` is the index.
struct TreeInput {
  static constexpr uint32_t kJobCount = 200;

  explicit TreeInput(const std::function<int(uint32_t)>& get_peak_mib) {
    analysis::Feature step{"Step"}, input{"Input"};
    step.labels = {"\"even\"", "\"odd\""};
    for (uint32_t job = 0; job < kJobCount; ++job) {
      workload.jobs.push_back(
          {.runtime = std::chrono::hours(1), .peak_kib = static_cast<uint32_t>(get_peak_mib(job)) * 1024});
      step.categories.push_back(job % 2);
      input.numbers.push_back(job);
      jobs.push_back(job);
    }
    features.predictors = {step, input};
  }

  analysis::SizingTree build_tree() const { return {needs, features.predictors, jobs, parameters}; }

  workload::Workload workload{std::make_shared<workload::Catalog>(), {}};
  analysis::WasteModel needs{workload, {}, false};
  analysis::Features features;
  analysis::JobList jobs;
  analysis::SizingParameters parameters{.quantum_mib = 128, .max_request_mib = 65536};
};

TEST_CASE("The sizing tree splits on the category that determines the peak") {
  const TreeInput input([](uint32_t job) { return job % 2 == 0 ? 1000 : 8000; });
  const analysis::SizingTree tree = input.build_tree();
  REQUIRE(tree.get_nodes().size() == 3);
  CHECK(tree.get_nodes().back().split.feature->name == "Step");
  const analysis::RuleSet rules(tree, input.features, input.parameters);
  CHECK(rules.get_rules().size() == 2);
  // The peaks, rounded up to the quantum.
  CHECK(rules.get_ladder(0).front() == 1024);
  CHECK(rules.get_ladder(1).front() == 8064);
}

TEST_CASE("The sizing tree finds a threshold") {
  const TreeInput input([](uint32_t job) { return job < 60 ? 1000 : 8000; });
  CHECK(input.build_tree().get_nodes().back().split.threshold == 59.5);
}

TEST_CASE("The sizing tree does not split on noise") {
  TestRng random;
  const TreeInput input([&](uint32_t) { return random.draw_between(2000, 2400); });
  CHECK(input.build_tree().get_nodes().size() == 1);
}

TEST_CASE("A linear model extrapolates only near its training range") {
  TreeInput input([](uint32_t job) { return 1000 + 50 * static_cast<int>(job); });
  input.jobs.resize(50);
  const analysis::SizingTree tree = input.build_tree();
  const analysis::RequestModel& model = tree.get_nodes().back().model;
  CHECK(model.intercept == Approx(1000));
  CHECK(model.slope == Approx(50));
  const analysis::RuleSet rules(tree, input.features, input.parameters);
  CHECK(rules.get_ladder(80).at(0) == Approx(5000).margin(128));
  CHECK(rules.get_ladder(199).empty());
}

TEST_CASE("Every ladder rises to the largest slot, within the permitted step count") {
  TestRng random;
  TreeInput input([&](uint32_t) { return 100 << random.draw_below(6); });
  input.parameters.max_step_count = GENERATE(1, 3, 64);
  const analysis::SizingTree tree = input.build_tree();
  const io::RetrySchedule ladder = analysis::RuleSet(tree, input.features, input.parameters).get_ladder(0);
  CHECK(std::ssize(ladder) <= input.parameters.max_step_count);
  CHECK(std::ranges::adjacent_find(ladder, std::greater_equal{}) == ladder.end());
  CHECK(ladder.back() == 65536);
}

}  // namespace
}  // namespace headroom::test
