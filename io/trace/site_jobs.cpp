#include "io/trace/site_jobs.h"

#include <fmt/format.h>

#include "io/text/quantities.h"
#include "io/trace/trace_files.h"
#include "io/workload/derived_columns.h"

namespace headroom::io::trace {
namespace {

void add_warnings(const Trace& site, const sim::SourceLocation& origin, std::vector<std::string>& warnings) {
  std::ranges::copy(site.warnings, std::back_inserter(warnings));
  for (const auto& [reason, skipped] : site.skipped)
    warnings.push_back(
        fmt::format("{} records are left out: {} (first: {})", skipped.count, reason, skipped.first));
  for (const auto& [note, count] : site.notes)
    warnings.push_back(fmt::format("{}: {} jobs {}", origin.file, count, note));
  if (!site.nodes.empty() || !site.configs.empty())
    warnings.push_back(
        origin.file +
        ": only jobs are taken from workload.jobs; for nodes and configuration, use `headroom import`");
}

}  // namespace

void add_site_jobs(const Trace& site, const sim::SourceLocation& origin, WorkloadBuilder& builder) {
  if (site.jobs.empty())
    throw sim::InputError(origin,
                          "there are no jobs in it; for nodes and configuration, use `headroom import`");
  builder.loaded.from_site_files = true;
  add_warnings(site, origin, builder.loaded.warnings);
  std::vector<workload::Curve>& curves = builder.get_catalog().curves;
  for (const JobRecord& record : site.jobs) {
    workload::Job& job = builder.add_job(record.id, origin);
    job.owner = builder.intern_owner(record.owner);
    job.submit = sim::from_seconds(get_submit_s(record));
    job.runtime = sim::from_seconds(get_runtime_s(record));
    job.peak_kib = to_step_kib(record.peak_mib);
    job.request_mib = static_cast<int32_t>(value_or(get_request_mib(record), workload::kNoRequest));
    job.request_cpus = std::max(record.cpus, 1);
    if (record.curve >= 0) {
      job.curve = static_cast<uint32_t>(curves.size());
      curves.emplace_back(site.curves[record.curve].columns);
    }
    builder.set_submission(job, "", format_commands(record), true, origin);
    builder.add_history(job, get_censoring(record), get_recorded_times(record));
    const auto set = [&](std::string_view name, std::string_view text) {
      if (!text.empty())
        builder.set_attribute(job, builder.intern_column(std::string(name)),
                              builder.parse_attribute_value(text, parse_number(text)));
    };
    set(workload::kTaskAttribute, record.task);
    set(kExecutableAttribute, record.executable);
    for (const auto& [name, text] : record.attributes) set(name, text);
    builder.finalize_job(job);
  }
}

}  // namespace headroom::io::trace
