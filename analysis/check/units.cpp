#include "analysis/check/units.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <optional>

#include "io/text/text.h"
#include "models/classad/printer.h"

namespace headroom::analysis {
namespace {

using namespace classad::literals;
using classad::Expr;
using classad::Op;

// An expression's value per KiB of memory; unset if it is not a memory quantity.
using Scale = std::optional<double>;
constexpr double kKibScale = 1, kMibScale = 1.0 / 1024;

// Intended factors, such as 3 times the request, are far below 1024.
constexpr double kMaxPlausibleFactor = 100;

Scale infer_scale_from_name(const std::string& spelling) {
  const std::string shared = strip_slot_prefix(spelling),
                    name = io::to_lower(shared.empty() ? spelling : shared);
  for (const char* part : {"imagesize", "setsize", "virtualmemory"})
    if (name.contains(part) && !name.ends_with("mb") && !name.ends_with("mib")) return kKibScale;
  if (name.ends_with("kb") || name.ends_with("kib")) return kKibScale;
  if (name.ends_with("mb") || name.ends_with("mib")) return kMibScale;
  for (const char* mib_attribute :
       {"memory", "requestmemory", "memoryusage", "memoryprovisioned", "totalmemory", "totalslotmemory",
        "detectedmemory", "machineattrmemory0", "match_memory"})
    if (name == mib_attribute) return kMibScale;
  return std::nullopt;
}

std::optional<double> get_constant(Expr expr) {
  return expr->op == Op::kLiteral && expr->value.is_number() ? std::optional(expr->value.get_number())
                                                             : std::nullopt;
}

class UnitChecker {
 public:
  UnitChecker(const CheckedExpression& checked, const classad::Ad& definitions, Findings& findings)
      : checked_(checked), definitions_(definitions), findings_(findings) {}

  Scale infer_scale(Expr expr) {
    constexpr int kMaxNodeCount = 20'000;
    if (++visited_count_ > kMaxNodeCount) return std::nullopt;
    if (expr->op == Op::kAttribute) return infer_attribute_scale(*expr);
    std::vector<Scale> operands;
    for (const Expr child : expr->children) operands.push_back(infer_scale(child));
    switch (expr->op) {
      case Op::kMultiply:
        for (const size_t side : {0, 1})
          if (const auto factor = get_constant(expr->children[1 - side]);
              operands[side] && factor && *factor > 0)
            return *operands[side] * *factor;
        return std::nullopt;
      case Op::kDivide: return infer_quotient_scale(expr, operands[0], operands[1]);
      case Op::kConditional: return operands[1] ? operands[1] : operands[2];
      case Op::kDefault:
      case Op::kList: return find_first_scale(operands);
      case Op::kCall: return preserves_unit(expr->name) && !operands.empty() ? operands[0] : std::nullopt;
      case Op::kAdd:
      case Op::kSubtract: return check_same_unit(expr, operands[0], operands[1]), find_first_scale(operands);
      default:
        if (classad::is_comparison(expr->op)) check_comparison(expr, operands[0], operands[1]);
        return std::nullopt;
    }
  }

  void check_same_unit(Expr expr, Scale left, Scale right) {
    if (left && right && std::max(*left / *right, *right / *left) > kMaxPlausibleFactor)
      add_warning(expr,
                  fmt::format("sets KiB against MiB, so one side is about {:.0f} times too large; ImageSize, "
                              "ResidentSetSize and "
                              "VirtualMemory are in KiB, and Memory, RequestMemory and MemoryUsage in MiB",
                              std::max(*left / *right, *right / *left)));
  }

 private:
  static Scale find_first_scale(const std::vector<Scale>& operands) {
    const auto found = std::ranges::find_if(operands, [](Scale part) { return part.has_value(); });
    return found == operands.end() ? std::nullopt : *found;
  }

  static bool preserves_unit(classad::Name function) {
    constexpr classad::Name kNames[] = {"int"_name,     "real"_name,  "floor"_name,    "ceil"_name,
                                        "ceiling"_name, "round"_name, "quantize"_name, "min"_name,
                                        "max"_name,     "sum"_name,   "avg"_name};
    return std::ranges::contains(kNames, function);
  }

