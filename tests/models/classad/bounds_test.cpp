#include "models/classad/bounds.h"

#include <nlohmann/json.hpp>

#include "io/file/line_reader.h"
#include "models/classad/parser.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {

using namespace classad;

// Uses the conformance cases as a corpus of expressions, with integer attributes widened to ranges.
TEST_CASE("bounds contain every value of an expression over its input ranges") {
  io::LineReader lines(get_source_path("tests/cases/classad.jsonl.gz"));
  const sim::RandomStreams random;
  uint64_t draw_count = 0;
  const auto draw_below = [&](int64_t count) {
    return static_cast<int64_t>(random.draw_uniform(sim::RandomStreamId::kTest, draw_count++) *
                                static_cast<double>(count));
  };
  int inexact_count = 0;
  for (std::string_view line; lines.read_line(line);) {
    INFO(line);
    const auto example = nlohmann::json::parse(line);
    Evaluator evaluator;
    Attributes ranges[2];
    for (const int side : {0, 1}) {
      for (const auto& attribute : example[side == 0 ? "my" : "target"].items()) {
        const Value value = to_attribute_value(evaluator.compile(attribute.value()));
        const int64_t middle = value.get_integer(),
                      spread = 1 + draw_below(1 + std::abs(middle % 1'000'000'000));
        const bool is_widened = value.is(Type::kInteger) && middle > -(1LL << 40) && middle < 1LL << 40;
        ranges[side].set(
            hash_name(attribute.key()),
            is_widened ? Value::from_range(middle - spread, middle + spread, draw_below(4) == 0) : value);
      }
    }
    const Expr expr = evaluator.compile(example["expr"]);
    const Bounds bounds = compute_bounds(expr, {ranges[0], ranges[1]}, evaluator);
    inexact_count += bounds.is_exact() ? 0 : 1;
    for (int trial = 0; trial < 20; ++trial) {
      Attributes points[2] = {ranges[0], ranges[1]};
      for (const int side : {0, 1})
        for (const auto& [name, range] : ranges[side].get_entries())
          if (range.is(Type::kRange))
            points[side].set(
                name, range.may_be_absent() && draw_below(3) == 0
                          ? Value::make_absent()
                          : Value::from_integer(range.get_integer() + draw_below(range.get_range_high() -
                                                                                 range.get_integer() + 1)));
      const Bounds value = Bounds::from_value(evaluator.evaluate(expr, {points[0], points[1]}));
      const bool is_within_bounds = bounds.may_be(value.type_mask) && value.low >= bounds.low &&
                                    value.high <= bounds.high &&
                                    (!bounds.is_exact() || bounds.constant == value.constant);
      if (!is_within_bounds) FAIL_CHECK("a value is outside its bounds");
    }
  }
  CHECK(inexact_count > 300);
}

TEST_CASE("bounds prove a hold rule false only below its threshold") {
  Evaluator evaluator;
  const Expr rule = evaluator.compile("JobStatus == 2 && MemoryUsage > 1.5 * RequestMemory");
  Attributes job;
  job.set("JobStatus"_name, Value::from_integer(2));
  job.set("RequestMemory"_name, Value::from_integer(2000));
  job.set("MemoryUsage"_name, to_attribute_value(evaluator.compile("(ResidentSetSize + 1023) / 1024")));
  // 3000 MiB is 3,072,000 KiB.
  job.set("ResidentSetSize"_name, Value::from_range(0, 3'072'000, true));
  CHECK_FALSE(compute_bounds(rule, {job}, evaluator).may_be_true());
  job.set("ResidentSetSize"_name, Value::from_range(0, 3'072'001, true));
  CHECK(compute_bounds(rule, {job}, evaluator).may_be_true());
}

TEST_CASE("the default operator binds loosely before HTCondor 24") {
  Evaluator evaluator;
  CHECK(evaluator.evaluate(parse_expression("1 ?: 2 + 3", evaluator.get_arena(), Dialect::kLooseDefault),
                           {}) == Value::from_integer(1));
  CHECK(evaluator.evaluate(parse_expression("1 ?: 2 + 3", evaluator.get_arena(), Dialect::kTightDefault),
                           {}) == Value::from_integer(4));
}

}  // namespace headroom::test
