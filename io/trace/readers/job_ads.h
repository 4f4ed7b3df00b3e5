#pragma once

#include "io/trace/readers/job_commands.h"

namespace headroom::io::trace {

struct JobAdOptions {
  bool trust_image_size = false;  // With cgroups it is a peak sampled far more often than ResidentSetSize.
  absl::flat_hash_map<classad::Name, std::string> kept_attributes;
};

// Converts job ads from the history, the queue or the epoch history into job records.
class JobAdReader {
 public:
  JobAdReader(JobAdOptions options, Trace& trace)
      : options_(std::move(options)), trace_(trace), commands_(trace) {}

  void add_ad(const RawAd& ad);

 private:
  void read_identity(const RawAd& ad, JobRecord& job);
  void read_peak(const RawAd& ad, JobRecord& job);
  void keep_attributes(const RawAd& ad, JobRecord& job);

  JobAdOptions options_;
  Trace& trace_;
  SubmitCommandExtractor commands_;
};

}  // namespace headroom::io::trace
