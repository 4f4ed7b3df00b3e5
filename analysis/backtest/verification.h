#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analysis/backtest/result.h"

namespace headroom::analysis {

// The effect of the backtest on the results of `recommend`, `capacity` and `size`.
struct Verification {
  std::optional<BacktestResult> backtest{};  // Unset if the jobs have no record.
  bool ignores_failure = false;              // From --ignore-backtest.

  bool has_failed() const { return backtest && !backtest->agrees(); }
  bool is_unverified() const { return has_failed() && !ignores_failure; }
};

constexpr std::string_view kUnverifiedVerdict = "unverified";

// The text of backtest.json.
std::string to_json(const BacktestResult& result);

// What the failure means for the verdict. Requires has_failed().
std::string describe_failure(const Verification& verification);

// Adds `backtest` to the JSON object in `json_text`. If unverified, it also replaces `verdict`, and keeps
// the original as `verdict_if_verified`.
std::string apply_to_json(const Verification& verification, const std::string& json_text);

// Starts a configuration or submit file with a comment on the failure, if there is one. If unverified, it
// also comments out the file's rules.
std::string apply_to_rules(const Verification& verification, const std::string& rules);

}  // namespace headroom::analysis
