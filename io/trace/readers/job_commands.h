#pragma once

#include "io/trace/readers/raw_ad.h"
#include "io/trace/trace.h"
#include "models/classad/evaluator.h"

namespace headroom::io::trace {

// Whether an attribute is a result of running the job, which it did not have at submission.
bool is_runtime_attribute(std::string_view attribute);

// Whether the simulation gives every job this attribute itself.
bool is_set_by_simulation(classad::Name attribute);

// Reconstructs a job's requests and memory-related submit commands from its ad.
class SubmitCommandExtractor {
 public:
  explicit SubmitCommandExtractor(Trace& trace) : trace_(trace) {}

  void extract_commands(const RawAd& ad, const std::string& release, JobRecord& job);

 private:
  void read_request(const RawAd& ad, const std::string& release, JobRecord& job);
  void read_retries(const RawAd& ad, JobRecord& job);
  void add_submitter(const RawAd& ad, const JobRecord& job);
  bool add_expression(const RawAd& ad, const std::string& command, classad::Name attribute);
  void add_definitions(const RawAd& ad, classad::Expr expr);
  void add_command(const std::string& command, const std::string& value);
  double evaluate_at_submission(const RawAd& ad, classad::Name attribute);

  Trace& trace_;
  std::unique_ptr<classad::Evaluator> evaluator_;
  int64_t ad_count_ = 0;
  std::string commands_;
  classad::Attributes defined_;  // The job's own attributes that its commands mention.
};

}  // namespace headroom::io::trace
