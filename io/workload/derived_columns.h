#pragma once

#include <string>
#include <string_view>

#include "models/condor/config/releases.h"

namespace headroom::io {

constexpr std::string_view kExecutableAttribute = "Cmd";

// The values in jobs.csv that `import` derives from other attributes of a job ad.
enum class DerivedColumn {
  kTask,   // The base name of Cmd.
  kOwner,  // The accounting user, or else Owner, without a domain.
  kGroup,  // AcctGroup, or else the group part of AccountingGroup.
};

// The ClassAd expression that computes `column` in a real job ad. Generated rules must test this.
std::string get_derivation(DerivedColumn column, const condor::Release& release);

}  // namespace headroom::io
