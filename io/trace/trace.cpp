#include "io/trace/trace.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/condor/submit.h"
#include "io/file/limits.h"
#include "io/text/quantities.h"
#include "io/trace/merge.h"
#include "io/trace/trace_files.h"

namespace headroom::io::trace {
namespace {

// A job id repeats only across schedds, or after a queue reset.
constexpr size_t kMaxSameIdCount = 256;

constexpr const char* kInvalidCommandsNote =
    "have rules or a group that condor_submit would not take, and go without them";

// Returns the message for the first out-of-range field of `job`, or nullptr.
const char* find_range_error(const JobRecord& job) {
  constexpr double kMaxTimestampS = 1e10;
  if (job.runtime_s < 0 || job.runtime_s > sim::to_seconds(kMaxDuration))
    return "its run time is negative or over 120 years";
  if (job.submit_s < 0 || job.submit_s > kMaxTimestampS || job.first_start_s < 0 ||
      job.first_start_s > kMaxTimestampS)
    return "its date is before 1970 or after 2286";
  if (job.peak_mib > sim::to_real_mib(workload::kMaxUsage)) return "its peak is over 4 TiB";
  if (job.request.mib < 0 || job.request.mib > limits::kMaxMemoryMib)
    return "its request is negative or over 1024 TiB";
  return job.cpus > limits::kMaxCpuCount ? "it has more cores than any node" : nullptr;
}

}  // namespace

int round_up_cpus(double cpus) {
  return static_cast<int>(std::clamp<double>(std::ceil(value_or(cpus, 1)), 1, INT32_MAX));
}

std::string format_dropped_command_note(std::string_view command) {
  return fmt::format("have a `{}` that the `submit` column cannot hold, and go without it", command);
}

void Trace::add_job(JobRecord record, const sim::SourceLocation& origin) {
  if (const char* error_message = find_range_error(record))
    return skip_record("has an out-of-range value", origin, error_message);
  if (std::ssize(jobs) >= limits::kMaxJobCount)
    throw sim::InputError(
        origin, fmt::format("there are more than {} jobs; import a shorter period", limits::kMaxJobCount));
  if (record.clock == ClockType::kUnix) latest_unix_s = std::fmax(latest_unix_s, record.submit_s);
  if (!record.id.empty()) {
    // Outside HTCondor an id is not unique, so the key includes the submit time.
    const bool by_id = record.from_htcondor;
    auto& same_id_indexes = by_id_[by_id ? record.id : fmt::format("{} {}", record.id, record.submit_s)];
    for (const uint32_t index : same_id_indexes) {
      JobRecord& earlier = jobs[index];
      const std::optional<double> offset = match_duplicate(earlier, record);
      if (!offset) continue;
      if (earlier.clock != record.clock && has_value(earlier.submit_s + record.submit_s))
        ++clock_offsets_[*offset];
      shift_times(record, -*offset);
      merge_records(earlier, std::move(record));
      ++merged_count;
      return;
    }
    if (same_id_indexes.size() == kMaxSameIdCount) same_id_indexes.erase(same_id_indexes.begin());
    same_id_indexes.push_back(static_cast<uint32_t>(jobs.size()));
  }
  jobs.push_back(std::move(record));
}

void Trace::skip_record(const std::string& reason, const sim::SourceLocation& origin,
                        const std::string& detail) {
  SkipSummary& entry = skipped[reason];
  if (entry.count++ > 0) return;
  entry.first = origin.to_string() + (detail.empty() ? "" : ": " + detail);
  if (!detail.empty())
    warnings.push_back(fmt::format("{}; this record, and any like it, is left out", entry.first));
}

void Trace::skip_truncated_record(const sim::SourceLocation& origin) {
  skip_record("cut off at the end of a file", origin);
  warnings.push_back(origin.to_string() +
                     ": the last record is cut off or still being written, and is left out");
}

void Trace::finalize_jobs() {
  by_id_ = {};
  std::erase_if(jobs, [&](const JobRecord& job) {
    const bool withdrawn = job.status == RecordedJobStatus::kWithdrawn;
    if (!withdrawn && (!job.has_started() || has_value(job.runtime_s) || job.is_runtime_lower_bound()))
      return false;
    skip_record(withdrawn ? "removed before it ever ran" : "no run time is recorded",
                {job.id.empty() ? "" : "job " + job.id});
    return true;
  });
  align_clocks();
  std::erase_if(jobs, [&](const JobRecord& job) {
    const bool is_too_late = job.submit_s > sim::to_seconds(kMaxDuration);
    if (is_too_late)
      skip_record("has an out-of-range value", {"job " + job.id},
                  "its submit time is over 120 years after the first job's");
    return is_too_late;
  });
  drop_invalid_commands();
  // A canonical order makes the result independent of the order of the input.
  const auto order = [](const JobRecord& job) {
    return std::tuple(job.submit_s, job.id.size(), std::string_view(job.id));
  };
  if (!std::ranges::is_sorted(jobs, {}, order)) std::ranges::stable_sort(jobs, {}, order);
  deduplicate_ids();
}

void Trace::align_clocks() {
  const auto most_common =
      std::ranges::max_element(clock_offsets_, {}, [](const auto& entry) { return entry.second; });
  double first_dated = kUnknown, first_relative = kUnknown;
  for (JobRecord& job : jobs) {
    if (job.clock == ClockType::kLocal && most_common != clock_offsets_.end())
      shift_times(job, -most_common->first);
    if (!has_value(job.submit_s)) {
      ++notes["have no submit time, and arrive when they started or else at time zero"];
      job.submit_s = std::exchange(job.first_start_s, kUnknown);
    }
    double& first = job.clock == ClockType::kRelative ? first_relative : first_dated;
    first = std::fmin(first, job.submit_s);
  }
  for (JobRecord& job : jobs) {
    shift_times(job, -(job.clock == ClockType::kRelative ? first_relative : first_dated));
    job.submit_s = value_or(job.submit_s, 0);
  }
  if (has_value(latest_unix_s)) zero_unix_s = first_dated;
}

// An ad can contain values that are invalid as submit commands, and would make the imported scenario fail.
void Trace::drop_invalid_commands() {
  absl::flat_hash_map<std::pair<const void*, const void*>, bool>
      validity_cache;  // Keyed by interned pointers.
  for (JobRecord& job : jobs) {
    if (job.commands.empty() && job.group.empty()) continue;
    const auto [entry, is_new] = validity_cache.try_emplace({job.commands.data(), job.group.data()}, true);
    try {
      SubmitCommands commands;
      if (is_new) add_submit_commands(format_commands(job), {}, commands);
      if (classad::Arena arena; is_new) make_submission(commands, arena, classad::Dialect::kTightDefault);
    } catch (const sim::InputError& error) {
      entry->second = false;
      if (!notes.contains(kInvalidCommandsNote))
        warnings.push_back(fmt::format("job {}: {}", job.id, error.cause));
    }
    if (entry->second) continue;
    job.commands = job.group = {};
    ++notes[kInvalidCommandsNote];
  }
}

void Trace::deduplicate_ids() {
  using NameCounts = absl::flat_hash_map<std::string, int>;
  const auto make_unique_name = [](std::string& name, NameCounts& name_counts) {
    for (int occurrence = ++name_counts[name]; occurrence > 1; occurrence = ++name_counts[name])
      name += fmt::format("~{}", occurrence);
  };
  NameCounts ids(jobs.size()), curve_names;
  std::vector<bool> named(curves.size());
  int64_t row = 0;
  for (JobRecord& job : jobs) {
    ++row;
    if (job.id.empty()) job.id = std::to_string(row);
    make_unique_name(job.id, ids);
    if (job.curve < 0 || named[job.curve]) continue;
    named[job.curve] = true;
    std::string& name = curves[job.curve].name;
    if (name.empty()) name = job.id;
    make_unique_name(name, curve_names);
  }
}

}  // namespace headroom::io::trace
