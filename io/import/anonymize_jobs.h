#pragma once

#include "io/anonymize/anonymizer.h"
#include "io/trace/trace.h"

namespace headroom::io::trace {

// Registers the jobs' owners, groups and programs as private names.
void add_job_names(const Trace& trace, Anonymizer& anonymizer);

// The replacement of each distinct text in a trace's jobs.
class JobReplacements {
 public:
  // Registers the values of the jobs' attributes with `anonymizer`.
  JobReplacements(const Trace& trace, Anonymizer& anonymizer);

  // Call once all attribute values are registered, since commands may hold patterns.
  void replace_commands(const Trace& trace);

  void apply(Trace& trace) const;

 private:
  using Replacements = absl::flat_hash_map<std::string_view, std::string>;

  void add_value(std::string_view attribute, std::string_view value);
  void add_submitter(const JobRecord& job);

  Anonymizer& anonymizer_;
  Replacements strings_, attribute_names_, commands_;
  absl::flat_hash_set<std::pair<std::string_view, std::string_view>> attribute_values_;
};

}  // namespace headroom::io::trace
