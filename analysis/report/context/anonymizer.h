#pragma once

#include <map>

#include "analysis/experiment/experiment.h"
#include "io/anonymize/anonymizer.h"

namespace headroom::analysis::report {

// Filters all user-supplied text that enters a report. If anonymization is off, text is returned unchanged.
// Not thread-safe: a word gets its pseudonym when it is first replaced.
class ReportAnonymizer {
 public:
  explicit ReportAnonymizer(bool enabled);

  bool is_anonymizing() const { return is_anonymizing_; }

  // Owners, accounting groups and node groups get numbers, in order of appearance.
  void register_names(const CompiledScenario& compiled_scenario, const workload::Catalog& catalog);
  void register_names(const std::string& name, const std::string& kind);

  std::string anonymize_name(const std::string& name) const;

  // For prose. Replaces the registered names, and every token that is quoted or looks like a path, host or
  // knob.
  std::string anonymize_text(std::string_view text) const;

  // For configuration, submit commands, expressions, and scenario keys and values. Replaces every word that
  // is not HTCondor's or Headroom's, and removes comments.
  std::string anonymize_code(std::string_view code) const;

 private:
  std::string replace_prose(std::string_view prose) const;

  bool is_anonymizing_;
  mutable io::Anonymizer anonymizer_;
  std::map<std::string, int> counts_by_kind_;
};

}  // namespace headroom::analysis::report
