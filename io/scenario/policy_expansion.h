#pragma once

#include "io/condor/config.h"
#include "io/scenario/policy_settings.h"
#include "models/condor/config/node_group.h"

// The shorthands that stand for rules. A rule is a few macros, which a later file can redefine, and hooks
// that add those macros to the site's own knobs once.
namespace headroom::io {

enum class RuleKind : uint8_t { kHoldAbove, kRetry, kWholeMachine };

struct RuleChange {
  RuleKind kind;
  ConfigWriter statements;
};

// Each takes `config` from the rules of `before` to those of `after`, and returns what it read for that.
// A rule that `config` already has is left out.
std::vector<RuleChange> update_access_point_rules(Config& config, const PolicySettings& before,
                                                  const PolicySettings& after, const condor::Release& release,
                                                  std::span<const condor::NodeGroup> groups);
std::vector<RuleChange> update_execute_point_rules(Config& config, const PolicySettings& before,
                                                   const PolicySettings& after,
                                                   const condor::Hardware& hardware);

constexpr std::string_view kRetryTransform = "RetryMemory";

// The origin of the knobs in Scenario::installed_config.
constexpr const char* kGeneratedConfigName = "the generated configuration";

}  // namespace headroom::io
