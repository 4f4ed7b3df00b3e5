#include "models/condor/config/knobs.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <cmath>

#include "models/classad/evaluator.h"

namespace headroom::condor {

std::string get_expression_source(std::string_view name, const std::string& text) {
  if (name != "JOB_DEFAULT_REQUESTMEMORY") return text;
  std::string amount = absl::AsciiStrToUpper(text);
  if (amount.ends_with('B')) amount.pop_back();
  const size_t power = amount.empty() ? std::string::npos : std::string_view("KMGT").find(amount.back());
  double number = 0;
  if (power == std::string::npos || !absl::SimpleAtod(amount.substr(0, amount.size() - 1), &number))
    return text;
  return fmt::format("{:.0f}", std::ceil(std::ldexp(number, 10 * (static_cast<int>(power) - 1))));
}

bool KnobReader::is_overridden(const std::string& name) const {
  const auto knob = find(name);
  return knob && !knob->is_default;
}

sim::SourceLocation KnobReader::get_location(const std::string& name) const {
  return find(name).value_or(Knob{}).location;
}

std::string KnobReader::get_text(const std::string& name) const {
  return std::string(absl::StripAsciiWhitespace(find(name).value_or(Knob{}).text));
}

std::vector<std::string> KnobReader::get_list(const std::string& name) const {
  return absl::StrSplit(get_text(name), absl::ByAnyChar(", \t\n"), absl::SkipEmpty());
}

classad::Expr KnobReader::get_expression(const std::string& name) const {
  const std::string source = get_expression_source(name, get_text(name));
  return source.empty() ? nullptr : parse_expression(name, source);
}

classad::Expr KnobReader::parse_expression(const std::string& name, const std::string& source) const {
  try {
    return classad::parse_expression(source, arena_, dialect_);
  } catch (const classad::SyntaxError& error) {
    throw_error(name, error.what());
  }
}

double KnobReader::get_number(const std::string& name, double min_value,
                              std::optional<double> default_value) const {
  const classad::Expr expr = get_expression(name);
  if (!expr && default_value) return *default_value;
  const classad::Value value = expr ? classad::Evaluator().evaluate(expr, {}) : classad::Value();
  if (!value.is_number()) throw_error(name, fmt::format("must be a number, not `{}`", get_text(name)));
  if (!(value.get_number() >= min_value))
    throw_error(name, fmt::format("must be at least {}, not {}", min_value, value.get_number()));
  return value.get_number();
}

bool KnobReader::get_flag(const std::string& name, bool default_value) const {
  const classad::Expr expr = get_expression(name);
  if (!expr) return default_value;
  const classad::Value value = classad::Evaluator().evaluate(expr, {});
  if (!value.is_number()) throw_error(name, fmt::format("must be true or false, not `{}`", get_text(name)));
  return value.is_true();
}

void KnobReader::throw_error(const std::string& name, const std::string& message) const {
  throw sim::InputError(get_location(name), name + ": " + message);
}

}  // namespace headroom::condor
