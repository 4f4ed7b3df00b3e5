#include "models/workload/censored_jobs.h"

#include <absl/container/flat_hash_map.h>

#include <cmath>

#include "models/workload/random_substream.h"

namespace headroom::workload {
namespace {

using classad::Value;

constexpr size_t kMinStratumSize = 10;
constexpr size_t kNeighbourCount = 10;
// Standard deviation of the log hazard between replications, above the largest uncensored value.
constexpr double kLogHazardSigma = 0.6;
constexpr double kMaxRuntimeMs = 3e12;

// Stratum levels, from the most specific: owner and task, task, owner, all jobs.
constexpr int kStratumLevelCount = 4;
using StratumKey = std::tuple<int, uint32_t, Value>;
StratumKey make_stratum_key(int level, const Job& job, const Column* tasks) {
  const Value task = tasks && level <= 1 ? tasks->cells[job.row] : Value::make_absent();
  const bool by_owner = level == 0 || level == 2 || (level == 1 && task.is(classad::Type::kAbsent));
  return {level, by_owner ? job.owner : UINT32_MAX, task};
}

// All jobs of a replication share `hazard_error`; independent errors would cancel in the totals. It is 0 in
// replication 1.
double draw_above(const KaplanMeierEstimator& estimator, double lower_bound, double probability,
                  double hazard_error) {
  const double hazard =
      std::exp(kLogHazardSigma * hazard_error /
               std::sqrt(1 + static_cast<double>(estimator.count_exact_above(lower_bound))));
  return std::max(lower_bound,
                  estimator.get_quantile_above(lower_bound, std::pow(1 - probability, 1 / hazard)));
}

}  // namespace

CensoredJobImputer::CensoredJobImputer(const std::vector<Job>& jobs, Catalog& catalog)
    : killed_curves_(catalog) {
  const auto column = std::ranges::find(catalog.columns, classad::hash_name(kTaskAttribute), &Column::name);
  const Column* tasks = column == catalog.columns.end() ? nullptr : &*column;
  const auto get_censoring = [&](const Job& job) {
    return job.row < catalog.censoring.size() ? catalog.censoring[job.row] : Censoring::kNone;
  };

  struct StratumMembers {
    std::vector<uint32_t> jobs;
    size_t uncensored_count = 0;
    std::optional<uint32_t> stratum;
  };
  absl::flat_hash_map<StratumKey, StratumMembers> members_by_key;
  for (uint32_t i = 0; i < jobs.size(); ++i) {
    for (int level = 0; level < kStratumLevelCount; ++level) {
      StratumMembers& members = members_by_key[make_stratum_key(level, jobs[i], tasks)];
      members.jobs.push_back(i);
      members.uncensored_count += get_censoring(jobs[i]) == Censoring::kNone ? 1 : 0;
    }
  }
  for (uint32_t i = 0; i < jobs.size(); ++i) {
    if (get_censoring(jobs[i]) == Censoring::kNone) continue;
    int level = 0;
    while (level + 1 < kStratumLevelCount &&
           members_by_key[make_stratum_key(level, jobs[i], tasks)].uncensored_count < kMinStratumSize)
      ++level;
    StratumMembers& members = members_by_key[make_stratum_key(level, jobs[i], tasks)];
    if (!members.stratum) {
      members.stratum = strata_.size();
      std::vector<KaplanMeierEstimator::Sample> peaks, runtimes;
      std::vector<std::pair<sim::Duration, uint32_t>> measured;
      for (const uint32_t member : members.jobs) {
        const Job& member_job = jobs[member];
        const Censoring censoring = get_censoring(member_job);
        if (censoring != Censoring::kUnmeasured)
          peaks.push_back({static_cast<double>(member_job.peak_kib), censoring != Censoring::kNone});
        runtimes.push_back(
            {static_cast<double>(member_job.runtime.count()), censoring > Censoring::kUnmeasured});
        if (censoring == Censoring::kNone) measured.emplace_back(member_job.runtime, member_job.peak_kib);
      }
      std::ranges::sort(measured);
      strata_.push_back({KaplanMeierEstimator(std::move(peaks)), KaplanMeierEstimator(std::move(runtimes)),
                         std::move(measured)});
    }
    censored_jobs_.push_back({i, *members.stratum, get_censoring(jobs[i])});
  }
}

void CensoredJobImputer::impute_usage(std::vector<Job>& jobs, const sim::RandomStreams& random) const {
  const double hazard_error =
      random.replication == 1 ? 0 : get_normal_deviate(draw_uniform(random, RandomSubstream::kHazard, 0));
  for (const auto& [index, stratum_index, censoring] : censored_jobs_) {
    Job& job = jobs[index];
    const Stratum& stratum = strata_[stratum_index];
    if (censoring == Censoring::kUnmeasured) {
      // Most unmeasured jobs ended before the first sample. Draw from jobs of similar runtime, since short
      // jobs tend to use little memory.
      const size_t choice_count = std::min(kNeighbourCount, stratum.measured.size());
      if (choice_count == 0) continue;
      const size_t nearest =
          std::ranges::lower_bound(stratum.measured, std::pair(job.runtime, 0U)) - stratum.measured.begin();
      const size_t first =
          std::min(nearest - std::min(nearest, choice_count / 2), stratum.measured.size() - choice_count);
      job.peak_kib = std::max(
          job.peak_kib,
          stratum.measured[first + draw_index(random, RandomSubstream::kNeighbour, choice_count, job.row)]
              .second);
      continue;
    }
    const double observed_kib = job.peak_kib;
    const auto observed_ms = static_cast<double>(job.runtime.count());
    const double peak =
        std::min(kMaxUsage.to_double(),
                 draw_above(stratum.peaks, observed_kib,
                            draw_uniform(random, RandomSubstream::kTruePeak, job.row), hazard_error));
    const double runtime =
        std::min(kMaxRuntimeMs,
                 draw_above(stratum.runtimes, observed_ms,
                            draw_uniform(random, RandomSubstream::kTrueRuntime, job.row), hazard_error));
    job.peak_kib = static_cast<uint32_t>(std::ceil(peak));
    job.runtime = sim::from_milliseconds(runtime);
    if (censoring == Censoring::kKilled && peak > 0 && runtime > 0)
      job.curve = killed_curves_.find_curve_through(observed_ms / runtime, observed_kib / peak);
  }
}

}  // namespace headroom::workload
