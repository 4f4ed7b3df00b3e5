#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <strings.h>

#include <cmath>
#include <cstring>

#include "models/classad/functions.h"
#include "models/classad/operators.h"
#include "models/classad/printer.h"
#include "models/classad/regex.h"

namespace headroom::classad {
namespace {

Value concatenate_strings(Call& call) {
  std::string result;
  for (const Value argument : call.arguments) {
    const Value operand = to_string(call, argument);
    if (!operand.is(Type::kString)) return operand;
    result += operand.get_text();
    Call::check_length(result.size());
  }
  return call.make_string(result);
}

Value join_strings(Call& call) {
  Values operands(call.arguments.begin(), call.arguments.end());
  if (call.size() <= 2 && operands.back().is(Type::kList)) {
    operands = call.evaluate_elements(operands.back());
    operands.insert(operands.begin(), call.size() == 2 ? call[0] : call.make_string(""));
  }
  std::string separator, result;
  bool any_defined = false, any_undefined = false;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Value operand = to_string(call, operands[i]);
    if (operand.is(Type::kError)) return operand;
    if (operand.is(Type::kUndefined)) {
      any_undefined = true;
    } else if (i == 0) {
      separator = operand.get_text();
    } else {
      result += (result.empty() ? "" : separator) + operand.get_text();
      Call::check_length(result.size());
      call.charge_bytes(separator.size());
      any_defined = true;
    }
  }
  return any_undefined && !any_defined ? Value::make_undefined() : call.make_string(result);
}

template <bool kUpper>
Value change_case(Call& call) {
  const Value text = to_string(call, call[0]);
  if (!text.is(Type::kString)) return text;
  return call.make_string(kUpper ? absl::AsciiStrToUpper(text.get_text())
                                 : absl::AsciiStrToLower(text.get_text()));
}

Value get_substring(Call& call) {
  if (call.has_any_of_type(Type::kUndefined)) return Value::make_undefined();
  if (!call[0].is(Type::kString) || !call[1].is(Type::kInteger) || !call.arguments.back().is(Type::kInteger))
    return Value::make_error();
  const int64_t size = std::ssize(call[0].get_text());
  const int64_t offset = call[1].get_integer();
  const int64_t start = std::clamp<int64_t>(offset < 0 ? size + offset : offset, 0, size);
  int64_t length = call.size() == 3 ? call[2].get_integer() : size;
  if (length < 0) length = std::max<int64_t>(0, size - start + length);
  call.charge_bytes(std::min(length, size));
  return call.make_string(call[0].get_text().substr(start, length));
}

// Applies kOp to the sign of the comparison and zero; kAdd gives the sign itself.
template <int (*kCompare)(const char*, const char*), Op kOp = Op::kAdd>
Value compare_strings(Call& call) {
  if (call.has_any_of_type(Type::kUndefined)) return Value::make_undefined();
  if (call.has_any_of_type(Type::kError)) return Value::make_error();
  const int order =
      kCompare(to_string(call, call[0]).get_text().c_str(), to_string(call, call[1]).get_text().c_str());
  return apply_binary(kOp, Value::from_integer(std::clamp(order, -1, 1)), Value::from_integer(0));
}

Value is_version_in_range(Call& call) {
  if (call.has_any_of_type(Type::kUndefined)) return Value::make_undefined();
  if (!call.has_all_of_type(Type::kString)) return Value::make_error();
  const auto is_ordered = [&](size_t a, size_t b) {
    return strverscmp(call[a].get_text().c_str(), call[b].get_text().c_str()) <= 0;
  };
  return Value::from_boolean(is_ordered(1, 0) && is_ordered(0, 2));
}

// Calls `callback` with the regex compiled from argument 0. Argument `required_count` gives its options.
template <class Callback>
Value apply_regex(Call& call, size_t required_count, const char* options, const Callback& callback) {
  if (!call.has_any_of_type(Type::kError) && call.has_any_of_type(Type::kUndefined))
    return Value::make_undefined();
  if (!call.has_all_of_type(Type::kString)) return Value::make_error();
  call.charge_bytes(call[0].get_text().size());
  Regex& regex = call.get_regex(
      call[0].get_text(), (call.size() > required_count ? call[required_count].get_text() : "") + options);
  return regex.is_valid() ? callback(regex) : Value::make_error();
}

Value match_regex(Call& call) {
  return apply_regex(
      call, 2, "", [&](Regex& regex) { return Value::from_boolean(regex.search(call, call[1].get_text())); });
}

Value substitute_regex(Call& call, const char* options) {
  return apply_regex(call, 3, options, [&](Regex& regex) {
    return call.make_string(regex.substitute(call, call[1].get_text(), call[2].get_text()));
  });
}

// Consecutive whitespace is one separator. Only a repeated non-whitespace separator gives an empty item.
Value split_string(Call& call) {
  if (!call.has_all_of_type(Type::kString)) return Value::make_error();
  const std::string separators = call.size() > 1 ? call[1].get_text() : ", \t";
  call.charge_bytes(call[0].get_text().size() * (Call::kBytesPerReference + separators.size()));
  std::vector<std::string> items;
  std::string item;
  char previous = '\0';
  for (const char character : call[0].get_text()) {
    if (!separators.contains(character)) {
      item += character;
      continue;
    }
    if (!item.empty() || character == previous) items.push_back(std::exchange(item, {}));
    if (!absl::ascii_isspace(character)) previous = character;
  }
  if (!item.empty()) items.push_back(item);
  return call.make_list(items);
}

template <bool kBareIsFirst>
Value split_at_sign(Call& call) {
  if (!call.has_all_of_type(Type::kString)) return Value::make_error();
  const Value name = call[0];
  const std::string& text = name.get_text();
  call.charge_bytes(text.size());
  const size_t position = text.find('@');
  if (position == std::string::npos)
    return call.make_list({kBareIsFirst ? text : "", kBareIsFirst ? "" : text});
  return call.make_list({text.substr(0, position), text.substr(position + 1)});
}

Value format_interval(Call& call) {
  if (!call[0].is_number()) return Value::make_error();
  const int64_t total = *call[0].to_integer(), days = total / 86400, hours = total / 3600 % 24,
                minutes = total / 60 % 60;
  if (days != 0)
    return call.make_string(fmt::format("{}+{:02}:{:02}:{:02}", days, hours, minutes, total % 60));
  if (hours != 0) return call.make_string(fmt::format("{}:{:02}:{:02}", hours, minutes, total % 60));
  return call.make_string(minutes != 0 ? fmt::format("{}:{:02}", minutes, total % 60)
                                       : std::to_string(total));
}

constexpr Function kStringFunctions[] = {
    {"string"_name, 1, 1, [](Call& call) { return to_string(call, call[0]); }},
    {"strcat"_name, 0, SIZE_MAX, concatenate_strings},
    {"join"_name, 1, SIZE_MAX, join_strings},
    {"toUpper"_name, 1, 1, change_case<true>},
    {"toLower"_name, 1, 1, change_case<false>},
    {"substr"_name, 2, 3, get_substring},
    {"strcmp"_name, 2, 2, compare_strings<strcmp>},
    {"stricmp"_name, 2, 2, compare_strings<strcasecmp>},
    {"versioncmp"_name, 2, 2, compare_strings<strverscmp>},
    {"versionLT"_name, 2, 2, compare_strings<strverscmp, Op::kLess>},
    {"versionLE"_name, 2, 2, compare_strings<strverscmp, Op::kLessEqual>},
    {"versionEQ"_name, 2, 2, compare_strings<strverscmp, Op::kEqual>},
    {"versionGE"_name, 2, 2, compare_strings<strverscmp, Op::kGreaterEqual>},
    {"versionGT"_name, 2, 2, compare_strings<strverscmp, Op::kGreater>},
    {"version_in_range"_name, 3, 3, is_version_in_range},
    {"regexp"_name, 2, 3, match_regex},
    {"regexps"_name, 3, 4, [](Call& call) { return substitute_regex(call, ""); }},
    {"replace"_name, 3, 4, [](Call& call) { return substitute_regex(call, "f"); }},
    {"replaceAll"_name, 3, 4, [](Call& call) { return substitute_regex(call, "fg"); }},
    {"split"_name, 1, 2, split_string},
    {"splitUserName"_name, 1, 1, split_at_sign<true>},
    {"splitSlotName"_name, 1, 1, split_at_sign<false>},
    {"interval"_name, 1, 1, format_interval},
};

}  // namespace

Value to_string(Call& call, Value value) {
  if (value.is(Type::kString)) call.charge_bytes(value.get_text().size());
  if (value.is(Type::kString) || value.is(Type::kUndefined) || value.is(Type::kError)) return value;
  const bool scientific =
      value.is(Type::kReal) && std::isfinite(value.get_number()) && value.get_number() != 0;
  const std::string text = scientific ? fmt::format("{:.15E}", value.get_number()) : to_source(value);
  Call::check_length(text.size());
  call.charge_bytes(text.size());
  return call.make_string(text);
}

std::span<const Function> get_string_functions() { return kStringFunctions; }

}  // namespace headroom::classad
