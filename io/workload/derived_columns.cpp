#include "io/workload/derived_columns.h"

#include <fmt/format.h>

#include <utility>

// No expression here contains a backslash, which HTCondor's two ClassAd syntaxes read differently.
namespace headroom::io {
namespace {

bool has_replace_function(const condor::Release& release) { return release.version >= 90000; }

// The part of `attribute` after its last `separator`. Prefers replace(), which allocates no list.
std::string format_last_component(std::string_view attribute, char separator,
                                  const condor::Release& release) {
  return has_replace_function(release)
             ? fmt::format(R"(replace(".*[{1}]", {0}, "", "s"))", attribute, separator)
             : fmt::format(R"(split({0}, "{1}")[size(split({0}, "{1}")) - 1])", attribute, separator);
}

}  // namespace

std::string get_derivation(DerivedColumn column, const condor::Release& release) {
  const std::string accounting_user = format_last_component("AccountingGroup", '.', release);
  switch (column) {
    case DerivedColumn::kTask: return format_last_component(kExecutableAttribute, '/', release);
    case DerivedColumn::kOwner: {
      const std::string user = fmt::format(
          "ifThenElse(isString(AcctGroupUser), AcctGroupUser, "
          "ifThenElse(isUndefined(AcctGroup) && isString(AccountingGroup), {}, Owner))",
          accounting_user);
      return has_replace_function(release) ? fmt::format(R"(replace("@.*", {}, ""))", user)
                                           : fmt::format("splitUserName({})[0]", user);
    }
    case DerivedColumn::kGroup:
      return fmt::format(
          "ifThenElse(isUndefined(AcctGroup) && isUndefined(AcctGroupUser) && isString(AccountingGroup) && "
          R"(regexp("[.]", AccountingGroup), substr(AccountingGroup, 0, -1 - size({})), AcctGroup))",
          accounting_user);
  }
  std::unreachable();
}

}  // namespace headroom::io
