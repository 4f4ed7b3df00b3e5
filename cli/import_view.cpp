#include "cli/import_view.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ostream>

#include "analysis/report/document/number_format.h"
#include "cli/terminal.h"
#include "io/text/quantities.h"
#include "io/trace/trace_files.h"
#include "sim/quantile.h"

namespace headroom::cli {
namespace {

namespace report = analysis::report;
using io::has_value;
using io::trace::JobRecord;
using io::trace::Trace;

constexpr size_t kMaxOwnerCount = 20;

struct OwnerUsage {
  int64_t job_count = 0, over_request_count = 0;
  double core_hours = 0, requested_mib_s = 0, peak_mib_s = 0;
  std::vector<double> requests, peaks;

  void add_job(const JobRecord& job) {
    // A job that took a fixed default was held to it like any other request.
    const double request = job.request.is_default && job.request.mib > 1 && has_value(job.request.last_mib)
                               ? job.request.mib
                               : io::trace::get_request_mib(job),
                 runtime_s = io::trace::get_runtime_s(job);
    ++job_count;
    core_hours += std::max(job.cpus, 1) * runtime_s / 3600;
    if (has_value(request)) requests.push_back(request);
    if (has_value(job.peak_mib)) peaks.push_back(job.peak_mib);
    if (!has_value(request + job.peak_mib)) return;
    over_request_count += job.peak_mib > request ? 1 : 0;
    requested_mib_s += request * runtime_s;
    peak_mib_s += job.peak_mib * runtime_s;
  }
};

report::Cell make_quantile_cell(std::vector<double>& values, double fraction) {
  if (values.empty()) return {"-", 0};
  return report::make_cell(std::round(sim::compute_quantile(values, fraction)));
}

void print_owners(const Trace& trace, std::ostream& out) {
  std::map<std::string_view, OwnerUsage> by_owner;
  OwnerUsage totals;
  for (const JobRecord& job : trace.jobs) {
    by_owner[job.owner.empty() ? "user" : job.owner].add_job(job);
    totals.add_job(job);
  }
  std::vector<std::pair<std::string_view, OwnerUsage*>> rows;
  rows.reserve(by_owner.size() + 1);
  for (auto& [owner, usage] : by_owner) rows.emplace_back(owner, &usage);
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second->core_hours; });
  rows.resize(std::min(rows.size(), kMaxOwnerCount));
  if (by_owner.size() > 1) rows.emplace_back("all", &totals);

  report::Table table{"Requested against used memory, in MiB", {}};
  for (const auto& [group, name] : {std::pair{"", "owner"},
                                    {"", "jobs"},
                                    {"core-", "hours"},
                                    {"request", "median"},
                                    {"peak", "median"},
                                    {"peak", "p95"},
                                    {"peak", "max"},
                                    {"peak as %", "of request"},
                                    {"jobs above", "request"}})
    table.columns.push_back({.name = name, .group = group});
  for (const auto& [owner, usage] : rows) {
    const bool has_requests = usage->requested_mib_s > 0;
    const double peak_percent = has_requests ? 100 * usage->peak_mib_s / usage->requested_mib_s : 0;
    table.rows.push_back({{{std::string(owner)},
                           report::make_cell(static_cast<double>(usage->job_count)),
                           {fmt::format("{:.1f}", usage->core_hours), usage->core_hours},
                           make_quantile_cell(usage->requests, 0.5),
                           make_quantile_cell(usage->peaks, 0.5),
                           make_quantile_cell(usage->peaks, 0.95),
                           make_quantile_cell(usage->peaks, 1),
                           {has_requests ? fmt::format("{:.0f}%", peak_percent) : "-", peak_percent},
                           report::make_cell(static_cast<double>(usage->over_request_count))}});
  }
  out << '\n' << report::to_terminal(report::Section{"owners", "", {table}});
  if (by_owner.size() > kMaxOwnerCount)
    out << fmt::format("  ({} smaller owners are only in `all`)\n", by_owner.size() - kMaxOwnerCount);
}

}  // namespace

void print_import_summary(const Trace& trace, const io::trace::GeneratedScenario& generated,
                          std::ostream& out) {
  std::vector<std::string> kinds;
  for (const auto& [kind, files] : trace.formats)
    kinds.push_back(files > 1 ? fmt::format("{} ({} files)", kind, files) : kind);
  out << fmt::format("Read {}.\n{} jobs", fmt::join(kinds, ", "), trace.jobs.size());
  if (!trace.jobs.empty() && trace.jobs.back().submit_s > 0)
    out << ", submitted over "
        << io::format_duration(sim::from_seconds(std::min(trace.jobs.back().submit_s, 1e12)));
  if (trace.merged_count > 0)
    out << fmt::format("; {} further records of the same jobs were merged", trace.merged_count);
  if (!trace.nodes.empty()) out << fmt::format("; {} nodes", trace.nodes.size());
  out << ".\n";
  if (!trace.jobs.empty()) print_owners(trace, out);

  out << (trace.skipped.empty() ? "\nNo record was left out.\n" : "\nLeft out\n");
  for (const auto& [reason, skipped] : trace.skipped)
    out << fmt::format("  {:>7}  {}{}\n", skipped.count, reason,
                       skipped.first.empty() ? "" : " (first: " + sanitize_for_terminal(skipped.first) + ")");

  out << "\nWhat the files cannot show, and what was assumed\n";
  for (const auto& [note, jobs] : trace.notes) out << fmt::format("  - {} jobs {}.\n", jobs, note);
  for (const std::string& assumption : generated.assumptions)
    out << "  - " << sanitize_for_terminal(assumption) << '\n';
  if (10 * trace.larger_image_count > std::ssize(trace.jobs))
    out << fmt::format(
        "  - {} jobs have an ImageSize well above their ResidentSetSize. With cgroups that is the truer "
        "peak, and "
        "--image-size takes it.\n",
        trace.larger_image_count);
}

}  // namespace headroom::cli