  Scale infer_attribute_scale(const classad::Node& node) {
    constexpr int kMaxDepth = 8;
    const bool is_match_expansion = io::to_upper(node.spelling).starts_with("MATCH_EXP_");
    const classad::Value definition =
        definitions_.find(is_match_expansion ? classad::hash_name(node.spelling.substr(10)) : node.name);
    if (is_match_expansion && definition.is(classad::Type::kString) &&
        definition.get_text().starts_with("$$("))
      return infer_scale_from_name(
          definition.get_text().substr(3, definition.get_text().find_first_of(":)") - 3));
    if (const Scale named = infer_scale_from_name(node.spelling);
        named || !definition.is(classad::Type::kExpression) || depth_ == kMaxDepth)
      return named;
    ++depth_;
    const Scale found = infer_scale(definition.get_node());
    --depth_;
    return found;
  }

  Scale infer_quotient_scale(Expr expr, Scale numerator, Scale denominator) {
    const classad::Value a = expr->children[0]->value, b = expr->children[1]->value;
    if (a.is(classad::Type::kInteger) && b.is(classad::Type::kInteger) && b.get_number() > 0 &&
        std::fmod(a.get_number(), b.get_number()) != 0 && a.get_number() / b.get_number() < 10)
      add_warning(expr, fmt::format("is an integer division, which gives {}; write {}",
                                    a.get_integer() / b.get_integer(), a.get_number() / b.get_number()));
    check_same_unit(expr, numerator, denominator);
    const auto divisor = get_constant(expr->children[1]);
    return numerator && divisor && *divisor > 0 ? Scale(*numerator / *divisor) : std::nullopt;
  }

  void check_comparison(Expr expr, Scale left, Scale right) {
    check_same_unit(expr, left, right);
    const auto limit = get_constant(expr->children[1]);
    if (!left || !limit) return;
    const double mib = *limit / *left / 1024;
    if (*limit >= 100 && mib < 32)
      add_warning(expr, fmt::format("compares KiB: the limit is only {:.1f} MiB", mib));
    if (mib >= 1'000'000 && *left < kKibScale)
      add_warning(expr, fmt::format("compares MiB: the limit is {:.1f} TiB", mib / (1 << 20)));
    const auto gib = static_cast<uint64_t>(std::min(mib, 1e12) / 1024);
    if (expr->children[0]->name == "TotalMemory"_name && expr->op == Op::kGreaterEqual &&
        static_cast<double>(gib) * 1024 == mib && std::has_single_bit(gib % 3 == 0 ? gib / 3 : gib))
      add_warning(expr,
                  fmt::format("excludes nodes sold as {} GB, which report slightly less; compare with {:.0f}",
                              gib, mib * 0.95));
  }

  void add_warning(Expr expr, const std::string& message) {
    const std::string text = classad::to_source(expr);
    checked_.add_finding(
        findings_, Severity::kWarning,
        fmt::format("`{}{}` {}", text.substr(0, 120), text.size() > 120 ? "..." : "", message));
  }

  const CheckedExpression& checked_;
  const classad::Ad& definitions_;
  Findings& findings_;
  int depth_ = 0, visited_count_ = 0;
};

}  // namespace

std::string strip_slot_prefix(const std::string& spelling) {
  const std::string name = io::to_lower(spelling);
  const size_t prefix = name.starts_with("slot") ? 4
                        : name.starts_with("vm") ? 2
                                                 : 0,
               end = name.find_first_not_of("0123456789", prefix);
  return prefix > 0 && end > prefix && end != std::string::npos && name[end] == '_' ? spelling.substr(end + 1)
                                                                                    : "";
}

void check_units(const CheckedExpression& checked, const classad::Ad& definitions, bool expects_mib,
                 Findings& findings) {
  UnitChecker checker(checked, definitions, findings);
  const Scale scale = checker.infer_scale(checked.expr);
  if (expects_mib) checker.check_same_unit(checked.expr, scale, kMibScale);
}

}  // namespace headroom::analysis
