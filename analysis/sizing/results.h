#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/metrics/summary.h"
#include "io/scenario/scenario.h"

// The results of `size`, as plain data.
namespace headroom::analysis {

// A cluster of jobs with similar peaks.
struct PeakClass {
  double job_count = 0, fraction = 0;
  double low_mib = 0, median_mib = 0, high_mib = 0;  // The minimum, median and maximum peak.
};

// The leave-one-out accuracy with which an attribute known at submission predicts a job's class.
struct ClassPredictor {
  std::string attribute;
  double accuracy = 0;
};

// The requests for the jobs that match a condition.
struct SizingRule {
  std::string condition;           // A ClassAd expression over the job file's columns; empty for all jobs.
  std::string scales_with;         // The attribute that the requests are linear in, if any.
  std::vector<double> ladder_mib;  // The first request, then each retry, for the median job.
  double job_count = 0, training_job_count = 0;
  double median_peak_mib = 0, max_peak_mib = 0;  // Of the training jobs.
};

enum class SizingMethod : uint8_t { kAsSubmitted, kSingleLadder, kLearnt, kExactPeaks };

// The keys of `scores` in sizing.json, in the order of SizingMethod.
constexpr std::array<std::string_view, 4> kSizingMethodNames = {"as submitted", "one size for all", "learnt",
                                                                "exact peaks"};

// Memory allocated and not used, over all attempts.
struct SizingScore {
  double waste_gib_hours = 0;
  double retry_count = 0;
};

// Why the rules should or should not be installed.
enum class SizingOutcome : uint8_t {
  kLessWaste,
  kMoreCompleted,
  kNoMeasurements,
  kNoEligibleJobs,
  kNoMemoryLimit,
  kFewerCompleted,
  kMoreNodeOomKills,
  kLowerThroughput,
  kNoGain,
};

struct Sizing {
  const SizingScore& get_score(SizingMethod method) const { return scores[std::to_underlying(method)]; }
  bool recommends_change() const {
    return outcome == SizingOutcome::kLessWaste || outcome == SizingOutcome::kMoreCompleted;
  }
  std::string_view get_verdict() const { return recommends_change() ? "change" : "keep"; }

  SizingOutcome outcome = SizingOutcome::kNoGain;
  std::string reason;              // `outcome` as a sentence, with its values.
  std::vector<std::string> notes;  // Limits of the rules, and what submitters must do.

  std::vector<PeakClass> classes;          // Smallest first.
  std::vector<ClassPredictor> predictors;  // Best first.
  double majority_accuracy = 0;            // Of always predicting the majority class.
  bool is_predictable = false;

  std::vector<SizingRule> rules;
  std::vector<std::string> attributes, ignored_attributes;  // Ignored ones look like outcomes.
  std::vector<std::string> required_attributes;             // Rules read them, and submitters must set them.
  std::vector<std::pair<std::string, std::string>> derived_attributes;  // Each column with its expression.
  double job_count = 0, training_job_count = 0, sized_job_count = 0;

  // Scored on the jobs outside the training set or, if there are none, by cross-validation.
  bool is_cross_validated = false, is_scored_in_sample = false;
  double scored_job_count = 0, used_gib_hours = 0;
  std::array<SizingScore, kSizingMethodNames.size()> scores{};

  Summary as_submitted, as_sized;                 // The baseline, simulated without and with the rules.
  std::optional<io::Scenario> proposed_scenario;  // Has the rules whatever the verdict, if any were learnt.
  std::string config_text, submit_text;  // requests.config and requests.sub; only comments for `keep`.
};

}  // namespace headroom::analysis
