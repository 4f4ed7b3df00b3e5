#pragma once

#include <absl/container/inlined_vector.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/classad/expression.h"

namespace headroom::classad {

class Evaluator;
class Regex;

using Values = absl::InlinedVector<Value, 4>;

// A function's evaluated arguments, and its interface to the evaluator.
class Call {
 public:
  static constexpr size_t kMaxStringBytes = 1 << 20;
  // Bytes processed by functions count towards Evaluator::kMaxReferences at this ratio.
  static constexpr size_t kBytesPerReference = 64;

  Call(Evaluator& evaluator, std::span<const Value> values, bool in_target)
      : arguments(values), evaluator_(evaluator), in_target_(in_target) {}

  Value operator[](size_t index) const { return arguments[index]; }
  size_t size() const { return arguments.size(); }
  bool has_any_of_type(Type type) const { return std::ranges::contains(arguments, type, &Value::get_type); }
  bool has_all_of_type(Type type) const {
    return std::ranges::count(arguments, type, &Value::get_type) == std::ssize(arguments);
  }

  // As in HTCondor, the elements of `list` are evaluated in the caller's ad, not in the list's ad.
  Values evaluate_elements(Value list);
  Value make_string(std::string_view text);
  Value make_list(const std::vector<std::string>& items);
  Value evaluate_text(const std::string& source);
  Regex& get_regex(const std::string& pattern, const std::string& options);
  double draw_uniform();

  // Both throw InputError above their limit, since an error value would silently disable a rule.
  void charge_bytes(size_t bytes);
  static void check_length(size_t bytes);

  std::span<const Value> arguments;

 private:
  Evaluator& evaluator_;
  bool in_target_;
};

// How to bound a function's result when its arguments are ranges.
enum class BoundingRule : uint8_t {
  kPure,           // Bounded only if all arguments are constant.
  kNonDecreasing,  // Monotonic in the first argument.
  kTypeTest,       // Depends only on the argument's type.
  kMinimum,
  kMaximum,
  kSum,
  kOpaque,  // Depends on state other than its arguments.
};

struct Function {
  Name name;
  size_t min_argument_count;
  size_t max_argument_count;
  Value (*body)(Call&);
  BoundingRule bounding_rule = BoundingRule::kPure;
};

const Function* find_function(Name name);

std::span<const Function> get_number_functions();
std::span<const Function> get_list_functions();
std::span<const Function> get_string_functions();

// The conversions that implement real() and string().
Value to_real(Value value);
Value to_string(Call& call, Value value);

}  // namespace headroom::classad
