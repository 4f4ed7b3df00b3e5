#pragma once

#include <absl/container/flat_hash_set.h>

#include "io/condor/submit.h"
#include "io/workload/curve_file.h"
#include "io/workload/workload_files.h"

namespace headroom::io {

// Builds one workload from any number of sources, and interns owners and submissions.
class WorkloadBuilder {
 public:
  WorkloadBuilder(const WorkloadFiles& files, classad::Dialect dialect, InputTracker& inputs);

  // Appends a catalog row and its job. Call finalize_job() before adding the next.
  workload::Job& add_job(std::string_view id, const sim::SourceLocation& origin);
  void finalize_job(workload::Job& job);
  uint32_t intern_owner(std::string_view name);
  void add_history(const workload::Job& job, workload::Censoring bound,
                   const workload::RecordedOutcome& recorded);

  // Commands apply in this order: the submit file's, the job's requests, its `commands`.
  void set_submission(workload::Job& job, std::string_view request_expression, std::string_view commands,
                      bool has_cpus, const sim::SourceLocation& origin);
  uint32_t intern_submission(const std::string& commands, const sim::SourceLocation& origin);

  size_t intern_column(const std::string& column_name);
  void set_attribute(const workload::Job& job, size_t column, classad::Value value);

  // Parses `text` as an integer, boolean or string. `real` is its value if it is a non-integer number.
  classad::Value parse_attribute_value(std::string_view text, std::optional<double> real);

  LoadedWorkload build_workload();

  workload::Catalog& get_catalog() { return *catalog_; }
  const CurveNames& get_curves() const { return curves_; }

  LoadedWorkload loaded;

 private:
  void check_id(std::string_view id, const sim::SourceLocation& origin);

  classad::Dialect dialect_;
  std::shared_ptr<workload::Catalog> catalog_ = std::make_shared<workload::Catalog>();
  CurveNames curves_;
  SubmitCommands common_commands_;
  absl::flat_hash_map<std::string, uint32_t> owners_, submissions_;
  absl::flat_hash_set<std::string> seen_ids_;
  std::string key_;
  sim::Time last_submit_{};
  bool is_sorted_ = true;
};

}  // namespace headroom::io
