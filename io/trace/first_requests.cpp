#include "io/trace/first_requests.h"

#include <set>

namespace headroom::io::trace {
namespace {

constexpr double kSlotQuantumMib = 128;

// Index of the requests that were never raised, by owner, task and cluster.
class SimilarJobs {
 public:
  explicit SimilarJobs(const Trace& trace) {
    for (const JobRecord& job : trace.jobs)
      if (job.request.raise_count == 0 && !job.request.is_default && job.request.mib > 0)
        for (const std::string& key : make_keys(job)) requests_[key].insert(job.request.mib);
  }

  // The largest request in (`min_mib`, `max_mib`], from the job's cluster or else from its task.
  double find_largest_request(const JobRecord& job, double min_mib, double max_mib) const {
    for (const std::string& key : make_keys(job)) {
      const auto found = requests_.find(key);
      if (found == requests_.end()) continue;
      auto after = found->second.upper_bound(max_mib);
      if (after != found->second.begin() && *--after > min_mib) return *after;
    }
    return kUnknown;
  }

 private:
  static std::array<std::string, 2> make_keys(const JobRecord& job) {
    const std::string task = std::string(job.owner) + '\n' + std::string(job.task);
    return {task + '\n' + job.id.substr(0, job.from_htcondor ? job.id.find('.') : 0), task};
  }

  absl::flat_hash_map<std::string, std::set<double>> requests_;
};

double estimate_first_request(const JobRecord& job, const SimilarJobs& similar_jobs) {
  const MemoryRequest& request = job.request;
  const double stopped_mib = value_or(request.stopped_request_mib, request.stopped_slot_mib);
  if (has_value(stopped_mib)) {
    // The slot size is the request, rounded up to kSlotQuantumMib.
    const double rounding_mib = has_value(request.stopped_request_mib) ? 0 : kSlotQuantumMib;
    if (request.mib <= stopped_mib) return request.mib;
    const double last = value_or(
        similar_jobs.find_largest_request(job, stopped_mib - rounding_mib, stopped_mib), stopped_mib);
    if (request.raise_count <= 1) return last;
    const double by_ratio = last * std::pow(last / request.mib, request.raise_count - 1);
    return value_or(similar_jobs.find_largest_request(job, 0, last - 1), std::ceil(by_ratio));
  }
  // A job that was stopped for memory had requested less than its peak.
  const double used = job.status == RecordedJobStatus::kFinished && job.held
                          ? std::fmin(job.peak_mib, request.mib)
                          : request.mib;
  const double similar_request = value_or(similar_jobs.find_largest_request(job, 0, std::nextafter(used, 0)),
                                          similar_jobs.find_largest_request(job, 0, request.mib));
  return value_or(similar_request, std::ceil(request.mib / std::exp2(std::min(request.raise_count, 2))));
}

}  // namespace

void infer_first_requests(Trace& trace) {
  std::optional<SimilarJobs> similar_jobs;
  for (JobRecord& job : trace.jobs) {
    MemoryRequest& request = job.request;
    const bool only_slot = !has_value(request.mib) && has_value(request.stopped_slot_mib);
    if (request.is_default || (request.raise_count == 0 && !only_slot)) continue;
    if (!similar_jobs) similar_jobs.emplace(trace);
    const bool is_stated = request.raise_count == 1 && has_value(request.stopped_request_mib);
    const double first = estimate_first_request(job, *similar_jobs);
    if (only_slot) {
      ++trace.notes["show no request, so their slot's size stands in"];
    } else if (first < request.mib) {
      ++trace.notes[is_stated
                        ? "had their request raised; the first is taken from the hold reason"
                        : "had their request raised; the first is estimated from their limit or from jobs "
                          "like them"];
    }
    request.mib = first;
  }
}

void mark_default_requests(Trace& trace, double default_mib) {
  for (JobRecord& job : trace.jobs)
    job.request.is_default |= job.request.mib == default_mib && !job.commands.contains("request_memory =");
}

}  // namespace headroom::io::trace
