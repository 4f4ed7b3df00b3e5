#include "models/classad/functions.h"

#include <fmt/format.h>

#include "models/classad/evaluator.h"
#include "sim/input_error.h"

namespace headroom::classad {
namespace {

template <Type kType>
constexpr Function make_type_test(Name name) {
  return {name, 1, 1, [](Call& call) { return Value::from_boolean(call[0].is(kType)); },
          BoundingRule::kTypeTest};
}

Value evaluate_string(Call& call) {
  const Value source = to_string(call, call[0]);
  return source.is(Type::kString) ? call.evaluate_text(source.get_text()) : Value::make_error();
}

constexpr Function kGeneralFunctions[] = {
    make_type_test<Type::kUndefined>("isUndefined"_name),
    make_type_test<Type::kError>("isError"_name),
    make_type_test<Type::kBoolean>("isBoolean"_name),
    make_type_test<Type::kInteger>("isInteger"_name),
    make_type_test<Type::kReal>("isReal"_name),
    make_type_test<Type::kString>("isString"_name),
    make_type_test<Type::kList>("isList"_name),
    make_type_test<Type::kRecord>("isClassAd"_name),
    {"eval"_name, 1, 1, evaluate_string, BoundingRule::kOpaque},
    // Evaluator::call_function() implements unparse(), since its argument is not evaluated.
    {"unparse"_name, 1, 1, [](Call&) { return Value::make_error(); }},
    {"debug"_name, 1, 1, [](Call& call) { return call[0]; }, BoundingRule::kNonDecreasing},
};

}  // namespace

void Call::charge_bytes(size_t bytes) {
  constexpr size_t kMaxCost = Evaluator::kMaxReferences, kNegligibleCost = 8;
  const size_t cost = bytes / kBytesPerReference;
  // A reference cycle also exhausts the limit, but yields an error value, as in HTCondor.
  if (cost > kNegligibleCost && cost + evaluator_.reference_count_ > kMaxCost)
    throw sim::InputError({}, fmt::format("an expression's functions process more than {} MB of text; "
                                          "check for a recursive strcat(), replaceAll() or pattern",
                                          kMaxCost * kBytesPerReference / 1'000'000));
  if (cost + evaluator_.reference_count_ <= kMaxCost) evaluator_.reference_count_ += static_cast<int>(cost);
}

void Call::check_length(size_t bytes) {
  if (bytes > kMaxStringBytes)
    throw sim::InputError({}, fmt::format("an expression builds a string of more than {} MiB; check for a "
                                          "recursive strcat(), join() or replaceAll()",
                                          kMaxStringBytes >> 20));
}

const Function* find_function(Name name) {
  for (const auto table : {std::span<const Function>(kGeneralFunctions), get_number_functions(),
                           get_list_functions(), get_string_functions()}) {
    const auto found = std::ranges::find(table, name, &Function::name);
    if (found != table.end()) return &*found;
  }
  return nullptr;
}

}  // namespace headroom::classad
