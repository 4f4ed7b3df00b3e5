#include "models/classad/false_proof_cache.h"

#include "tests/support/catch.h"
#include "tests/support/test_rng.h"

namespace headroom::test {

using namespace classad;

TEST_CASE("a cached proof agrees with recomputed bounds") {
  const char* const source =
      GENERATE("JobStatus == 2 && Usage > 2 * Request", "JobStatus == 2 && (Usage ?: 99) > TARGET.Memory",
               "JobStatus == 1 ? Owner == \"b\" : Usage < Request", "time() > 50 && Usage > Request",
               "CurrentTime > 50 && Usage > Request", "JobStatus == 2 && Indirect",
               "Usage > 30 || eval(\"time() > 90\")");
  INFO(source);
  TestRng rng;
  Evaluator evaluator;
  FalseProofCache cache;
  const Expr rule = evaluator.compile(source);
  const auto parse_value = [&](const std::string& text) {
    return to_attribute_value(evaluator.compile(text));
  };
  int mismatch_count = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    Attributes job, slot;
    const int64_t low = rng.draw_below(20), now = rng.draw_below(100);
    job.set("JobStatus"_name, Value::from_integer(rng.draw_between(1, 2)));
    job.set("Request"_name, Value::from_integer(rng.draw_choice<int>({5, 10, 20})));
    job.set("Usage"_name, Value::from_range(low, low + rng.draw_below(20), rng.draw_one_in(2)));
    job.set("Owner"_name, parse_value(rng.draw_string({"\"a\"", "\"b\""})));
    job.set("Indirect"_name, parse_value(rng.draw_string({"Usage > 25", "Usage > 35", "time() > 80"})));
    (rng.draw_one_in(2) ? job : slot).set("Memory"_name, Value::from_integer(rng.draw_choice<int>({15, 30})));
    const Context context{job, slot, Value::from_range(now, now + rng.draw_below(3) * int64_t{10})};
    if (cache.may_be_true(rule, context, evaluator) != compute_bounds(rule, context, evaluator).may_be_true())
      ++mismatch_count;
  }
  CHECK(mismatch_count == 0);
}

}  // namespace headroom::test
