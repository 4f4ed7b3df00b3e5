#include "analysis/sizing/sizing_json.h"

#include <ranges>

#include "analysis/metrics/result_json.h"

namespace headroom::analysis {

std::string to_json(const Sizing& sizing) {
  Json json = {{"verdict", sizing.get_verdict()},
               {"reason", sizing.reason},
               {"notes", sizing.notes},
               {"jobs", sizing.job_count},
               {"sized_jobs", sizing.sized_job_count},
               {"learnt_from", sizing.training_job_count},
               {"scored_jobs", sizing.scored_job_count},
               {"cross_validated", sizing.is_cross_validated},
               {"used_gib_hours", sizing.used_gib_hours},
               {"attributes", sizing.attributes},
               {"ignored_attributes", sizing.ignored_attributes},
               {"required_attributes", sizing.required_attributes},
               {"derived_attributes", Json::object()},
               {"predictable", sizing.is_predictable},
               {"guessing_accuracy", sizing.majority_accuracy},
               {"classes", Json::array()},
               {"rules", Json::array()}};
  for (const auto& [column, expression] : sizing.derived_attributes)
    json["derived_attributes"][column] = expression;
  for (const auto& [attribute, accuracy] : sizing.predictors) json["predictors"][attribute] = accuracy;
  for (const PeakClass& peak_class : sizing.classes)
    json["classes"].push_back({{"jobs", peak_class.job_count},
                               {"low_mib", peak_class.low_mib},
                               {"median_mib", peak_class.median_mib},
                               {"high_mib", peak_class.high_mib}});
  for (const auto& [method, score] : std::views::zip(kSizingMethodNames, sizing.scores))
    json["scores"][std::string(method)] = {{"waste_gib_hours", score.waste_gib_hours},
                                           {"retries", score.retry_count}};
  for (const SizingRule& rule : sizing.rules)
    json["rules"].push_back({{"condition", rule.condition.empty() ? "true" : rule.condition},
                             {"scales_with", rule.scales_with},
                             {"ladder_mib", rule.ladder_mib},
                             {"jobs", rule.job_count},
                             {"learnt_from", rule.training_job_count}});
  json["as_submitted"] = build_metrics_json(sizing.as_submitted);
  json["as_sized"] = build_metrics_json(sizing.as_sized);
  return serialize_json(json);
}

}  // namespace headroom::analysis
