#pragma once

#include <string>

#include "analysis/sizing/results.h"
#include "analysis/sizing/rule_set.h"
#include "io/condor/config_writer.h"
#include "models/condor/config/pool.h"

namespace headroom::analysis {

// What distinguishes `rule` from the others, over the job file's columns. Empty if it is the only rule.
std::string format_rule_condition(const SizingRuleScope& rule);

// For requests.sub: a block of submit commands for each rule.
io::ConfigWriter write_submit_rules(const RuleSet& rules, const condor::Pool& pool);

// For requests.config: the access point's transforms and release rule.
io::ConfigWriter write_config_rules(const RuleSet& rules, const condor::Pool& pool);

// The verdict and its reason as comments. The notes and `rules` follow only if the verdict is `change`.
std::string format_rules_file(const Sizing& sizing, const io::ConfigWriter& rules);

}  // namespace headroom::analysis
