// One job's memory over time, in KiB, from prmon or ATLAS's MemoryMonitor.
#include <algorithm>

#include "io/text/quantities.h"
#include "io/trace/readers/readers.h"

namespace headroom::io::trace {

void read_prmon(TableReader& rows, Trace& trace) {
  // RSS counts a shared page once per process; PSS counts it once per job.
  const size_t time = rows.find_column({"Time", "wtime"}), pss = rows.find_column({"pss"}),
               rss = rows.find_column({"rss"});
  const size_t virtual_size = rows.find_column({"vmem"});
  const bool has_dates = rows.get_format().has_column("Time");
  struct Sample {
    double time_s, pss_mib, rss_mib, virtual_mib;
  };
  std::vector<Sample> samples;
  std::optional<sim::SourceLocation> fractional_location;
  rows.for_each_row(trace, [&] {
    const Sample sample{rows.read_time_s(time, has_dates ? kUnknown : 1), rows.read_mib(pss, 0x1p-10),
                        rows.read_mib(rss, 0x1p-10), rows.read_mib(virtual_size, 0x1p-10)};
    if (rows.has_invalid_value()) return;
    if (!has_value(sample.time_s) || !has_value(value_or(sample.pss_mib, sample.rss_mib)))
      return trace.skip_record("a sample has no time or no memory", rows.get_location());
    if (std::fmod(sample.pss_mib * 1024, 1) > 0 || std::fmod(sample.rss_mib * 1024, 1) > 0)
      fractional_location = rows.get_location();
    if (std::fmax(sample.pss_mib, sample.rss_mib) > sim::to_real_mib(workload::kMaxUsage))
      return trace.skip_record("a sample has an out-of-range value", rows.get_location(),
                               "it uses more than 4 TiB");
    samples.push_back(sample);
  });
  if (fractional_location)
    throw sim::InputError(*fractional_location,
                          "prmon counts whole KiB; save the file without thousands separators");
  if (samples.empty()) return;
  std::ranges::stable_sort(samples, {}, &Sample::time_s);
  const bool has_pss = std::ranges::any_of(samples, [](const Sample& sample) { return sample.pss_mib > 0; });

  JobRecord job{.id = std::filesystem::path(rows.get_location().file).filename().string(),
                .submit_s = samples[0].time_s};
  if (!has_dates) job.clock = ClockType::kRelative;
  workload::Curve::Columns curve;
  for (const Sample& sample : samples) {
    job.runtime_s = sample.time_s - job.submit_s;
    curve.times.push_back(sim::from_seconds(std::min(job.runtime_s, sim::to_seconds(kMaxDuration))));
    curve.resident.push_back(to_step_kib(value_or(has_pss ? sample.pss_mib : kUnknown, sample.rss_mib)));
    if (virtual_size != CsvReader::kMissingColumn)
      curve.virtual_size.push_back(to_step_kib(sample.virtual_mib));
  }
  job.peak_mib = sim::to_real_mib({*std::ranges::max_element(curve.resident)});
  job.curve = static_cast<int>(trace.curves.size());
  trace.curves.push_back({"", std::move(curve)});
  trace.add_job(std::move(job), {rows.get_location().file});
}

}  // namespace headroom::io::trace
