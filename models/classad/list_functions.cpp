#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include "models/classad/functions.h"
#include "models/classad/operators.h"
#include "models/classad/regex.h"

namespace headroom::classad {
namespace {

enum class Aggregate { kSum, kAverage, kMinimum, kMaximum };

// Undefined elements are skipped.
Value aggregate_values(Aggregate aggregate, const Values& items) {
  const bool is_additive = aggregate == Aggregate::kSum || aggregate == Aggregate::kAverage;
  Value result = is_additive ? Value::from_integer(0) : Value::make_undefined();
  int count = 0;
  bool any_real = false;
  for (const Value item : items) {
    any_real = any_real || item.is(Type::kReal);
    if (item.is(Type::kUndefined)) continue;
    if (!item.is_number()) return Value::make_error();
    const Op comparison = aggregate == Aggregate::kMinimum ? Op::kLess : Op::kGreater;
    if (count++ == 0 || (!is_additive && apply_binary(comparison, item, result).is_true())) {
      result = item;
    } else if (is_additive) {
      result = apply_binary(Op::kAdd, result, item);
    }
  }
  // Comparison promotes both operands, and the selected one keeps the promoted type.
  if (count > 1 && result.is_number())
    result = any_real ? to_real(result) : Value::from_integer(result.get_integer());
  return aggregate == Aggregate::kAverage && count > 0
             ? apply_binary(Op::kDivide, result, Value::from_real(count))
             : result;
}

Value to_undefined_or_error(Value value) { return value.is(Type::kUndefined) ? value : Value::make_error(); }

template <Aggregate kAggregate>
Value aggregate_list(Call& call) {
  return call[0].is(Type::kList) ? aggregate_values(kAggregate, call.evaluate_elements(call[0]))
                                 : to_undefined_or_error(call[0]);
}

Value get_size(Call& call) {
  if (call[0].is(Type::kString)) return Value::from_integer(std::ssize(call[0].get_text()));
  if (!call[0].is(Type::kList) && !call[0].is(Type::kRecord)) return to_undefined_or_error(call[0]);
  return Value::from_integer(std::ssize(call[0].get_node()->children));
}

template <Op kEquals>
Value is_member(Call& call) {
  const Value requested = call[0];
  if (call[1].is(Type::kUndefined) || (kEquals == Op::kEqual && requested.is(Type::kUndefined)))
    return Value::make_undefined();
  if (!call[1].is(Type::kList) || requested.get_type() >= Type::kList) return Value::make_error();
  if (kEquals == Op::kEqual && requested.is(Type::kError)) return requested;
  const auto equals = [&](Value item) { return apply_binary(kEquals, item, requested).is_true(); };
  return Value::from_boolean(std::ranges::any_of(call.evaluate_elements(call[1]), equals));
}

template <bool kAll>
Value compare_each(Call& call) {
  if (!call[0].is(Type::kString)) return to_undefined_or_error(call[0]);
  const auto found = std::ranges::find(get_operators(), call[0].get_text(), &Operator::symbol);
  if (found == get_operators().end() || !is_comparison(found->op)) return Value::make_error();
  if (!call[1].is(Type::kList)) return to_undefined_or_error(call[1]);
  for (const Value item : call.evaluate_elements(call[1])) {
    const Value result = apply_binary(found->op, item, call[2]);
    if (!result.is_number()) return result.is(Type::kUndefined) ? Value::from_boolean(false) : result;
    if (result.is_true() != kAll) return result;
  }
  return Value::from_boolean(kAll);
}

// Splits the string list in argument `index`. The optional argument `separators_index` gives the separators.
std::vector<std::string> split_string_list(Call& call, size_t index, size_t separators_index) {
  if (!call[index].is(Type::kString)) return {};
  const bool has_separators = call.size() > separators_index && call[separators_index].is(Type::kString);
  call.charge_bytes(call[index].get_text().size() *
                    (1 + (has_separators ? call[separators_index].get_text().size() : 0)));
  std::vector<std::string> items =
      absl::StrSplit(call[index].get_text(),
                     absl::ByAnyChar(has_separators ? call[separators_index].get_text() : ", \t\r\n"),
                     absl::SkipWhitespace());
  for (std::string& item : items) absl::StripAsciiWhitespace(&item);
  return items;
}

template <Aggregate kAggregate>
Value aggregate_string_list(Call& call) {
  if (!call.has_all_of_type(Type::kString)) return Value::make_error();
  Values numbers;
  bool all_integers = true;
  for (const std::string& token : split_string_list(call, 0, 1)) {
    numbers.push_back(to_real(Value::from_string(&token)));
    all_integers = all_integers && token.find_first_not_of("+-0123456789") == std::string::npos;
  }
  const Value result = to_real(aggregate_values(kAggregate, numbers));
  return all_integers && !numbers.empty() && result.is_number() ? Value::from_integer(*result.to_integer())
                                                                : result;
}

enum class SetRelation { kMember, kSubset, kIntersects };

template <SetRelation kRelation, bool kIgnoreCase>
Value match_string_list(Call& call) {
  for (const Value argument : call.arguments)
    if (!argument.is(Type::kString) && !argument.is(Type::kUndefined)) return Value::make_error();
  if (call[0].is(Type::kUndefined) && call[1].is(Type::kUndefined)) return call[0];
  const std::vector<std::string> list = split_string_list(call, 1, 2);
  const auto is_in_list = [&](const std::string& token) {
    call.charge_bytes(list.size());
    return std::ranges::any_of(list, [&](const std::string& item) {
      return kIgnoreCase ? absl::EqualsIgnoreCase(item, token) : item == token;
    });
  };
  if (kRelation == SetRelation::kMember)
    return Value::from_boolean(call[0].is(Type::kString) && is_in_list(call[0].get_text()));
  const std::vector<std::string> requested = split_string_list(call, 0, 2);
  return Value::from_boolean(kRelation == SetRelation::kSubset ? std::ranges::all_of(requested, is_in_list)
                                                               : std::ranges::any_of(requested, is_in_list));
}

Value count_string_list(Call& call) {
  return call.has_all_of_type(Type::kString) ? Value::from_integer(std::ssize(split_string_list(call, 0, 1)))
                                             : Value::make_error();
}

Value match_regex_in_list(Call& call) {
  if (call.has_any_of_type(Type::kError)) return Value::make_error();
  if (call.has_any_of_type(Type::kUndefined)) return Value::make_undefined();
  if (!call[0].is(Type::kString) || !call[1].is(Type::kList) ||
      (call.size() > 2 && !call[2].is(Type::kString)))
    return Value::make_error();
  Regex& regex = call.get_regex(call[0].get_text(), call.size() > 2 ? call[2].get_text() : "");
  Value result = Value::from_boolean(false);
  for (const Value item : call.evaluate_elements(call[1])) {
    if (item.is(Type::kUndefined)) {
      result = item;
    } else if (!regex.is_valid() || !item.is(Type::kString)) {
      return Value::make_error();
    } else if (regex.search(call, item.get_text())) {
      return Value::from_boolean(true);
    }
  }
  return result;
}

Value match_regex_in_string_list(Call& call) {
  if (!call.has_all_of_type(Type::kString)) return Value::make_error();
  Regex& regex = call.get_regex(call[0].get_text(), call.size() > 3 ? call[3].get_text() : "");
  const std::vector<std::string> list = split_string_list(call, 1, 2);
  if (list.empty() || !regex.is_valid()) return list.empty() ? Value::make_undefined() : Value::make_error();
  return Value::from_boolean(
      std::ranges::any_of(list, [&](const std::string& token) { return regex.search(call, token); }));
}

constexpr Function kListFunctions[] = {
    {"size"_name, 1, 1, get_size},
    {"sum"_name, 1, 1, aggregate_list<Aggregate::kSum>, BoundingRule::kSum},
    {"avg"_name, 1, 1, aggregate_list<Aggregate::kAverage>},
    {"min"_name, 1, 1, aggregate_list<Aggregate::kMinimum>, BoundingRule::kMinimum},
    {"max"_name, 1, 1, aggregate_list<Aggregate::kMaximum>, BoundingRule::kMaximum},
    {"member"_name, 2, 2, is_member<Op::kEqual>},
    {"identicalMember"_name, 2, 2, is_member<Op::kIs>},
    {"anyCompare"_name, 3, 3, compare_each<false>},
    {"allCompare"_name, 3, 3, compare_each<true>},
    {"regexpMember"_name, 2, 3, match_regex_in_list},
    {"stringListSize"_name, 1, 2, count_string_list},
    {"stringListSum"_name, 1, 2, aggregate_string_list<Aggregate::kSum>},
    {"stringListAvg"_name, 1, 2, aggregate_string_list<Aggregate::kAverage>},
    {"stringListMin"_name, 1, 2, aggregate_string_list<Aggregate::kMinimum>},
    {"stringListMax"_name, 1, 2, aggregate_string_list<Aggregate::kMaximum>},
    {"stringListMember"_name, 2, 3, match_string_list<SetRelation::kMember, false>},
    {"stringListIMember"_name, 2, 3, match_string_list<SetRelation::kMember, true>},
    {"stringListSubsetMatch"_name, 2, 3, match_string_list<SetRelation::kSubset, false>},
    {"stringListISubsetMatch"_name, 2, 3, match_string_list<SetRelation::kSubset, true>},
    {"stringListsIntersect"_name, 2, 3, match_string_list<SetRelation::kIntersects, false>},
    {"stringList_regexpMember"_name, 2, 4, match_regex_in_string_list},
};

}  // namespace

std::span<const Function> get_list_functions() { return kListFunctions; }

}  // namespace headroom::classad
