#include "io/trace/trace_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "io/file/limits.h"
#include "io/text/csv_reader.h"
#include "io/text/csv_writer.h"
#include "io/text/quantities.h"
#include "io/workload/derived_columns.h"
#include "io/workload/job_columns.h"

namespace headroom::io::trace {
namespace {

using namespace job_columns;

constexpr size_t kFlushThresholdBytes = 1 << 16;

void add_seconds(CsvWriter& csv, double seconds) { csv.add_number(std::round(seconds * 1000) / 1000); }

// Writes MiB, with the fewest decimals that read back as `kib`.
void add_memory(CsvWriter& csv, uint32_t kib) {
  double scale = 1;
  const auto truncate = [&] { return std::floor(sim::to_real_mib({kib}) * scale) / scale; };
  while (to_step_kib(truncate()) != kib) scale *= 10;
  csv.add_number(truncate());
}

void end_row(CsvWriter& csv, const TextSink& sink) {
  if (csv.end_row().get_text().size() <= kFlushThresholdBytes) return;
  sink(csv.get_text());
  csv.clear();
}

std::string_view get_curve_name(const Trace& trace, const JobRecord& job) {
  return job.curve < 0 ? std::string_view() : trace.curves[job.curve].name;
}

double clamp_duration_s(double seconds) {
  return seconds >= 0 ? std::min(seconds, sim::to_seconds(kMaxDuration)) : kUnknown;
}

}  // namespace

workload::Censoring get_censoring(const JobRecord& job) {
  if (job.status == RecordedJobStatus::kKilled) return workload::Censoring::kKilled;
  if (job.is_runtime_lower_bound()) return workload::Censoring::kUnfinished;
  return has_value(job.peak_mib) ? workload::Censoring::kNone : workload::Censoring::kUnmeasured;
}

workload::RecordedOutcome get_recorded_times(const JobRecord& job) {
  const auto to_duration_s = [](double seconds) { return static_cast<float>(clamp_duration_s(seconds)); };
  // A start in whole seconds can precede a submit time in milliseconds.
  const double wait_s = job.first_start_s - job.submit_s;
  return {to_duration_s(wait_s > -1 ? std::max(wait_s, 0.0) : kUnknown),
          to_duration_s(job.end_s - job.submit_s),
          to_duration_s(job.busy_s),
          to_duration_s(job.has_hold_data || job.held ? job.held : kUnknown),
          to_duration_s(job.samples.interval_s),
          static_cast<float>(std::ceil(std::min(job.samples.sustained_mib, job.peak_mib)))};
}

std::string format_commands(const JobRecord& job) {
  if (job.group.empty() || job.group.find_first_of(";$\n") != std::string_view::npos)
    return std::string(job.commands);
  return fmt::format("accounting_group = {}{}{}", job.group, job.commands.empty() ? "" : "; ", job.commands);
}

double get_request_mib(const JobRecord& job) {
  return job.request.is_default || !(job.request.mib >= 0)
             ? kUnknown
             : std::min(std::ceil(job.request.mib), limits::kMaxMemoryMib);
}

double get_submit_s(const JobRecord& job) { return value_or(clamp_duration_s(job.submit_s), 0); }

double get_runtime_s(const JobRecord& job) { return value_or(clamp_duration_s(job.runtime_s), 0); }

void write_jobs(const Trace& trace, const TextSink& sink) {
  std::map<std::string_view, std::string_view> attributes;  // Name, and value in the current row.
  for (const JobRecord& job : trace.jobs)
    for (const auto& [name, value] : job.attributes) attributes.try_emplace(name);
  std::erase_if(attributes, [](const auto& attribute) {
    return std::ranges::contains(kHeaders, CsvReader::normalize_header(attribute.first),
                                 CsvReader::normalize_header);
  });
  const bool has_tasks =
      std::ranges::any_of(trace.jobs, [](const JobRecord& job) { return !job.task.empty(); });
  // A kept attribute of the same name already has a column.
  const bool has_executables =
      std::ranges::any_of(trace.jobs, [](const JobRecord& job) { return !job.executable.empty(); }) &&
      !std::ranges::contains(std::views::keys(attributes), classad::hash_name(kExecutableAttribute),
                             classad::hash_name);
  absl::flat_hash_map<std::string_view, std::string_view> node_groups;
  for (const auto& [name, node] : trace.nodes)
    if (!node.group.empty()) node_groups.emplace(name, node.group);
  const bool has_node_groups =
      std::ranges::any_of(trace.jobs, [&](const JobRecord& job) { return node_groups.contains(job.node); });
  const bool has_samples = std::ranges::any_of(trace.jobs, [](const JobRecord& job) {
    return has_value(job.samples.interval_s) || has_value(job.samples.sustained_mib);
  });

  CsvWriter csv;
  for (size_t field = 0; field < kFieldCount; ++field)
    if (field != kRequest && (field != kRecordedNodeGroup || has_node_groups) &&
        (field < kSampleInterval || has_samples))
      csv.add_text(kHeaders[field]);
  if (has_tasks) csv.add_text(workload::kTaskAttribute);
  if (has_executables) csv.add_text(kExecutableAttribute);
  for (const auto& [name, value] : attributes) csv.add_text(name);
  end_row(csv, sink);
  for (const JobRecord& job : trace.jobs) {
    csv.add_text(job.id);
    csv.add_text(job.owner.empty() ? "user" : job.owner);
    add_seconds(csv, get_submit_s(job));
    csv.add_number(std::max(job.cpus, 1));
    csv.add_number(get_request_mib(job));
    add_seconds(csv, get_runtime_s(job));
    add_memory(csv, to_step_kib(job.peak_mib));
    csv.add_text(get_curve_name(trace, job));
    csv.add_text(format_commands(job));
    csv.add_text(kLowerBoundNames[static_cast<size_t>(get_censoring(job))]);
    const workload::RecordedOutcome recorded = get_recorded_times(job);
    for (const float value : {recorded.wait_s, recorded.turnaround_s, recorded.busy_s, recorded.held})
      add_seconds(csv, value);
    if (has_node_groups) csv.add_text(node_groups[job.node]);
    if (has_samples) {
      add_seconds(csv, recorded.sample_interval_s);
      csv.add_number(double{recorded.sustained_mib});
    }
    if (has_tasks) csv.add_text(job.task);
    if (has_executables) csv.add_text(job.executable);
    for (const auto& [name, value] : job.attributes)
      if (const auto column = attributes.find(name); column != attributes.end()) column->second = value;
    for (auto& [name, value] : attributes) csv.add_text(std::exchange(value, {}));
    end_row(csv, sink);
  }
  sink(csv.get_text());
}

void write_curves(const Trace& trace, const TextSink& sink) {
  using Columns = workload::Curve::Columns;
  std::vector<std::pair<std::string_view, std::vector<uint32_t> Columns::*>> channels = {
      {"rss_mib", &Columns::resident},
      {"virtual_mib", &Columns::virtual_size},
      {"cache_mib", &Columns::cache},
      {"working_set_mib", &Columns::working_set}};
  std::erase_if(channels, [&](const auto& channel) {
    return channel.first != "rss_mib" && std::ranges::all_of(trace.curves, [&](const NamedCurve& curve) {
             return (curve.columns.*channel.second).empty();
           });
  });
  CsvWriter csv;
  csv.add_text("curve");
  csv.add_text("t_s");
  for (const auto& [name, channel] : channels) csv.add_text(name);
  end_row(csv, sink);
  std::vector<bool> written(trace.curves.size());
  for (const JobRecord& job : trace.jobs) {
    if (job.curve < 0 || written[job.curve]) continue;
    written[job.curve] = true;
    const Columns& curve = trace.curves[job.curve].columns;
    for (size_t step = 0; step < curve.times.size(); ++step) {
      csv.add_text(get_curve_name(trace, job));
      add_seconds(csv, sim::to_seconds(curve.times[step]));
      for (const auto& [name, channel] : channels)
        if ((curve.*channel).empty()) {
          csv.add_text("");
        } else {
          add_memory(csv, (curve.*channel)[step]);
        }
      end_row(csv, sink);
    }
  }
  sink(csv.get_text());
}

}  // namespace headroom::io::trace
