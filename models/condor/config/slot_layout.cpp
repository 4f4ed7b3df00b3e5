#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <array>
#include <cmath>

#include "models/classad/evaluator.h"
#include "models/condor/config/node_group.h"

namespace headroom::condor {
namespace {

enum Resource : size_t { kCpus, kMemory, kSwap, kResourceCount };
constexpr const char* kResourceNames[] = {"cores", "MiB of memory", "KiB of virtual memory"};

// nullopt means `auto`: an equal fraction of the resources not assigned to other slots.
using Amounts = std::array<std::optional<double>, kResourceCount>;
using Totals = std::array<double, kResourceCount>;

struct SlotType {
  int type;
  int count;
  bool partitionable;
  Amounts amounts;
};

std::optional<double> parse_amount(const std::string& text, size_t resource, double total,
                                   const KnobReader& startd, const std::string& knob) {
  if (absl::AsciiStrToLower(text) == "auto") return std::nullopt;
  double number = 0, divisor = 0;
  const size_t slash = text.find('/');
  if (text.ends_with('%') && absl::SimpleAtod(text.substr(0, text.size() - 1), &number))
    return total * number / 100;
  if (slash != std::string::npos && absl::SimpleAtod(text.substr(0, slash), &number) &&
      absl::SimpleAtod(text.substr(slash + 1), &divisor) && divisor > 0)
    return total * number / divisor;
  if (const size_t unit = text.find_first_of("KMGTkmgt"); resource != kCpus && unit != std::string::npos &&
                                                          text.size() - unit <= 2 &&
                                                          absl::SimpleAtod(text.substr(0, unit), &number)) {
    const auto power = static_cast<int>(std::string_view("KMGT").find(absl::ascii_toupper(text[unit])));
    return std::ldexp(number, 10 * (resource == kMemory ? power - 1 : power));
  }
  const classad::Value value = classad::Evaluator().evaluate(startd.parse_expression(knob, text), {});
  if (!value.is_number())
    startd.throw_error(knob, fmt::format("`{}` is not a quantity, a fraction or `auto`", text));
  return value.get_number();
}

Amounts read_amounts(const KnobReader& startd, const std::string& knob, const Totals& totals) {
  Amounts amounts;
  std::array<bool, kResourceCount> named{};
  for (const auto item :
       absl::StrSplit(startd.get_text(knob), absl::ByAnyChar(",\n"), absl::SkipWhitespace())) {
    const size_t equals = item.find('=');
    const std::string text(absl::StripAsciiWhitespace(item.substr(equals + 1)));
    const std::string name = absl::AsciiStrToLower(absl::StripAsciiWhitespace(item.substr(0, equals)));
    const std::array<bool, kResourceCount> is_named = {name[0] == 'c', name[0] == 'm' || name[0] == 'r',
                                                       name[0] == 's' || name[0] == 'v'};
    for (size_t resource = 0; resource < kResourceCount; ++resource) {
      if (equals == std::string::npos ? named[resource] : !is_named[resource]) continue;
      named[resource] = equals != std::string::npos;
      amounts[resource] = parse_amount(text, resource, totals[resource], startd, knob);
    }
  }
  return amounts;
}

std::vector<SlotType> read_types(const KnobReader& startd, const Release& release, const Totals& totals) {
  constexpr double kMaxSlotCount = 100'000;
  const auto read_slot_count = [&](const std::string& knob) {
    const double count = startd.get_number(knob, 0, 0);
    if (count > kMaxSlotCount)
      startd.throw_error(knob, fmt::format("must be at most {}, not {}", kMaxSlotCount, count));
    return static_cast<int>(count);
  };
  std::vector<SlotType> types;
  for (int type = 1; type <= kMaxSlotTypeCount; ++type) {
    const std::string knob = fmt::format("SLOT_TYPE_{}", type);
    if (const int count = read_slot_count("NUM_SLOTS_TYPE_" + std::to_string(type)); count > 0)
      types.push_back(
          {type, count, startd.get_flag(knob + "_PARTITIONABLE"), read_amounts(startd, knob, totals)});
  }
  if (!types.empty()) return types;
  const int count = read_slot_count("NUM_SLOTS");
  const bool partitionable =
      startd.get_flag("SLOT_TYPE_0_PARTITIONABLE", count == 0 || release.partitions_slots_by_default());
  return {{0,
           count > 0       ? count
           : partitionable ? 1
                           : static_cast<int>(std::min(totals[kCpus], kMaxSlotCount)),
           partitionable,
           {}}};
}

void distribute_resource(std::vector<SlotType>& types, size_t resource, double total,
                         const KnobReader& startd) {
  double remaining = total;
  int auto_slot_count = 0;
  for (SlotType& type : types) {
    std::optional<double>& amount = type.amounts[resource];
    if (amount) amount = std::floor(*amount + 1e-6);
    remaining -= amount.value_or(0) * type.count;
    auto_slot_count += amount ? 0 : type.count;
  }
  for (SlotType& type : types) {
    std::optional<double>& amount = type.amounts[resource];
    if (!amount) amount = std::floor(remaining / auto_slot_count);
    if (resource != kSwap && (remaining < 0 || *amount < 1))
      startd.throw_error(
          type.type == 0 ? "NUM_SLOTS" : "NUM_SLOTS_TYPE_" + std::to_string(type.type),
          fmt::format("the slots do not fit in the node's {:.0f} {}", total, kResourceNames[resource]));
  }
}

}  // namespace

std::vector<SlotConfig> compute_slot_layout(const KnobReader& startd, const Release& release, Resources node,
                                            Kib virtual_memory) {
  const Totals totals = {static_cast<double>(node.cpus), node.memory.to_double(), virtual_memory.to_double()};
  std::vector<SlotType> types = read_types(startd, release, totals);
  for (size_t resource = 0; resource < kResourceCount; ++resource)
    distribute_resource(types, resource, totals[resource], startd);
  std::vector<SlotConfig> slots;
  for (const SlotType& type : types) {
    const auto amount = [&](Resource resource) {
      return static_cast<int64_t>(std::max(0.0, *type.amounts[resource]));
    };
    for (int i = 0; i < type.count; ++i)
      slots.push_back({static_cast<int>(slots.size()) + 1,
                       type.type,
                       type.partitionable,
                       {static_cast<int32_t>(amount(kCpus)), Mib{amount(kMemory)}},
                       Kib{amount(kSwap)},
                       nullptr});
  }
  return slots;
}

}  // namespace headroom::condor
