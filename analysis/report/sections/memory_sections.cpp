#include <fmt/format.h>

#include "analysis/report/sections/sections.h"

namespace headroom::analysis::report {
namespace {

constexpr size_t kMaxBinCount = 700, kMaxTimelineCount = 4, kBinsPerKillMark = 4;

using RequestBins = std::map<ChartData::BinKey, RequestBin>;

RequestBins coarsen_bins(RequestBins bins) {
  while (bins.size() > kMaxBinCount) {
    RequestBins coarser;
    for (const auto& [key, bin] : bins) {
      RequestBin& sum = coarser[{std::get<0>(key) / 2, std::get<1>(key) / 2, std::get<2>(key)}];
      sum = {sum.job_count + bin.job_count, sum.request_sum_mib + bin.request_sum_mib,
             sum.peak_sum_mib + bin.peak_sum_mib};
    }
    bins = std::move(coarser);
  }
  return bins;
}

Chart make_request_chart(const PolicyResult& policy, const std::vector<PeakClass>& classes) {
  Chart chart{ChartKind::kRequests, policy.label, "", {}, {{"classes", {}}}};
  RequestBin totals;
  double over_request_count = 0;
  for (const auto& [key, bin] : coarsen_bins(policy.chart_data->requests)) {
    chart.data["rows"].push_back({{"request", bin.request_sum_mib / bin.job_count},
                                  {"peak", bin.peak_sum_mib / bin.job_count},
                                  {"jobs", bin.job_count},
                                  {"over", std::get<2>(key) ? 1.0 : 0.0}});
    totals = {totals.job_count + bin.job_count, totals.request_sum_mib + bin.request_sum_mib,
              totals.peak_sum_mib + bin.peak_sum_mib};
    over_request_count += std::get<2>(key) ? bin.job_count : 0;
  }
  chart.caption = fmt::format("{} above their first request. Peaks add up to {} of requests.",
                              over_request_count > 0
                                  ? format_percent(over_request_count / totals.job_count) + " of jobs go"
                                  : "No jobs go",
                              format_percent(totals.peak_sum_mib / totals.request_sum_mib));
  if (classes.size() > 1)
    for (const PeakClass& peak_class : classes)
      chart.data["classes"].push_back(
          {{"peak", peak_class.median_mib},
           {"name", fmt::format("{:.0f}% near {}", std::max(1.0, 100 * peak_class.fraction),
                                format_value(peak_class.median_mib, Unit::kAmount) + " MiB")}});
  return chart;
}

double sum_request_bins(const PolicyResult& policy, double RequestBin::* field) {
  double sum = 0;
  for (const auto& [key, bin] : policy.chart_data->requests) sum += bin.*field;
  return sum;
}

// Returns 0 if requests total under 1% of peaks: jobs for static slots have placeholder requests such as 1
// MiB.
double sum_requests_mib(const PolicyResult& policy) {
  const double requests = sum_request_bins(policy, &RequestBin::request_sum_mib);
  return 100 * requests > sum_request_bins(policy, &RequestBin::peak_sum_mib) ? requests : 0;
}

Chart make_pool_memory_chart(const PolicyResult& policy, double& max_mib) {
  const ChartData& chart_data = *policy.chart_data;
  const Summary& run = policy.first_replication;
  const double physical_gib_hours = chart_data.physical_mib / 1024 * run.makespan_s / 3600;
  Chart chart{ChartKind::kPoolMemory,
              policy.label,
              fmt::format("On average {} of memory is allocated and {} used.",
                          format_percent(compute_fraction(run.allocated_gib_hours, physical_gib_hours)),
                          format_percent(compute_fraction(run.used_gib_hours, physical_gib_hours))),
              {{"physical", chart_data.physical_mib}},
              {{"kills", {}}}};
  const double width = sim::to_seconds(chart_data.used_mib.get_bin_width()),
               end = sim::to_seconds(chart_data.duration);
  const std::vector<double> allocated = chart_data.allocated_mib.compute_mean_levels(chart_data.duration),
                            used = chart_data.used_mib.compute_mean_levels(chart_data.duration);
  max_mib = std::max(max_mib, chart_data.physical_mib);
  for (size_t bin = 0; bin < used.size(); ++bin) {
    chart.data["rows"].push_back(
        {{"t", std::min((bin + 0.5) * width, end)}, {"allocated", allocated[bin]}, {"used", used[bin]}});
    max_mib = std::max({max_mib, allocated[bin], used[bin]});
  }
  if (std::ranges::max(used) > 1.001 * chart_data.physical_mib)
    chart.caption += " Use above physical memory is in swap.";
  const std::vector<double> kills = chart_data.kills.get_event_counts(chart_data.duration);
  for (size_t first = 0; first < kills.size(); first += kBinsPerKillMark) {
    double kill_count = 0, weighted_time_sum = 0;
    for (size_t bin = first; bin < std::min(first + kBinsPerKillMark, kills.size()); ++bin) {
      kill_count += kills[bin];
      weighted_time_sum += kills[bin] * (bin + 0.5) * width;
    }
    if (kill_count > 0)
      chart.data["kills"].push_back(
          {{"t", std::min(weighted_time_sum / kill_count, end)}, {"jobs", kill_count}});
  }
  return chart;
}

}  // namespace

Section make_requests_section(const ReportContext& context, const std::vector<PeakClass>& classes) {
  if (sum_requests_mib(context.get_baseline()) == 0) return {};
  Charts charts{make_request_chart(context.get_baseline(), classes)};
  if (context.has_comparison() && sum_requests_mib(*context.compared) > 0 &&
      sum_requests_mib(*context.compared) != sum_requests_mib(context.get_baseline()))
    charts.push_back(make_request_chart(*context.compared, classes));
  if (charts.size() == 1) charts[0].title = "Requested against peak memory";
  std::string text =
      "Jobs above the diagonal use more than they asked for, and a hard limit kills them. Jobs far below it "
      "hold memory that others could use. Larger dots stand for more jobs.";
  if (classes.size() > 1) text += fmt::format(" The peaks fall into {} classes.", classes.size());
  return {"requests", "What jobs ask for, and what they use", {Text{text}, charts}};
}

Section make_pool_memory_section(const ReportContext& context) {
  Charts charts;
  double max_mib = 0, end_s = 0;
  bool is_compared_pending = context.has_comparison();
  for (const PolicyResult* policy : context.charted_policies) {
    is_compared_pending &= policy != context.compared;
    const bool is_below_limit = charts.size() + (is_compared_pending ? 1 : 0) < kMaxTimelineCount;
    if (policy->chart_data->duration < std::chrono::seconds(1) || !is_below_limit) continue;
    charts.push_back(make_pool_memory_chart(*policy, max_mib));
    end_s = std::max(end_s, sim::to_seconds(policy->chart_data->duration));
  }
  if (charts.empty()) return {};
  for (Chart& chart : charts)
    chart.options.insert(chart.options.end(), {{"max_mib", max_mib}, {"end", end_s}});
  if (context.charted_policies.size() == 1) charts[0].title = "All nodes together";
  return {"pool-memory",
          "The pool's memory over time",
          {Text{"The gap between allocated and used is memory that jobs hold but do not touch. These are "
                "averages over "
                "all nodes, so one node can be full while the pool is not."},
           charts}};
}

}  // namespace headroom::analysis::report
