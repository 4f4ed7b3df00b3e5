// The first line is an expression. Later ones are the attributes A, B, C and so on.
#include <cstdint>

#include "io/text/text.h"
#include "models/classad/evaluator.h"
#include "models/classad/parser.h"
#include "models/classad/printer.h"
#include "tests/fuzz/scratch.h"

void headroom::fuzz::fuzz_input(std::string_view input) {
  const std::vector<std::string> lines = io::split(input, "\n");
  classad::Evaluator evaluator;
  const classad::Expr expr = lines.empty() ? nullptr : evaluator.compile(lines[0]);
  if (!expr) return;
  classad::Attributes ad;
  for (size_t i = 1; i < std::min<size_t>(lines.size(), 27); ++i)
    if (const classad::Expr value = evaluator.compile(lines[i]))
      ad.set(classad::hash_name(std::string(1, static_cast<char>('A' + i - 1))),
             classad::to_attribute_value(value));
  classad::to_source(evaluator.evaluate(expr, {ad}));

  // `import` and `recommend` require printed expressions to round-trip.
  const std::string printed = classad::to_source(expr);
  const classad::Expr reparsed = evaluator.compile(printed);
  if (!reparsed || classad::to_source(reparsed) != printed)
    throw std::logic_error("the printed expression does not round-trip: " + printed);
}
