#include "analysis/backtest/verification.h"

#include <fmt/format.h>

#include "analysis/backtest/description.h"
#include "analysis/metrics/result_json.h"
#include "io/condor/config_writer.h"

namespace headroom::analysis {
namespace {

// NaN is serialized as null.
Json build_comparison_json(double recorded, double simulated, Agreement agreement) {
  return {{"recorded", recorded},
          {"simulated", simulated},
          {"agrees", agreement == Agreement::kNotRecorded ? Json() : Json(agreement == Agreement::kAgrees)},
          {"status", get_label(agreement).key}};
}

Json build_waits_json(const std::vector<WaitComparison>& rows) {
  Json list = Json::array();
  for (const WaitComparison& row : rows) {
    Json entry = {{"name", row.name}, {"jobs", row.job_count}};
    entry.update(build_comparison_json(row.recorded_s, row.simulated_s, row.agreement));
    list.push_back(std::move(entry));
  }
  return list;
}

Json build_summary_json(const BacktestResult& result) {
  Json causes = Json::array();
  for (const DisagreementCause cause : result.causes)
    causes.push_back({{"cause", get_label(cause).key}, {"message", get_label(cause).text}});
  return {{"agrees", result.agrees()}, {"summary", describe_agreement(result)}, {"causes", causes}};
}

}  // namespace

std::string to_json(const BacktestResult& result) {
  Json json = build_summary_json(result);
  json["pool"] = get_label(result.source).key;
  for (const auto& [metric, recorded, simulated, agreement] : result.metrics)
    json["figures"][std::string(get_label(metric).key)] =
        build_comparison_json(recorded, simulated, agreement);
  json["wait_mean_s_by_owner"] = build_waits_json(result.owner_waits);
  json["wait_mean_s_by_node_group"] = build_waits_json(result.node_group_waits);
  json["node_groups_recorded"] = result.has_recorded_node_groups;
  return serialize_json(json);
}

std::string describe_failure(const Verification& verification) {
  return fmt::format("The backtest failed. {} {}", describe_agreement(verification.backtest.value()),
                     verification.ignores_failure
                         ? "--ignore-backtest was given, so the result stands without verification."
                         : "The result is therefore unverified, and any rules are commented out. Correct the "
                           "model, or give --ignore-backtest.");
}

std::string apply_to_json(const Verification& verification, const std::string& json_text) {
  if (!verification.backtest) return json_text;
  Json json = Json::parse(json_text);
  if (verification.is_unverified()) {
    for (const std::string key : {"verdict", "reason"})
      if (json.contains(key)) json[key + "_if_verified"] = Json(json[key]);
    json["verdict"] = kUnverifiedVerdict;
    json["reason"] = describe_failure(verification);
  }
  json["backtest"] = build_summary_json(*verification.backtest);
  json["backtest"]["ignored"] = verification.has_failed() && verification.ignores_failure;
  return serialize_json(json);
}

std::string apply_to_rules(const Verification& verification, const std::string& rules) {
  if (!verification.backtest || !verification.has_failed()) return rules;
  std::string header = verification.is_unverified() ? fmt::format("Verdict: {}.\n", kUnverifiedVerdict) : "";
  header += describe_failure(verification) + "\n";
  for (const DisagreementCause cause : verification.backtest->causes)
    header += fmt::format("Likely cause: {}\n", get_label(cause).text);
  return verification.is_unverified() ? io::comment_out(rules, header)
                                      : io::format_comment(header) + "\n" + rules;
}

}  // namespace headroom::analysis
