#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/classad/ad.h"
#include "models/classad/transform.h"
#include "models/workload/curve.h"
#include "sim/input_error.h"

namespace headroom::workload {

constexpr uint32_t kFlatCurve = 0;
constexpr uint32_t kDefaultSubmission = 0;
constexpr int32_t kNoRequest = -1;

// A job's actual runtime and memory usage.
struct ResourceUsage {
  sim::Duration runtime{};
  uint32_t peak_kib = 0, curve = kFlatCurve;
};

// A job's requests and actual usage. Indexes refer to the Catalog.
struct Job {
  sim::Time submit{};
  sim::Duration runtime{};  // On a node of speed 1.
  uint32_t peak_kib = 0;
  int32_t request_mib = kNoRequest;  // A request in `submission` takes precedence.
  int32_t request_cpus = 1;
  uint32_t row = 0;
  uint32_t copy = 0;  // Repetition index of `row` in a resampled workload.
  uint32_t owner = 0;
  uint32_t curve = kFlatCurve;
  uint32_t submission = kDefaultSubmission;

  ResourceUsage get_usage() const { return {runtime, peak_kib, curve}; }
};

// The compiled form of a set of submit commands, shared by all jobs that have these commands.
struct Submission {
  classad::Attributes attributes;
  std::optional<classad::Transform> on_evict;  // From retry_request_memory.
  std::vector<std::string> match_attributes;   // Attributes that contain `$$(...)`.
  std::vector<std::string> unsimulated;        // Commands that affect scheduling but are not modelled.
  sim::SourceLocation location;
};

// A job attribute with a value, or `absent`, for each row.
struct Column {
  std::string spelling;
  classad::Name name;
  std::vector<classad::Value> cells;
};

// The attribute that identifies a job's program. Jobs with the same task and owner are treated as similar.
constexpr std::string_view kTaskAttribute = "Task";

// The reason that a row's peak, and possibly its runtime, is only a lower bound.
enum class Censoring : uint8_t { kNone, kUnmeasured, kUnfinished, kKilled };

// The longest interval between the samples behind RecordedOutcome::sustained_mib.
constexpr double kSustainedIntervalS = 300;

// A job's outcome in the real pool. A value missing from the trace is NaN.
struct RecordedOutcome {
  float wait_s = NAN;             // From submission to the first start.
  float turnaround_s = NAN;       // From submission to the end of the last attempt.
  float busy_s = NAN;             // Slot time, summed over all attempts.
  float held = NAN;               // 1 if the job was ever held for memory usage.
  float sample_interval_s = NAN;  // Between the samples whose maximum is the peak.
  float sustained_mib = NAN;      // Usage never exceeded this for longer than kSustainedIntervalS.
  int32_t node_group = -1;        // An index into Catalog::recorded_node_groups, or -1 if it is not known.
};

// The tables that jobs index into, shared by resampled workloads.
class Catalog {
 public:
  std::vector<std::string> owners;
  std::vector<Curve> curves{Curve::make_flat()};
  std::vector<Submission> submissions{1};
  std::vector<Column> columns;
  classad::Arena arena;

  // Indexed by row. Rows after the last non-default entry are omitted to save memory.
  std::vector<Censoring> censoring;
  std::vector<RecordedOutcome> recorded;
  std::vector<std::string> recorded_node_groups;

  // Returns a mutable copy of `base`. It retains `base`, whose arena its values point into.
  static std::shared_ptr<Catalog> make_extension(const std::shared_ptr<const Catalog>& base);

  uint32_t get_row_count() const { return static_cast<uint32_t>(id_ends_.size() - 1); }
  std::string_view get_id(uint32_t row) const {
    return {ids_.data() + id_ends_[row], id_ends_[row + 1] - id_ends_[row]};
  }
  void reserve_rows(size_t count);
  void add_row(std::string_view id);

 private:
  std::shared_ptr<const Catalog> base_;
  std::string ids_;
  std::vector<size_t> id_ends_{0};
};

// Immutable after construction, and shared by all threads.
struct Workload {
  std::shared_ptr<const Catalog> catalog;
  std::vector<Job> jobs;           // In order of submission.
  uint32_t warm_up_job_count = 0;  // Leading jobs excluded from wait time metrics.

  std::string get_job_id(const Job& job) const {
    return std::string(catalog->get_id(job.row)) + (job.copy > 0 ? "#" + std::to_string(job.copy + 1) : "");
  }
};

}  // namespace headroom::workload
