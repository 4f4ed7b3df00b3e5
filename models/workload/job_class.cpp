#include "models/workload/job_class.h"

#include <cmath>

#include "models/workload/kaplan_meier.h"
#include "models/workload/random_substream.h"

namespace headroom::workload {
namespace {

constexpr int kRampStepCount = 8, kLeakStepCount = 16;
constexpr double kMaxDurationS = 3e9;

uint32_t to_clamped_kib(double mib) {
  return static_cast<uint32_t>(sim::mib_to_kib(std::min(mib, sim::to_real_mib(kMaxUsage))).count);
}

Curve make_class_curve(const JobClass& job_class, double runtime_s, double plateau_mib, double spike_mib) {
  const double ramp_s = sim::to_seconds(job_class.ramp);
  const double spike_s =
      spike_mib > 0 ? std::max(0.0, runtime_s - sim::to_seconds(job_class.final_spike_length)) : runtime_s;
  std::vector<double> times = {0, spike_s, runtime_s};
  for (int step = 1; step <= kRampStepCount; ++step) times.push_back(ramp_s * step / kRampStepCount);
  for (int step = 1; step < kLeakStepCount && job_class.leak_mib_per_hour > 0 && runtime_s > ramp_s; ++step)
    times.push_back(ramp_s + (runtime_s - ramp_s) * step / kLeakStepCount);
  std::erase_if(times, [&](double time) { return time > runtime_s; });
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());

  Curve::Columns columns;
  for (const double time : times) {
    const double steady = time < ramp_s ? plateau_mib * time / ramp_s
                                        : plateau_mib + job_class.leak_mib_per_hour * (time - ramp_s) / 3600;
    columns.times.push_back(sim::from_seconds(time));
    columns.resident.push_back(to_clamped_kib(steady + (time >= spike_s ? spike_mib : 0)));
  }
  return Curve(std::move(columns));
}

template <class Item, class Predicate>
uint32_t find_or_append(std::vector<Item>& items, Item item, const Predicate& matches) {
  const auto index = static_cast<uint32_t>(std::ranges::find_if(items, matches) - items.begin());
  if (index == items.size()) items.push_back(std::move(item));
  return index;
}

}  // namespace

double Distribution::get_quantile(double fraction) const {
  switch (kind) {
    case Kind::kUniform: return first + (second - first) * fraction;
    case Kind::kExponential: return -first * std::log1p(-fraction);
    case Kind::kLogNormal: return first * std::exp(second * get_normal_deviate(1 - fraction));
    default: return first;
  }
}

void generate_jobs(const JobClass& job_class, uint32_t submission, const sim::RandomStreams& random,
                   Catalog& catalog, std::vector<Job>& jobs) {
  const uint32_t owner = find_or_append(catalog.owners, job_class.owner,
                                        [&](const std::string& name) { return name == job_class.owner; });
  const classad::Name task = classad::hash_name(kTaskAttribute);
  const uint32_t tasks = find_or_append(catalog.columns, {std::string(kTaskAttribute), task, {}},
                                        [&](const Column& column) { return column.name == task; });
  catalog.columns[tasks].cells.resize(catalog.get_row_count(), classad::Value::make_absent());
  catalog.columns[tasks].cells.resize(catalog.get_row_count() + job_class.count,
                                      catalog.arena.intern_string(job_class.name));

  const uint64_t entity_id = classad::hash_name(job_class.name);
  double submit_s = sim::to_seconds(job_class.start);
  for (uint32_t i = 0; i < job_class.count; ++i) {
    const auto draw_value = [&](const Distribution& distribution, RandomSubstream substream) {
      return distribution.kind == Distribution::Kind::kFixed
                 ? distribution.first
                 : distribution.get_quantile(draw_uniform(random, substream, entity_id, i));
    };
    if (i > 0 && i % job_class.burst_size == 0)
      submit_s = std::min(kMaxDurationS,
                          submit_s + draw_value(job_class.interarrival_s, RandomSubstream::kInterarrival));
    const double runtime_s =
        std::min(kMaxDurationS, draw_value(job_class.runtime_s, RandomSubstream::kRuntime));
    const double plateau_mib = draw_value(job_class.plateau_mib, RandomSubstream::kMemory),
                 spike_mib = draw_value(job_class.final_spike_mib, RandomSubstream::kFinalSpike);
    Job job{sim::from_seconds(submit_s),
            sim::from_seconds(runtime_s),
            to_clamped_kib(plateau_mib),
            job_class.request_mib,
            job_class.cpus,
            catalog.get_row_count()};
    job.owner = owner;
    job.submission = submission;
    if (job_class.ramp.count() > 0 || job_class.leak_mib_per_hour > 0 || spike_mib > 0) {
      Curve curve = make_class_curve(job_class, runtime_s, plateau_mib, spike_mib);
      job.peak_kib = static_cast<uint32_t>(curve.get_peak().count);
      if (curve.get_length_ms() > 0 && job.peak_kib > 0) {
        job.curve = static_cast<uint32_t>(catalog.curves.size());
        catalog.curves.push_back(std::move(curve));
      }
    }
    catalog.add_row(job_class.name + "." + std::to_string(i + 1));
    jobs.push_back(job);
  }
  for (Column& column : catalog.columns)
    column.cells.resize(catalog.get_row_count(), classad::Value::make_absent());
}

}  // namespace headroom::workload
