#include "models/condor/ads/match_attributes.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "models/classad/printer.h"
#include "models/condor/ads/slot_ad.h"

namespace headroom::condor {
namespace {

using namespace classad::literals;
using classad::hash_name;
using classad::Type;
using classad::Value;

class MatchRecorder {
 public:
  MatchRecorder(AdEvaluator& evaluator, Claim& claim)
      : evaluator_(evaluator),
        claim_(claim),
        job_(*claim.job),
        ad_(evaluator, job_),
        slot_(evaluator, claim) {}

  // Returns false if a reference has neither a value nor a default.
  bool expand_attribute(const std::string& attribute) {
    const Value original = ad_.find_declared(hash_name(attribute));
    if (!original.is(Type::kString)) return true;
    std::string text = original.get_text();
    for (size_t position = 0; (position = text.find("$$(", position)) != std::string::npos;) {
      const size_t end = text[position + 3] == '[' ? text.find("])", position) + 1 : text.find(')', position);
      if (end == 0 || end == std::string::npos) return false;
      const std::optional<std::string> expansion =
          expand_reference(text.substr(position + 3, end - position - 3));
      if (!expansion) return false;
      text.replace(position, end + 1 - position, *expansion);
      position += expansion->size();
    }
    claim_.has_expansions = true;
    claim_.cold.expansions.set(hash_name(attribute), evaluator_.make_string(text));
    job_.set_attribute(hash_name("MATCH_EXP_" + attribute), evaluator_.make_string(text));
    return true;
  }

  void record_machine_attribute(const std::string& attribute) {
    const int64_t length = std::clamp<int64_t>(
        ad_.find_declared("JobMachineAttrsHistoryLength"_name).to_integer().value_or(1), 1, 100);
    const auto get_history_name = [&](int64_t age) {
      return hash_name(fmt::format("MachineAttr{}{}", attribute, age));
    };
    for (int64_t age = length - 1; age > 0; --age)
      job_.set_attribute(get_history_name(age), job_.attributes->find(get_history_name(age - 1)));
    job_.set_attribute(get_history_name(0), evaluator_.resolve(slot_.find(hash_name(attribute)), slot_, ad_));
  }

 private:
  std::optional<std::string> expand_reference(const std::string& reference) {
    Value value;
    const size_t colon = reference.find(':');
    if (reference.starts_with('[')) {
      value = evaluator_.evaluate(evaluator_.interpreter.compile(reference.substr(1, reference.size() - 2)),
                                  ad_, slot_);
    } else {
      value = evaluator_.resolve(slot_.find(hash_name(reference.substr(0, colon))), slot_, ad_);
      if (value.is(Type::kUndefined))
        return colon == std::string::npos ? std::nullopt : std::optional(reference.substr(colon + 1));
      job_.set_attribute(hash_name("MATCH_" + reference.substr(0, colon)), value);
    }
    return value.is(Type::kString) ? value.get_text() : classad::to_source(value);
  }

  AdEvaluator& evaluator_;
  Claim& claim_;
  QueuedJob& job_;
  JobAd ad_;
  SlotAd slot_;
};

}  // namespace

bool has_match_attributes(const ScheddPolicy& policy, const workload::Catalog& catalog) {
  return !policy.machine_attributes.empty() || !policy.match_attributes.empty() ||
         std::ranges::any_of(catalog.submissions, [](const workload::Submission& submission) {
           return !submission.match_attributes.empty() ||
                  submission.attributes.find("JobMachineAttrs"_name).is(Type::kString);
         });
}

const std::string* record_match(AdEvaluator& evaluator, Claim& claim) {
  const ScheddPolicy& policy = evaluator.state.pool.schedd;
  const workload::Submission& submission = evaluator.state.catalog.submissions[claim.job->spec->submission];
  if (std::exchange(claim.has_expansions, false)) claim.cold.expansions.clear();
  MatchRecorder recorder(evaluator, claim);
  for (const std::string& attribute : policy.machine_attributes) recorder.record_machine_attribute(attribute);
  if (const Value job_list = submission.attributes.find("JobMachineAttrs"_name); job_list.is(Type::kString))
    for (const auto attribute : absl::StrSplit(job_list.get_text(), absl::ByAnyChar(", "), absl::SkipEmpty()))
      recorder.record_machine_attribute(std::string(attribute));
  for (const auto* attributes : {&policy.match_attributes, &submission.match_attributes})
    for (const std::string& attribute : *attributes)
      if (!recorder.expand_attribute(attribute))
        return &evaluator.make_string("Cannot expand $$ expression in " + attribute).get_text();
  return nullptr;
}

}  // namespace headroom::condor
